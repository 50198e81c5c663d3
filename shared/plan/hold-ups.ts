import { grouped } from "./grouped.ts";
import { stepsBelow } from "./nesting.ts";
import { isClosed, type PlanView, type StepView } from "./state.ts";
import type { Stage } from "./view.ts";

/** A stage stands between its steps and those of the next, which spares a link for each pair. */
type Waiter = StepView | Stage;

const withParts = (step: StepView): StepView[] => [step, ...stepsBelow(step)];

/** Returns a function that lists every open step which waits on a step, directly or through others, nearest first. */
export function holdUps(plans: PlanView[]): (step: StepView) => StepView[] {
  const open = plans.flatMap(({ steps }) => steps).filter((step) => !isClosed(step));
  const stages = new Set(open.flatMap(({ after }) => after));
  const waits: { on: Waiter | undefined; waiter: Waiter }[] = [
    ...open.flatMap((step) => step.waitsOn.map((link) => ({ on: link.step, waiter: step }))),
    ...open.flatMap((step) => step.after.flatMap((on) => withParts(step).map((waiter) => ({ on, waiter })))),
    ...[...stages].flatMap((stage) => stage.unfinished.map((on) => ({ on, waiter: stage }))),
  ];
  const waitsByCause = grouped(waits, ({ on }) => on);
  return (step) => {
    // A hold on a step stops its parts too.
    const reached = new Set<Waiter>(step.stored.hold ? withParts(step) : [step]);
    for (const each of reached) for (const { waiter } of waitsByCause.get(each) ?? []) reached.add(waiter);
    return [...reached].filter((each): each is StepView => "id" in each && each !== step && !isClosed(each));
  };
}

/** A step that will not move by others' being finished. */
export interface Stuck {
  step: StepView;
  why: string;
  holdsUp: StepView[];
}

/** Each takes a walk through the plans, so past this many they are only counted. */
const MAX_STUCK = 100;

/** Those of the steps that are stuck, first the ones that hold up the most. */
export function stuckAmong(steps: StepView[], plans: PlanView[]): { stuck: Stuck[]; more: number } {
  const found = steps.filter((step) => whyStuck(step));
  if (found.length === 0) return { stuck: [], more: 0 };
  const heldUpBy = holdUps(plans);
  const stuck = found
    .slice(0, MAX_STUCK)
    .map((step) => ({ step, why: whyStuck(step), holdsUp: heldUpBy(step) }));
  return {
    stuck: stuck.sort((a, b) => b.holdsUp.length - a.holdsUp.length),
    more: found.length - stuck.length,
  };
}

function whyStuck(step: StepView): string {
  const { state, stored, dependents, waitsOn } = step;
  const isNeeded = dependents.some((each) => !isClosed(each));
  if (isClosed(step)) return state === "canceled" && isNeeded ? "canceled, but still a dependency" : "";
  if (stored.hold) return `held: ${stored.hold}`;
  if (state === "deferred") return isNeeded ? "deferred, but still a dependency" : "";
  const outside = waitsOn.filter((link) => !link.step && !link.through).map(({ id }) => id);
  return outside.length > 0 ? `waits on ${outside.join(", ")}` : "";
}
