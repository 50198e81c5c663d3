import type { Edit } from "./edit.ts";
import type { Plan, Step } from "./model.ts";
import { type Problem, UnreadableFile } from "./problem.ts";

/** One plan as read from its file, in whatever format. */
export interface PlanFile {
  name: string;
  path: string;
  text: string;
  /** `"project"` for our own YAML. */
  format: string;
  /** Set if `edit` takes less than everything. */
  takes?: "statuses" | "nothing";
  /** Absent if the file could not be read at all. */
  plan: Plan | undefined;
  /** The ids of the steps for which `plan` has progress that is pending, and not in `text`. */
  pendingSteps?: string[];
  problems: Problem[];
  lineOf(step: Step, field: keyof Step): number;
  /** The file after the edits, read again. Throws `Uneditable` if its format cannot hold them. */
  edit(edits: Edit[]): PlanFile;
  /** Reads another text in the same format, if that is not our own YAML. Throws `UnreadableFile`. */
  withText?(text: string): PlanFile;
}

/** Whether it is in our own format, wherever it lies. */
export const isOwnFormat = ({ format }: PlanFile): boolean => format === "project" || format === "stepsync";

/** Its message gives the cause and the fix. */
export class Uneditable extends Error {}

/** Runs `read`, and turns its `UnreadableFile` into a file that holds the problems and no plan. */
export function readOrReport(
  file: Pick<PlanFile, "name" | "path" | "format">,
  read: () => PlanFile,
): PlanFile {
  try {
    return read();
  } catch (thrown) {
    if (!(thrown instanceof UnreadableFile)) throw thrown;
    return unreadableFile(file, thrown);
  }
}

export const unreadableFile = (
  file: Pick<PlanFile, "name" | "path" | "format">,
  thrown: UnreadableFile,
): PlanFile => ({
  ...file,
  text: "",
  plan: undefined,
  problems: thrown.problems,
  lineOf: (step) => step.line,
  edit() {
    throw thrown;
  },
});
