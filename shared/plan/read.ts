import { cutValues } from "./cut-values.ts";
import { checkpointSchema, commands, NO, paths, YES } from "./field-types.ts";
import { MAX_STEPS, ORDERS, type Plan, parseStatus, STATUSES, type Step, tooManySteps } from "./model.ts";
import { planSchema, type StoredPlan } from "./plan-schema.ts";
import { error, nearest, type Problem, UnreadableFile, warning } from "./problem.ts";
import { asLine, asList, asText } from "./schema.ts";
import { FIELDS, fitsStepSchema, readStep } from "./step-fields.ts";
import { conform, type Document, type Path, typoFinder } from "./yaml/document.ts";
import { type Fields, isFields, type Value } from "./yaml/value.ts";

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

const FIELDS_OF_FEW_WORDS = FIELDS.filter(({ type }) => type.words);

export interface ReadPlan {
  plan: Plan;
  problems: Problem[];
  /** Each step's place in the file's list, which may also hold empty items. */
  indexes: Map<Step, number>;
  /** The steps that have no problem, by the value that each was read from. */
  sound: Map<Value, Step>;
}

/** These keys were free for any use in 0.1.0, so a value that means nothing here only warns. */
function meaningless(document: Document, at: Path, value: string, words: readonly string[]): Problem[] {
  const cause = `"${String(at.at(-1))}" is "${value}", which means nothing here.`;
  return NO.test(value) ? [] : [warning(document.place(at), cause, `Use one of ${words.join(", ")}.`)];
}

/**
 * Turns a YAML document into a plan. Rules that hold in every format are in `validate.ts`.
 * Steps whose values it shares with an `earlier` reading are not checked again.
 */
export function readPlan(name: string, path: string, document: Document, earlier?: ReadPlan): ReadPlan {
  const { value, place } = document;
  const items = isFields(value) && Array.isArray(value.steps) ? value.steps : [];
  if (items.length > MAX_STEPS)
    throw new UnreadableFile(error(place(["steps", MAX_STEPS]), ...tooManySteps(items.length)));
  // The plan's schema is slow on many steps, so it sees only those that it has something to say about.
  const steps = items.map((item) =>
    earlier?.sound.has(item) || (isFields(item) && fitsStepSchema(item)) ? null : item,
  );
  const stored = conform(
    steps.length > 0 ? { ...document, value: { ...(value as Fields), steps } } : document,
    planSchema,
  );
  const problems = [...planTypos(document, [], stored), ...cutValues(document)];
  const complain = (at: Path, cause: string, fix: string): void => {
    problems.push(error(place(at), cause, fix));
  };

  if (!("steps" in stored)) {
    complain([], 'The plan has no "steps".', 'Add "steps:", or delete the file to remove the plan.');
  }
  for (const key of ["deps", "outputs", "verify"].filter((each) => each in stored)) {
    const cause = `"${key}" is ignored, since it stands outside any step.`;
    problems.push(warning(place([key]), cause, `Indent it like its step's "id".`));
  }
  const [indexes, sound] = [new Map<Step, number>(), new Map<Value, Step>()];
  items.forEach((fields, index) => {
    if (!isFields(fields)) return;
    const at = ["steps", index];
    const { line } = place(at);
    const known = earlier?.sound.get(fields);
    const step = known ? { ...known, line } : readStep(fields, line);
    const found = known ? [] : stepProblems(document, at, fields, step);
    indexes.set(step, index);
    if (found.length === 0) sound.set(fields, step);
    else problems.push(...found);
  });

  const locked = asText(stored.locked);
  if (!YES.test(locked) && !NO.test(locked))
    complain(["locked"], `"locked" is "${locked}".`, "Write true or false.");
  const limit = asText(stored.max_in_progress).normalize("NFKC");
  if (limit && !(Number.isInteger(Number(limit)) && Number(limit) > 0)) {
    complain(["max_in_progress"], `"max_in_progress" is "${limit}".`, "Write a whole number from 1.");
  }
  const order = ORDERS.find((each) => each === asText(stored.order).toLowerCase());
  if (!order) problems.push(...meaningless(document, ["order"], asText(stored.order), ORDERS));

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
  return { plan, problems, indexes, sound };
}

function stepProblems(document: Document, at: Path, fields: Fields, step: Step): Problem[] {
  const problems = stepTypos(document, at, fields);
  const warn = (key: string, cause: string, fix: string): void => {
    problems.push(warning(document.place([...at, key]), cause, fix));
  };
  for (const key in fields) {
    const instead = INERT_KEYS.get(key);
    if (instead)
      warn(
        key,
        `"${key}" does nothing here.`,
        `${instead}, or call the key "x-${key}" to keep it as a note.`,
      );
  }
  if (fields.checkpoint)
    problems.push(...checkpointTypos(document, [...at, "checkpoint"], fields.checkpoint));
  if (!step.id)
    problems.push(error(document.place(at), "This step has no id.", 'Give it one, such as "id: cart".'));
  const status = asText(fields.status as string | undefined);
  if (status && !parseStatus(status))
    problems.push(error(document.place([...at, "status"]), ...unknownStatus(status)));
  for (const { name, type } of FIELDS_OF_FEW_WORDS)
    if (fields[name] && !step[name])
      problems.push(
        ...meaningless(document, [...at, name], asText(fields[name] as string), type.words ?? []),
      );
  if (fields.issue && !step.issue)
    warn("issue", '"issue" is not a number, so no issue is adopted.', 'Write it as in "issue: 12".');
  if (step.status === "done" && step.checkpoint?.remaining)
    warn(
      "checkpoint",
      `"${step.id}" is done, but its checkpoint lists remaining work.`,
      "Remove it, or reopen the step.",
    );
  return problems;
}

export function unknownStatus(word: string): [cause: string, fix: string] {
  const meant = nearest(word, STATUSES);
  return [
    `"${word}" is not a status.`,
    meant ? `Change it to "${meant}".` : `Use one of ${STATUSES.join(", ")}.`,
  ];
}

const toSessions = (stored: StoredPlan["sessions"]): Plan["sessions"] =>
  asList(stored).map((session) =>
    typeof session === "string"
      ? { date: "", summary: asText(session) }
      : { date: asText(session.date), summary: asText(session.summary) },
  );
