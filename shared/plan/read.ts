import { cutValues } from "./cut-values.ts";
import { checkpointSchema, commands, NO, paths, YES } from "./field-types.ts";
import {
  MAX_STEPS,
  ORDERS,
  type Plan,
  PRIORITIES,
  parseStatus,
  STATUSES,
  type Step,
  tooManySteps,
} from "./model.ts";
import { planSchema, type StoredPlan } from "./plan-schema.ts";
import { error, nearest, type Problem, UnreadableFile, warning } from "./problem.ts";
import { asLine, asList, asText } from "./schema.ts";
import { FIELDS, readStep } from "./step-fields.ts";
import { conform, type Document, type Path, typoFinder } from "./yaml/document.ts";
import { isFields } from "./yaml/value.ts";

const planTypos = typoFinder(Object.keys(planSchema.shape), { tasks: "steps" });
const checkpointTypos = typoFinder(Object.keys(checkpointSchema.shape), { todo: "remaining" });
const stepTypos = typoFinder(
  FIELDS.map(({ name }) => name),
  Object.fromEntries(FIELDS.flatMap(({ name, mistakenAs = [] }) => mistakenAs.map((key) => [key, name]))),
);

/** Keys that other trackers act on, and that have no field here. */
const INERT_KEYS = new Map([
  ...["due", "due_date", "due_on", "deadline", "start_date"].map(
    (key) => [key, "Keep dates on a Projects board"] as const,
  ),
  ...["reviewer", "reviewers"].map((key) => [key, "Ask for reviews on the pull request"] as const),
  ["blocks", 'Add this step to the "deps" of those that it blocks'],
]);

export interface ReadPlan {
  plan: Plan;
  problems: Problem[];
  /** Each step's place in the file's list, which may also hold empty items. */
  indexes: Map<Step, number>;
}

/** Turns a YAML document into a plan. Rules that hold in every format are in `validate.ts`. */
export function readPlan(name: string, path: string, document: Document): ReadPlan {
  refuseTooManySteps(document);
  const stored = conform(document, planSchema);
  const problems = [...planTypos(document, [], stored), ...cutValues(document)];
  const complain = (at: Path, cause: string, fix: string): void => {
    problems.push(error(document.place(at), cause, fix));
  };
  const ignored = (at: Path, value: string, words: string): void => {
    const cause = `"${String(at.at(-1))}" is "${value}", which means nothing here.`;
    if (!NO.test(value)) problems.push(warning(document.place(at), cause, `Use one of ${words}.`));
  };

  if (!("steps" in stored)) {
    complain([], 'The plan has no "steps".', 'Add "steps:", or delete the file to remove the plan.');
  }
  for (const key of ["deps", "outputs", "verify"].filter((each) => each in stored)) {
    const cause = `"${key}" is ignored, since it stands outside any step.`;
    problems.push(warning(document.place([key]), cause, `Indent it like its step's "id".`));
  }
  const indexes = new Map<Step, number>();
  stored.steps?.forEach((fields, index) => {
    if (!fields) return;
    const at = ["steps", index];
    const step = readStep(fields, document.place(at).line);
    indexes.set(step, index);
    problems.push(...stepTypos(document, at, fields));
    for (const key in fields) {
      const instead = INERT_KEYS.get(key);
      if (instead)
        problems.push(
          warning(
            document.place([...at, key]),
            `"${key}" does nothing here.`,
            `${instead}, or call the key "x-${key}" to keep it as a note.`,
          ),
        );
    }
    problems.push(...checkpointTypos(document, [...at, "checkpoint"], fields.checkpoint));
    if (!step.id) complain(at, "This step has no id.", 'Give it one, such as "id: cart".');
    const status = asText(fields.status as string | undefined);
    if (status && !parseStatus(status)) complain([...at, "status"], ...unknownStatus(status));
    // These keys were free for any use in 0.1.0, so a value that means nothing here only warns.
    for (const [key, fits, words] of [
      ["priority", step.priority, PRIORITIES.join(", ")],
      ["optional", step.optional, "true, false"],
      ["parallel", step.parallel, "true, false"],
    ] as const) {
      if (!fits && fields[key]) ignored([...at, key], asText(fields[key] as string), words);
    }
    if (fields.issue && !step.issue) {
      const cause = '"issue" is not a number, so no issue is adopted.';
      problems.push(warning(document.place([...at, "issue"]), cause, 'Write it as in "issue: 12".'));
    }
    if (step.status === "done" && step.checkpoint?.remaining) {
      const cause = `"${step.id}" is done, but its checkpoint lists remaining work.`;
      problems.push(warning(document.place([...at, "checkpoint"]), cause, "Remove it, or reopen the step."));
    }
  });

  const locked = asText(stored.locked);
  if (!YES.test(locked) && !NO.test(locked))
    complain(["locked"], `"locked" is "${locked}".`, "Write true or false.");
  const limit = asText(stored.max_in_progress).normalize("NFKC");
  if (limit && !(Number.isInteger(Number(limit)) && Number(limit) > 0)) {
    complain(["max_in_progress"], `"max_in_progress" is "${limit}".`, "Write a whole number from 1.");
  }
  const order = ORDERS.find((each) => each === asText(stored.order).toLowerCase());
  if (!order) ignored(["order"], asText(stored.order), ORDERS.join(", "));

  const plan: Plan = {
    name,
    title: asLine(stored.name) || name,
    path,
    created: asText(stored.created),
    context: asText(stored.context),
    locked: YES.test(locked),
    protect: paths.read(stored.protect),
    maxInProgress: limit ? Number(limit) : undefined,
    order,
    setup: commands.read(stored.setup),
    steps: [...indexes.keys()],
    sessions: toSessions(stored.sessions),
  };
  return { plan, problems, indexes };
}

export function unknownStatus(word: string): [cause: string, fix: string] {
  const meant = nearest(word, STATUSES);
  return [
    `"${word}" is not a status.`,
    meant ? `Change it to "${meant}".` : `Use one of ${STATUSES.join(", ")}.`,
  ];
}

function refuseTooManySteps({ value, place }: Document): void {
  if (!isFields(value) || !Array.isArray(value.steps) || value.steps.length <= MAX_STEPS) return;
  throw new UnreadableFile(error(place(["steps", MAX_STEPS]), ...tooManySteps(value.steps.length)));
}

const toSessions = (stored: StoredPlan["sessions"]): Plan["sessions"] =>
  asList(stored).map((session) =>
    typeof session === "string"
      ? { date: "", summary: asText(session) }
      : { date: asText(session.date), summary: asText(session.summary) },
  );
