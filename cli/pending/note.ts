import type { Report } from "../../shared/commands/command.ts";
import type { StepView } from "../../shared/plan/state.ts";
import type { Workspace } from "../../shared/plan/workspace.ts";
import { line, series, stateName } from "../../shared/render/text.ts";

/** Says which steps are shown with progress that the plan file does not have. */
export function withPendingNote(report: Report, { plans }: Workspace): Report {
  const steps = plans.flatMap(
    ({ file, byId }) => file.pendingSteps?.flatMap((id) => byId.get(id) ?? []) ?? [],
  );
  if (steps.length === 0) return report;
  // The owner may be all that is pending.
  const whose = ({ owner }: StepView): string => (owner ? ` (${owner})` : "");
  const where = ({ plan }: StepView): string => (plans.length > 1 ? ` of "${plan.name}"` : "");
  const states = steps.map((step) => line`${step}${where(step)} is ${stateName(step.state)}${whose(step)}`);
  return {
    ...report,
    lines: () => [
      ...report.lines(),
      line`Pending on GitHub as of the last fetch, and not in your file yet: ${series(states, 5)}.`,
    ],
    data: () => ({
      ...report.data(),
      pending: steps.map(({ plan, id, status }) => ({ plan: plan.name, id, status })),
    }),
  };
}
