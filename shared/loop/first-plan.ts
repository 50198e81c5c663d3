import type { PlanFile } from "../plan/plan-file.ts";
import { error, isError, type Problem } from "../plan/problem.ts";
import type { StepView } from "../plan/state.ts";
import { placeOf } from "../plan/validate.ts";
import { assemble, type Workspace } from "../plan/workspace.ts";

/** What keeps an initializer's plan from joining `workspace`: it must be valid, unstarted and checkable. */
export function firstPlanProblems(workspace: Workspace, file: PlanFile): Problem[] {
  const { plans, problems } = assemble({ ...workspace, planFiles: [...workspace.planFiles, file] });
  const plan = plans.find((each) => each.file === file);
  if (!plan) return problems.filter((problem) => problem.file === file.path && isError(problem));
  if (plan.steps.length === 0)
    return [error({ file: file.path, line: 1 }, "The plan has no steps.", "Add them.")];
  return plan.steps.flatMap((step) => [...stepProblems(step)]);
}

function* stepProblems(step: StepView): Generator<Problem> {
  if (step.status !== "pending" && step.status !== "blocked")
    yield error(placeOf(step, "status"), `"${step.id}" is ${step.status} already.`, "Make it pending.");
  if (step.waived.length > 0)
    yield error(placeOf(step, "waived"), `"${step.id}" waives outputs.`, 'Remove "waived".');
  if (step.outputs.length === 0 && step.verify.length === 0) {
    const cause = `Nothing would show that "${step.id}" is done.`;
    yield error(placeOf(step, "id"), cause, "Give it outputs and a verify command.");
  }
}
