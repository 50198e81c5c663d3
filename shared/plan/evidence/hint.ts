import type { Files } from "../files.ts";
import { isAbsent, outputExists } from "../outputs.ts";
import type { PlanView, StepView } from "../state.ts";
import { assess } from "./assess.ts";

/** Each costs a look at history, and a view must stay quick. */
const MAX_LOOKED_AT = 5;

/** By the files too, since a view outlasts them while its plan stays the same. */
const found = new WeakMap<Files, Map<PlanView, Set<StepView>>>();

/** Whether an unfinished step's outputs are all there and have changed, which suggests completing it and no more. */
export function looksFinished(files: Files, step: StepView): boolean {
  if (!files.history?.isLocal) return false;
  const { plan } = step;
  const isThere = ({ outputs }: StepView): boolean =>
    outputs.length > 0 && outputs.every((output) => outputExists(files, output) !== isAbsent(output));
  const hasChanged = (each: StepView): boolean => {
    const { faults, evidence } = assess({ files, plans: [plan] }, each, { recentOnly: true });
    return faults.length === 0 && evidence.level === "outputs";
  };
  const byPlan = found.get(files) ?? new Map<PlanView, Set<StepView>>();
  if (!byPlan.has(plan)) {
    const open = ["in_progress", "ready"].flatMap((wanted) =>
      plan.steps.filter(({ state }) => state === wanted),
    );
    byPlan.set(plan, new Set(open.filter(isThere).slice(0, MAX_LOOKED_AT).filter(hasChanged)));
    found.set(files, byPlan);
  }
  return byPlan.get(plan)?.has(step) ?? false;
}
