import type { Edit } from "../plan/edit.ts";
import { MAX_STEPS, type Plan, type Step, tooManySteps } from "../plan/model.ts";
import { type PlanFile, Uneditable } from "../plan/plan-file.ts";
import { unreadable } from "../plan/problem.ts";
import { asLine } from "../plan/schema.ts";
import { type Mended, mend } from "./mend.ts";
import type { Input, Reading, StatusChange } from "./reading.ts";
import { untangle } from "./untangle.ts";

/** Another tool's file as a plan, with what `import` reports about it. */
export interface SourceFile extends PlanFile {
  plan: Plan;
  /** The name that the file asks to be imported under, or `""`. */
  ownName: string;
  /** Its text, if that is our own YAML already. */
  asYaml?: string;
  dropped: Mended["dropped"];
  leftOut(): string[];
}

export function sourceFile(name: string, input: Input, read: (input: Input) => Reading): SourceFile {
  const { path, text } = input;
  const reading = read(input);
  const { entries, format } = reading;
  if (entries.length > MAX_STEPS)
    throw unreadable(path, entries[MAX_STEPS]?.line ?? 1, ...tooManySteps(entries.length));
  const mended = mend(path, reading);
  const { steps, dropped } = mended;
  const file: SourceFile = {
    name,
    path,
    text,
    format,
    takes: reading.write ? "statuses" : "nothing",
    plan: {
      name,
      title: asLine(reading.title) || name,
      path,
      created: reading.created ?? "",
      context: reading.context ?? "",
      locked: reading.locked ?? false,
      maxInProgress: reading.maxInProgress,
      setup: reading.setup ?? [],
      protect: reading.protect ?? [],
      order: reading.order,
      steps,
      sessions: reading.sessions ?? [],
    },
    problems: [],
    ownName: reading.name ?? "",
    dropped,
    leftOut: () => [...new Set(reading.leftOut())],
    lineOf: (step) => step.line,
    withText: (other) => sourceFile(name, { ...input, format, text: other }, read),
    edit(edits) {
      const otherwise = `${reading.otherwise} Or make it a plan of its own with \`stepsync import\`.`;
      if (!reading.write) throw new Uneditable(`stepsync reads ${path} and does not write it. ${otherwise}`);
      if (!edits.every(isAboutStatus))
        throw new Uneditable(`stepsync writes only statuses to ${path}. ${otherwise}`);
      const changes = statusChanges(edits, steps);
      if (changes.length === 0) return file;
      const after = sourceFile(name, { ...input, format, text: reading.write(changes) }, read);
      if (holds(after.plan.steps, steps, changes)) return after;
      throw new Uneditable(
        `${path} did not read back with that change, so nothing was written. ${otherwise}`,
      );
    },
  };
  untangle(file, file.plan, mended);
  file.problems = [...reading.problems, ...mended.problems].sort((a, b) => a.line - b.line);
  return file;
}

/** These come along with a change of status, and are no reason to refuse it. */
const INCIDENTAL = ["status", "owner", "summary", "waived", "evidence"];

const isAboutStatus = (edit: Edit): boolean =>
  edit.kind === "set" &&
  Object.entries(edit.fields).every(
    ([key, value]) => INCIDENTAL.includes(key) || (value === undefined && key !== "notes"),
  );

function statusChanges(edits: Edit[], steps: Step[]): StatusChange[] {
  const wanted = new Map(
    edits.flatMap((edit) =>
      edit.kind === "set" && edit.fields.status ? [[edit.step, edit.fields.status]] : [],
    ),
  );
  return steps.flatMap((step, index) => {
    const status = wanted.get(step.id);
    return status && status !== step.status ? { index, status } : [];
  });
}

function holds(after: Step[], before: Step[], changes: StatusChange[]): boolean {
  const wanted = new Map(changes.map(({ index, status }) => [index, status]));
  return (
    after.length === before.length &&
    before.every(
      ({ id, status }, index) =>
        after[index]?.id === id && after[index].status === (wanted.get(index) ?? status),
    )
  );
}
