import type { StepComment } from "./model.ts";
import { ancestorsOf } from "./nesting.ts";
import { rankReady } from "./next.ts";
import { inState, type PlanView, type StepView } from "./state.ts";
import type { Workspace } from "./workspace.ts";

// A dispatched agent claims a step by starting it, with its workflow run as the owner.

/** A step is held after so many failed tries, and gets as many again when it is released. */
export const MAX_TRIES = 3;

/** No login has a slash, so this is never taken for a person. */
export const agentOwner = (run: string): string => `agent/${run}`;
const isAgent = (owner: string): boolean => /^agent\/[\d.]+$/.test(owner);

export const isClaimed = ({ state, owner }: StepView): boolean => state === "in_progress" && isAgent(owner);

/** A step that was reopened or released still has the name of the run that had it, which is long over. */
export const isSpentClaim = ({ status, owner }: StepView): boolean =>
  status !== "in_progress" && isAgent(owner);

/** Failed tries are kept as the step's comments, where the next agent reads them. */
export const failedTries = ({ comments }: StepView): StepComment[] =>
  comments.filter(({ text }) => /^Try \d+ failed\./.test(text));

export const failedTryText = (number: number, reason: string): string => `Try ${number} failed. ${reason}`;

/** Other tools' files have no place for an owner, so a claim there would not be exclusive. */
export const isForAgents = (step: StepView): boolean =>
  step.state === "ready" &&
  step.plan.file.format === "project" &&
  [step, ...ancestorsOf(step)].every(({ owner }) => !owner || isAgent(owner));

/** The steps that agents could take, best first within each plan. */
export const stepsForAgents = ({ plans }: Workspace): StepView[] =>
  plans.flatMap((plan) => rankReady(plan).map(({ step }) => step)).filter(isForAgents);

/** Those of the `steps` that the limits have room for, in their order. */
export function withinLimits({ plans, settings }: Workspace, steps: StepView[]): StepView[] {
  const claims = plans.flatMap((plan) => plan.steps.filter(isClaimed)).length;
  const busy = new Map<PlanView, number>(plans.map((plan) => [plan, inState(plan, "in_progress").length]));
  const fitting = steps.filter(({ plan }) => {
    const before = busy.get(plan) ?? 0;
    busy.set(plan, before + 1);
    return before < (plan.maxInProgress ?? Number.POSITIVE_INFINITY);
  });
  return fitting.slice(0, Math.max(0, settings.maxAgents - claims));
}
