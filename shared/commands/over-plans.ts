import type { PlanView } from "../plan/state.ts";
import { planData } from "../render/steps.ts";
import { type Line, line } from "../render/text.ts";
import { invalidLines } from "./choose-plan.ts";
import type { Report } from "./command.ts";
import type { Draft } from "./draft.ts";
import { withWarnings } from "./warnings.ts";

/** Whether `--plan` is given, or the comment is on one plan's issue. */
const aboutOnePlan = ({ planOption, context, workspace }: Draft): boolean =>
  planOption !== undefined ||
  (context.prefix === "/project" && workspace.plans.some(({ name }) => name === context.here?.plan));

/** A report on one plan, or else on all the active ones. */
export function overPlans(
  draft: Draft,
  linesOf: (plan: PlanView) => Line[],
  dataOf: (plan: PlanView) => object,
  one = aboutOnePlan(draft),
): Report {
  const { workspace } = draft;
  const plans = one ? [draft.plan()] : workspace.plans;
  const invalid = one ? [] : workspace.invalid;
  return withWarnings(workspace, plans, {
    lines() {
      const blocks = [...plans.map(linesOf), ...invalid.map(invalidLines)];
      if (blocks.length === 0) return [line`There is no plan yet. Make one with ${draft.hint("new NAME")}.`];
      return blocks.flatMap((block, index) => (index > 0 && block.length > 1 ? [[], ...block] : block));
    },
    data: () => ({
      plans: plans.map((plan) => ({ ...planData(plan), ...dataOf(plan) })),
      ...(invalid.length > 0 && { problems: invalid.flatMap(({ problems }) => problems) }),
    }),
    ...(invalid.length > 0 && { exitCode: 2 }),
  });
}
