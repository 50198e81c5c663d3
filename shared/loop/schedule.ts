import { activeSteps, ownedByAnother } from "../plan/next.ts";
import { outputsOverlap } from "../plan/overlap.ts";
import type { PlanView, StepView } from "../plan/state.ts";

/** Not under .git, where agents may not write. From here they also find the packages installed above. */
export const WORKTREES_FOLDER = ".stepsync-worktrees";

const MAX_IDLE_RUNS = 3;
/** An agent can look busy for ever. */
export const MAX_RUNS_PER_STEP = 10;

/** What the loop has spent on one step. */
export interface Tally {
  runs: number;
  /** Runs without progress since the last that made some. */
  idle: number;
  /** Why the step is not done. */
  reason: string;
  /** Its runs since it was last done: the commit before the first, what they changed, and how `verify` ended before. */
  effort?: { from: string; paths: string[]; passedBefore?: boolean } | undefined;
}

/** The reason to hold a step, if it has had its share of runs. */
export function exhaustion({ runs, idle, reason }: Tally): string | undefined {
  if (idle >= MAX_IDLE_RUNS) return `${idle} runs without progress. ${reason}`;
  if (runs >= MAX_RUNS_PER_STEP) return `Not done after ${runs} runs. ${reason}`;
  return undefined;
}

/** The steps that someone with these names could work on now, best first. */
export const workable = (plan: PlanView, owner: string[]): StepView[] =>
  activeSteps(plan).filter((step) => !step.hold && step.waitsOn.length === 0 && !ownedByAnother(step, owner));

/** The first `room` of the `waiting` steps whose outputs overlap neither each other's nor a running step's. */
export function sideBySide(waiting: StepView[], running: StepView[], room: number): StepView[] {
  const chosen: StepView[] = [];
  for (const step of waiting) {
    if (chosen.length >= room) break;
    if (![...running, ...chosen].some((other) => outputsOverlap(step, other))) chosen.push(step);
  }
  return chosen;
}
