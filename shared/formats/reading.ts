import type { Files } from "../plan/files.ts";
import type { Plan, Status, Step } from "../plan/model.ts";
import { error, type Problem, UnreadableFile } from "../plan/problem.ts";

export const FORMATS = [
  "st",
  "autonomous",
  "feature-list",
  "spec-kit",
  "kiro",
  "openspec",
  "conductor",
  "cursor",
  "headings",
  "checklist",
  "ralph",
  "taskmaster",
  "beads",
  "stepsync",
] as const;

export type Format = (typeof FORMATS)[number];

/** What a reader is given. */
export interface Input {
  path: string;
  text: string;
  /** Absent if the reader is to tell by the text. */
  format: Format | undefined;
  tag: string | undefined;
  files: Files;
}

/** A step as its file gives it: the id may be empty or repeated, and dependencies may lead nowhere. */
export interface Entry extends Partial<Step> {
  id: string;
  name: string;
  status: Status;
  line: number;
  /** Its parent, where that may have no id yet. */
  under?: Entry | undefined;
  /** The id of the entry whose name is its phase. */
  group?: string;
  /** Its hold if it has no unfinished dependency, which would explain the wait. */
  holdIfFree?: string;
}

/** A new status for the entry at `index`. */
export interface StatusChange {
  index: number;
  status: Status;
}

export interface Reading extends Partial<Omit<Plan, "steps" | "path">> {
  format: Format;
  entries: Entry[];
  problems: Problem[];
  /** Names what the file holds and a plan does not. */
  leftOut(): string[];
  /** The file's text after the changes. Throws `Uneditable`. Absent if only its own tool should write it. */
  write?(changes: StatusChange[]): string;
  /** A sentence on how to make the changes that `write` cannot. */
  otherwise: string;
}

export const KNOWN_FORMATS =
  "The known formats are st (st-plan.jsonl or a snapshot), autonomous (task_list.md), " +
  "feature-list (feature_list.json), ralph (prd.json), spec-kit, kiro and openspec (tasks.md), " +
  "conductor (plan.md), cursor (todos in front matter), headings (Task 1, Task 2, …), checklist (- [ ] items), " +
  "taskmaster (tasks.json), beads (issues.jsonl) and stepsync (its own YAML or JSON).";

/** The file is sound, but holds no tasks. */
export class NotAPlan extends UnreadableFile {}

export function notAPlan({ path, text, format }: Input): UnreadableFile {
  const what = text.trim() ? `not a plan in ${format ? `the ${format}` : "a known"} format` : "empty";
  return new NotAPlan(error({ file: path, line: 1 }, `The file is ${what}.`, KNOWN_FORMATS));
}

/** Whether a file is where Claude Code's plan mode saves its plans. */
export const isFromPlanMode = (path: string): boolean => /(^|[\\/])\.claude[\\/]plans[\\/]/.test(path);
