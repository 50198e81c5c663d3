import { depthFirst } from "./graph.ts";
import { inState, isClosed, type PlanView, type StepView } from "./state.ts";

export interface Choice {
  step: StepView;
  /** Finishes the sentence "It is next because …". */
  reason: string;
}

/** Ready steps, best first: those that head the longest chain of unfinished work, then plan order. */
export function rankReady(plan: PlanView): Choice[] {
  const ready = inState(plan, "ready");
  const chains = new Map<StepView, number>();
  const chainOf = (step: StepView): number => chains.get(step) ?? 0;
  depthFirst(
    ready,
    (step) => step.dependents.filter((dependent) => !isClosed(dependent)),
    (step) =>
      chains.set(step, 1 + step.dependents.reduce((longest, next) => Math.max(longest, chainOf(next)), 0)),
  );
  return ready
    .sort((a, b) => chainOf(b) - chainOf(a))
    .map((step, rank) => ({ step, reason: reasonFor(chainOf(step), rank === 0) }));
}

function reasonFor(chain: number, isLongest: boolean): string {
  if (chain <= 1) return "it waits on nothing";
  return `it heads ${isLongest ? "the longest" : "a"} chain of unfinished work (${chain} steps)`;
}

/** The steps in progress, and then the ready ones, best first. */
export const activeSteps = (plan: PlanView): StepView[] => [
  ...inState(plan, "in_progress"),
  ...rankReady(plan).map(({ step }) => step),
];

export const ownedByAnother = (step: StepView, owner: string): boolean =>
  step.owner !== "" && step.owner.toLowerCase() !== owner.toLowerCase();

/** The step in progress, else the best ready one. Given an `owner`, other people's steps are passed over. */
export function nextStep(plan: PlanView, owner?: string): Choice | undefined {
  const free = (step: StepView): boolean => owner === undefined || !ownedByAnother(step, owner);
  const started = inState(plan, "in_progress").filter(free);
  const step = (owner === undefined ? undefined : started.find((each) => each.owner)) ?? started[0];
  return step ? { step, reason: "it is in progress" } : rankReady(plan).find((choice) => free(choice.step));
}
