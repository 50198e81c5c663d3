import type { PlanView, StepView } from "./view.ts";

const MAX_NESTING = 20;

/** A step's parent, its parent's parent and so on. */
export function ancestorsOf(step: StepView): StepView[] {
  const ancestors: StepView[] = [];
  for (let above = step.parentStep; above; above = above.parentStep) ancestors.push(above);
  return ancestors;
}

/** Its children, their children and so on, each after its parent. */
export const stepsBelow = ({ children }: StepView): StepView[] =>
  children.flatMap((child) => [child, ...stepsBelow(child)]);

export const isWithin = (step: StepView | undefined, parent: StepView): boolean =>
  step !== undefined && ancestorsOf(step).includes(parent);

/** Why a step cannot go under the parent that it names, if it cannot. */
export function nestingFault<Step extends { id: string; parent: string }>(
  step: Step,
  byId: Map<string, Step>,
): string | undefined {
  if (step.parent && !byId.has(step.parent)) return "there is no such step";
  let above = step.parent ? byId.get(step.parent) : undefined;
  for (let depth = 1; above; depth++) {
    if (above === step) return "a step cannot be part of itself";
    if (depth >= MAX_NESTING) return `steps nest at most ${MAX_NESTING} deep`;
    above = above.parent ? byId.get(above.parent) : undefined;
  }
  return undefined;
}

/** Joins parents and children. A step whose parent is at fault stays at the top, and validation reports it. */
export function nest({ steps, byId }: PlanView): void {
  for (const step of steps) {
    if (!step.parent || nestingFault(step, byId)) continue;
    step.parentStep = byId.get(step.parent);
    step.parentStep?.children.push(step);
  }
}

/** Calls `visit` on each step, after its parent. */
export function parentsFirst({ steps }: PlanView, visit: (step: StepView) => void): void {
  const descend = (step: StepView): void => {
    visit(step);
    step.children.forEach(descend);
  };
  for (const step of steps) if (!step.parentStep) descend(step);
}
