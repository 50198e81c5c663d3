import { keepsCommands } from "./field-types.ts";
import { gates, type Step } from "./model.ts";
import { asksAsMuch, isWaived, listsOutput, pathOf } from "./outputs.ts";
import { isOwnFormat } from "./plan-file.ts";
import type { Place } from "./problem.ts";
import { matchByText, withSameIds } from "./same-task.ts";
import { inState, type PlanView, type StepView } from "./state.ts";
import { placeOf } from "./validate.ts";

/** A change that makes a plan easier to finish without doing its work. */
interface Weakening {
  /** The step as it was. There is none if the change is to the whole plan. */
  step: StepView | undefined;
  field: keyof Step | "locked" | "order" | "protect" | "step" | "plan";
  what: string;
  place: Place;
}

export interface PlanChange {
  before: PlanView | undefined;
  after: PlanView | undefined;
  /** Each step as it is now, to the same step as it was. */
  earlier: Map<StepView, StepView>;
  added: StepView[];
  finished: StepView[];
  freed: StepView[];
  weakenings: Weakening[];
}

interface Named {
  id: string;
  name: string;
}

/** Pairs steps by id, then those left over by name: a step keeps its identity while either one stays. */
export function matchSteps<Now extends Named, Then extends Named>(now: Now[], then: Then[]): Map<Now, Then> {
  const pairs = new Map<Now, Then>();
  const free = new Set(then);
  for (const key of ["id", "name"] as const) {
    const candidates = new Map([...free].reverse().map((step) => [step[key], step]));
    for (const step of now) {
      const match = pairs.has(step) ? undefined : candidates.get(step[key]);
      if (match && free.delete(match)) pairs.set(step, match);
    }
  }
  return pairs;
}

/** Whether two lists of steps are one plan under two names: most of the earlier names are still there. */
export function resembles(now: { name: string }[], then: { name: string }[]): boolean {
  const names = new Set(now.map((step) => step.name));
  return then.filter((step) => names.has(step.name)).length * 2 > then.length;
}

export function comparePlans(before: PlanView | undefined, after: PlanView | undefined): PlanChange {
  const steps = after?.steps ?? [];
  const then = before?.steps ?? [];
  const earlier =
    after && !isOwnFormat(after.file)
      ? withSameIds(matchByText(steps, then), steps, then)
      : matchSteps(steps, then);
  return {
    before,
    after,
    earlier,
    added: steps.filter((step) => !earlier.has(step)),
    finished: steps.filter((step) => step.status === "done" && earlier.get(step)?.status !== "done"),
    freed: after ? inState(after, "ready").filter((step) => earlier.get(step)?.state === "blocked") : [],
    weakenings: before ? weakenings(before, after, earlier) : [],
  };
}

function weakenings(
  before: PlanView,
  after: PlanView | undefined,
  earlier: Map<StepView, StepView>,
): Weakening[] {
  const top = { file: (after ?? before).path, line: 1 };
  const ofPlan = (field: Weakening["field"], what: string): Weakening => ({
    step: undefined,
    field,
    what,
    place: top,
  });
  if (!after)
    return before.complete
      ? []
      : [ofPlan("plan", `The unfinished plan "${before.name}" is removed or archived.`)];

  const found = before.locked && !after.locked ? [ofPlan("locked", "The lock is removed.")] : [];
  for (const path of before.protect.filter((each) => !listsOutput(after.protect, each)))
    found.push(ofPlan("protect", `${path} is no longer protected.`));
  if (before.order && after.order !== before.order && after.order !== "steps")
    found.push(ofPlan("order", `The ${before.order} are no longer in order.`));
  const later = new Map([...earlier].map(([now, then]) => [then, now]));
  for (const step of before.steps) {
    const now = later.get(step);
    if (!now) found.push({ step, field: "step", what: `"${step.id}" is removed.`, place: top });
    else {
      for (const [field, what] of stepWeakenings(step, now, later)) {
        found.push({ step, field, what: `"${step.id}" ${what}.`, place: placeOf(now, field) });
      }
    }
  }
  return found;
}

export const unticked = (notes: string): string => notes.replace(/\[[xX]\]/g, "[ ]").trim();

function* stepWeakenings(
  then: StepView,
  now: StepView,
  later: Map<StepView, StepView>,
): Generator<[keyof Step, string]> {
  if (now.state === "canceled" && then.state !== "canceled") yield ["status", "is canceled"];
  if (now.optional && !then.optional) yield ["optional", "is made optional"];
  if (then.parentStep && now.parentStep !== later.get(then.parentStep))
    yield ["parent", `is no longer part of "${then.parent}"`];
  if (then.plan.order && now.phase !== then.phase && then.phase) yield ["phase", `leaves "${then.phase}"`];
  if (now.name !== then.name) yield ["name", `is reworded from "${then.name}" to "${now.name}"`];
  if (!now.notes.includes(then.notes)) {
    const onlyBoxes = unticked(now.notes) === unticked(then.notes);
    yield ["notes", onlyBoxes ? "has boxes ticked or cleared in its notes" : "has its notes reworded"];
  }
  if (!keepsCommands(then.verify, now.verify)) yield ["verify", "loses or changes its verify command"];
  for (const output of then.outputs) {
    if (!listsOutput(now.outputs, output)) yield ["outputs", `loses the output ${pathOf(output)}`];
    else if (!now.outputs.includes(output) && !now.outputs.some((each) => asksAsMuch(each, output)))
      yield ["outputs", `asks less of the output ${pathOf(output)}`];
    else if (isWaived(now, output) && !isWaived(then, output))
      yield ["waived", `has the output ${pathOf(output)} waived`];
  }
  const gating = new Set(now.deps.filter(gates).map(({ id }) => id));
  for (const { id, step } of then.links.filter(gates)) {
    if (!gating.has(id) && !gating.has((step && later.get(step)?.id) ?? id))
      yield ["deps", `no longer waits on "${id}"`];
  }
}
