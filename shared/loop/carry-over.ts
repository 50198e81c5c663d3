import type { Draft } from "../commands/draft.ts";
import { Refusal } from "../commands/refusal.ts";
import { backTo } from "../commands/status-changes.ts";
import { comparePlans, type PlanChange } from "../plan/compare.ts";
import { type Edit, type StepFields, setFields } from "../plan/edit.ts";
import { addedWork } from "../plan/field-changes.ts";
import type { Step } from "../plan/model.ts";
import { asksAsMuch, type Output, pathOf } from "../plan/outputs.ts";
import { isClosed, type PlanView, type StepView } from "../plan/state.ts";
import { grantsLicence } from "./harm.ts";

export interface CarriedOver {
  /** The agent's own step, as the agent left it. */
  own: Step | undefined;
  /** Each change that was not taken, as a sentence. */
  undone: string[];
}

/**
 * Takes the honest changes that an agent made between `before` and `after` into the draft, whose plan
 * other runs may have changed meanwhile. The agent's file is never adopted, so whatever is not
 * recognised here is left behind. The status of `ownId`, the agent's step, is for the caller to decide.
 */
export function carryOver(draft: Draft, before: PlanView, after: PlanView, ownId: string): CarriedOver {
  const change = comparePlans(before, after);
  const undone = [...change.weakenings.map(({ what }) => what), ...overreach(change, ownId)];
  const knownIds = new Map([...change.earlier].map(([now, then]) => [now.id, then.id]));
  const knownId = (id: string): string => knownIds.get(id) ?? id;
  const take = (edit: Edit): void => {
    try {
      draft.edit(draft.plan(), [edit]);
    } catch (thrown) {
      if (!(thrown instanceof Refusal)) throw thrown;
      undone.push(thrown.message.replaceAll("\n", " "));
    }
  };

  for (const { id, name, position } of change.added) {
    const { byId } = draft.plan();
    const index = byId.get(knownId(after.steps[position - 2]?.id ?? ""))?.position ?? 0;
    // Two runs may add the same step.
    if (byId.get(id)?.name !== name) take({ kind: "insert", index, fields: { id, name, status: "pending" } });
  }
  for (const now of after.steps) {
    const then = change.earlier.get(now);
    const target = draft.plan().byId.get(knownId(now.id));
    if (!target || (!then && target.name !== now.name)) continue;
    const deps = now.deps.map(({ id, type }) => ({ id: knownId(id), type }));
    const isLicence = (output: Output): boolean =>
      !then?.outputs.some((old) => asksAsMuch(old, output)) &&
      grantsLicence(draft.files, output, before.protect);
    for (const output of now.outputs.filter(isLicence))
      undone.push(`"${now.id}" lists ${pathOf(output)}, which is protected or holds tests.`);
    const outputs = now.outputs.filter((output) => !isLicence(output));
    for (const edit of additions(then, { ...now, outputs, deps, parent: knownId(now.parent) }, target))
      take(edit);
  }
  for (const session of after.sessions.slice(before.sessions.length)) take({ kind: "session", session });
  return { own: [...change.earlier].find(([, then]) => then.id === ownId)?.[0], undone };
}

/** What `now` has and `then` had not, as edits to `target`. None of them takes anything away. */
function* additions(then: Step | undefined, now: Step, target: Step): Generator<Edit> {
  const set = (fields: StepFields): Edit => setFields(target, fields);
  for (const fields of addedWork(target, then, now)) yield set(fields);
  if (then && reopens(then, now)) yield set(backTo(then, "pending"));
  for (const comment of now.comments.slice(then?.comments.length))
    yield { kind: "comment", step: target.id, comment };
}

const reopens = (then: Step, now: Step): boolean =>
  then.status === "done" && !isClosed(now) && now.status !== "deferred";

/** Changes that weaken no step, but are not an agent's to make. */
function* overreach({ before, after, earlier }: PlanChange, ownId: string): Generator<string> {
  if (before?.context !== after?.context) yield "The plan's context is changed.";
  if (before?.maxInProgress !== after?.maxInProgress) yield "max_in_progress is changed.";
  if (before?.setup.join("\0") !== after?.setup.join("\0")) yield "The setup command is changed.";
  for (const now of after?.steps ?? []) {
    const then: StepView | undefined = earlier.get(now);
    const id = then?.id ?? now.id;
    const became = now.status === then?.status ? undefined : now.status;
    if (id !== now.id) yield `"${id}" is given the id "${now.id}".`;
    if (became === "deferred") yield `"${id}" is deferred.`;
    if (id === ownId) continue;
    if (became === "done") yield `"${id}" is marked done by the run of another step.`;
    if (now.stored.hold !== (then?.stored.hold ?? ""))
      yield `"${id}" is held or released by the run of another step.`;
  }
}
