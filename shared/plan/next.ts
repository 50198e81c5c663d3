import { depthFirst } from "./graph.ts";
import { PRIORITIES, type Priority } from "./model.ts";
import { ancestorsOf } from "./nesting.ts";
import { holdsUp } from "./order.ts";
import { sameOwner } from "./owners.ts";
import { inState, isClosed, type PlanView, type StepView } from "./state.ts";

export interface Choice {
  step: StepView;
  /** Finishes the sentence "It is next because …". */
  reason: string;
}

/** A step with no priority has its parent's. */
const priorityOf = (step: StepView | undefined): Priority =>
  step ? step.priority || priorityOf(step.parentStep) : "normal";

/**
 * Ready steps, best first: by priority, then the parts of a step in progress, then those that head the
 * longest chain of unfinished work, then plan order.
 */
export function rankReady(plan: PlanView): Choice[] {
  const ready = inState(plan, "ready");
  const chains = chainLengths(ready);
  const ranked = ready
    .map((step) => ({
      step,
      urgency: PRIORITIES.indexOf(priorityOf(step)),
      within: ancestorsOf(step).find(({ state }) => state === "in_progress"),
      chain: chains.get(step) ?? 1,
    }))
    .sort((a, b) => a.urgency - b.urgency || Number(!a.within) - Number(!b.within) || b.chain - a.chain);
  const longest = ranked.reduce((most, { chain }) => Math.max(most, chain), 0);
  return ranked.map(({ step, urgency, within, chain }, rank) => {
    if (urgency !== ranked.at(-1)?.urgency && priorityOf(step) !== "normal")
      return { step, reason: `its priority is ${priorityOf(step)}` };
    if (within) return { step, reason: `it is part of step ${within.number}, which is in progress` };
    return { step, reason: reasonFor(chain, rank === 0 && chain === longest) };
  });
}

/** Whatever waits on a parent waits on its children too. */
function chainLengths(steps: StepView[]): Map<StepView, number> {
  const chains = new Map<StepView, number>();
  const chainOf = (step: StepView | undefined): number => (step && chains.get(step)) ?? 0;
  depthFirst(
    steps,
    ({ dependents, parentStep }) =>
      (parentStep ? [...dependents, parentStep] : dependents).filter((each) => !isClosed(each)),
    (step) =>
      chains.set(
        step,
        step.dependents.reduce(
          (longest, next) => Math.max(longest, 1 + chainOf(next)),
          chainOf(step.parentStep) || 1,
        ),
      ),
  );
  return chains;
}

function reasonFor(chain: number, isLongest: boolean): string {
  if (chain <= 1) return "it waits on nothing";
  return `it heads ${isLongest ? "the longest" : "a"} chain of unfinished work (${chain} steps)`;
}

/**
 * The steps in progress that can be worked on. The work of a parent lies in its unfinished children.
 * Here a step that waits was started by force, but Taskmaster and Beads do not offer one.
 */
export const underWay = (plan: PlanView): StepView[] =>
  inState(plan, "in_progress").filter(
    ({ hold, children, waitsOn }) =>
      !hold && !children.some(holdsUp) && !(plan.file.takes === "nothing" && waitsOn.length > 0),
  );

/** The steps under way, and then the ready ones, best first. */
export const activeSteps = (plan: PlanView): StepView[] => [
  ...underWay(plan),
  ...rankReady(plan).map(({ step }) => step),
];

/** `owner` may be several names of one person. */
export const ownedByAnother = (step: StepView, owner: string | string[]): boolean =>
  step.owner !== "" && ![owner].flat().some((name) => sameOwner(step.owner, name));

/** The step in progress, else the best ready one. Given an `owner`, other people's steps are passed over. */
export function nextStep(
  plan: PlanView,
  owner?: string | string[],
  mayChoose: (step: StepView) => boolean = () => true,
): Choice | undefined {
  const free = (step: StepView): boolean =>
    mayChoose(step) && (owner === undefined || !ownedByAnother(step, owner));
  const started = underWay(plan).filter(free);
  const step = (owner === undefined ? undefined : started.find((each) => each.owner)) ?? started[0];
  return step ? { step, reason: "it is in progress" } : rankReady(plan).find((choice) => free(choice.step));
}
