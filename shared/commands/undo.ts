import { comparePlans } from "../plan/compare.ts";
import { levelOf } from "../plan/evidence/level.ts";
import { equal } from "../plan/field-changes.ts";
import { missingOutputs } from "../plan/outputs.ts";
import { inState, type PlanView, type StepView } from "../plan/state.ts";
import type { FieldName } from "../plan/step-fields.ts";
import type { Workspace } from "../plan/workspace.ts";
import { quoted, stepWord } from "../render/command-words.ts";
import { type Line, line, spanText } from "../render/text.ts";
import type { Draft } from "./draft.ts";
import { erasedLines } from "./erased.ts";
import { asTyped, type Field, INITIAL_FIELDS, SETTABLE } from "./field-values.ts";

const MAX_COMMANDS = 50;
const MAX_CHARACTERS = { "/project": 15_000, stepsync: 3000 };

/** Going back to a status sets these anew, so the undo has to give them although they have not changed. */
const SET_BY_STATUS: Partial<Record<string, FieldName[]>> = {
  in_progress: ["owner", "started"],
  done: ["finished"],
};

/**
 * The commands that put the steps back as they were `before` the draft's. A terminal has git for that,
 * so there they are given only if something was erased.
 */
export function undoLines(before: Workspace, draft: Draft): Line[] {
  const { prefix } = draft.context;
  const changed = before.plans.flatMap((then) => {
    const now = draft.workspace.plans.find(({ name }) => name === then.name);
    return now && now.file !== then.file ? { then, now } : [];
  });
  if (prefix === "stepsync" && !changed.some(({ then, now }) => erases(draft, then, now))) return [];
  const hints = changed.flatMap(({ then, now }) =>
    undoPlan(draft, then, now).map((words) => draft.hint(words, now)),
  );
  const block = hints.map((hint) => spanText(hint).slice(1, -1)).join("\n");
  const [first, second] = hints;
  if (!first) return [];
  if (hints.length > MAX_COMMANDS || block.length > MAX_CHARACTERS[prefix])
    return [["To undo this, take the earlier text from the plan file's history."]];
  return second || block.length > 100 ? [["To undo this:"], { block }] : [line`To undo this: ${first}`];
}

const erases = ({ given }: Draft, then: PlanView, now: PlanView): boolean =>
  given.some(({ name, subject }) => {
    const [old, step] = [then, now].map(({ byId }) => byId.get(subject?.id ?? ""));
    return name !== "save" && old && (!step || erasedLines(old, step).length > 0);
  });

function undoPlan(draft: Draft, then: PlanView, now: PlanView): string[] {
  // The lock would refuse it.
  if (now.locked && comparePlans(now, then).weakenings.length > 0) return [];
  const removed = then.steps.filter(({ id }) => !now.byId.has(id));
  const added = now.steps.filter(({ id }) => !then.byId.has(id));
  const moved = draft.given.some(({ name }) => name === "move");
  // A step can start or finish only after those that it waits on, and needs a free place to start.
  const turn = ({ status }: StepView): number => ["done", "in_progress"].indexOf(status);
  return [
    ...removed.map(addAgain),
    ...then.steps
      .toSorted((a, b) => turn(a) - turn(b))
      .flatMap((old) => setAgain(draft, old, now.byId.get(old.id))),
    ...removed.flatMap((step) =>
      step.comments.map(
        ({ author, text }) =>
          `add-comment ${stepWord(step)} ${option("text", text)} ${option("author", author)}`,
      ),
    ),
    ...added.toReversed().map((step) => `remove ${stepWord(step)}`),
    ...(moved || removed.length > 0 ? moveBack(then, now, removed) : []),
  ];
}

/** What refers to other steps is left to `set`, by when they are all there. */
const givenToAdd = ({ name }: Field): boolean =>
  name !== "deps" && name !== "parent" && INITIAL_FIELDS.some((field) => field.name === name);

function addAgain(step: StepView): string {
  const fields = SETTABLE.filter((field) => givenToAdd(field) && asTyped(field, step.stored));
  const options = fields.map((field) => option(field.name, asTyped(field, step.stored)));
  return ["add", option("name", step.name), option("id", step.id), ...options].join(" ");
}

function setAgain({ files }: Draft, old: StepView, step: StepView | undefined): string[] {
  if (step && SETTABLE.every(({ name }) => equal(old.stored[name], step.stored[name]))) return [];
  const waiting = (status = "pending"): string => (status === "blocked" ? "pending" : status);
  const changesStatus = waiting(old.status) !== waiting(step?.status);
  const isNeeded = (field: Field): boolean => {
    const [name, value] = [field.name, asTyped(field, old.stored)];
    if (name === "status") return changesStatus;
    if (old.plan.file.takes) return false;
    if (changesStatus && SET_BY_STATUS[old.status]?.includes(name)) return true;
    if (changesStatus && (name === "started" || name === "finished")) return value !== "";
    return step
      ? value !== asTyped(field, step.stored)
      : value !== "" && name !== "name" && !givenToAdd(field);
  };
  const options = SETTABLE.filter(isNeeded).map((field) => option(field.name, asTyped(field, old.stored)));
  const crowded =
    inState(old.plan, "in_progress").length > (old.plan.maxInProgress ?? Number.POSITIVE_INFINITY);
  const brokeRule = (): boolean =>
    old.waitsOn.length > 0 ||
    old.hold !== "" ||
    (old.status === "done" ? levelOf(old) === "forced" || missingOutputs(files, old).length > 0 : crowded);
  const force = changesStatus && old.status in SET_BY_STATUS && brokeRule() ? ["--force"] : [];
  const unverified = changesStatus && old.status === "done" && old.verify.length > 0 ? ["--no-verify"] : [];
  return options.length > 0 ? [["set", stepWord(old), ...options, ...force, ...unverified].join(" ")] : [];
}

/** Steps that were added again are last. Each step that is out of place goes after the one that it followed. */
function moveBack(then: PlanView, now: PlanView, removed: StepView[]): string[] {
  const order = [...now.steps.filter(({ id }) => then.byId.has(id)), ...removed].map(({ id }) => id);
  const commands: string[] = [];
  for (const [index, step] of then.steps.entries()) {
    if (order[index] === step.id || commands.length > MAX_COMMANDS) continue;
    // Either this step has gone down, or the one in its place has come up.
    const wrong = order[index + 1] === step.id ? (then.byId.get(order[index] ?? "") ?? step) : step;
    const target = wrong === step ? undefined : then.steps[wrong.position - 2];
    const beside = target ?? then.steps[index - 1];
    order.splice(order.indexOf(wrong.id), 1);
    order.splice(beside ? order.indexOf(beside.id) + 1 : 0, 0, wrong.id);
    commands.push(`move ${stepWord(wrong)} ${beside ? `--after ${stepWord(beside)}` : 1}`);
  }
  return commands;
}

/** A command is one line, and an option that is given again adds a line to its value. */
const option = (name: string, text: string): string =>
  text
    .split("\n")
    .map((row) => `--${name}${row.startsWith("--") ? "=" : " "}${quoted(row)}`)
    .join(" ");
