import { error, type Problem } from "./problem.ts";
import { idFrom, type PlanView, type StepView } from "./state.ts";
import { placeOf } from "./validate.ts";

/** The steps that adopt an issue, by its number. */
export const adoptingSteps = (plans: PlanView[]): Map<number, StepView> =>
  new Map(plans.flatMap(({ steps }) => steps.flatMap((step) => (step.issue ? [[step.issue, step]] : []))));

/** One problem for each step whose issue another step names too, in whichever plan. */
export function sharedIssues(plans: PlanView[]): Problem[] {
  const first = new Map<number, StepView>();
  const problems = new Map<StepView, Problem>();
  const complain = (step: StepView, other: StepView): void => {
    const cause = `"${step.id}" and "${idFrom(step.plan, other)}" both name issue ${step.issue}.`;
    problems.set(step, error(placeOf(step, "issue"), cause, 'Remove "issue" from one of them.'));
  };
  for (const step of plans.flatMap(({ steps }) => steps)) {
    if (!step.issue) continue;
    const other = first.get(step.issue);
    if (!other) first.set(step.issue, step);
    else complain(step, other);
    // Otherwise the order of the files would decide which plan gets the issue.
    if (other && other.plan !== step.plan) complain(other, step);
  }
  return [...problems.values()];
}
