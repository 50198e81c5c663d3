import { waitingCycles } from "../plan/cycles.ts";
import { gates, type Plan } from "../plan/model.ts";
import type { PlanFile } from "../plan/plan-file.ts";
import { warning } from "../plan/problem.ts";
import { linkSteps, type StepView, viewPlan } from "../plan/state.ts";
import { dropDependency, type Mended } from "./mend.ts";

/** Each round finds up to a hundred cycles. What is left after these makes the plan invalid. */
const MAX_ROUNDS = 10;

/** Breaks the cycles that nesting and order close, which other tools put up with. */
export function untangle(file: PlanFile, plan: Plan, mended: Mended): void {
  if (!plan.steps.some(({ deps }) => deps.some(gates))) return;
  const cyclesIn = (order: Plan["order"]): StepView[][] => {
    const view = viewPlan(file, { ...plan, order });
    linkSteps(view, () => undefined);
    return waitingCycles(view.steps);
  };

  for (let round = 0; round < MAX_ROUNDS && plan.steps.some(({ parent }) => parent); round++) {
    const cycles = cyclesIn(undefined);
    if (cycles.length === 0) break;
    for (const cycle of cycles) breakCycle(file.path, cycle, mended);
  }

  // What a task says that it depends on outranks its place in the file.
  while (plan.order) {
    const [cycle] = cyclesIn(plan.order);
    if (!cycle) break;
    const step = cycle.find((each, index) => each.position < (cycle[index + 1]?.position ?? 0)) ?? cycle[0];
    const cause = `"${step?.id}" depends on later work, so the ${plan.order} are not taken in order.`;
    mended.problems.push(
      warning({ file: file.path, line: step?.line ?? 1 }, cause, "Move it below that work."),
    );
    plan.order = plan.order === "steps" ? "phases" : undefined;
  }
}

/** Drops the dependency that points farthest down the file, the likeliest mistake. */
function breakCycle(path: string, cycle: StepView[], mended: Mended): void {
  const edges = cycle.slice(1).flatMap((to, index) => {
    const from = cycle[index] as StepView;
    const isDeclared = from.links.some((link) => link.step === to && gates(link));
    return isDeclared
      ? { from, to, reach: to === from.parentStep ? Infinity : to.position - from.position }
      : [];
  });
  const isBroken = edges.some(({ from, to }) => !from.stored.deps.some(({ id }) => id === to.id));
  const [edge] = edges.sort((a, b) => b.reach - a.reach);
  if (!edge || isBroken) return;
  const { stored } = edge.from;
  stored.deps = stored.deps.filter(({ id }) => id !== edge.to.id);
  const reason = "a parent and its children share their waits, so it could never be met";
  dropDependency(mended, path, stored, edge.to.id, reason);
}
