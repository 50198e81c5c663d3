import { grouped } from "../plan/grouped.ts";
import type { PlanView, StepView } from "../plan/state.ts";
import type { Workspace } from "../plan/workspace.ts";

/** Enough to find a step again after the plan has changed. */
export interface StepName {
  plan: string;
  id: string;
  name: string;
  /** Another step had the same name, so only the id can find it. */
  hasNamesake?: boolean | undefined;
}

/** A command as it was understood, so that it means the same when it is run on a later plan. */
export interface GivenCommand {
  name: string;
  /** Every argument, by its parameter's name. */
  options: Record<string, string | boolean | undefined>;
  /** The step that each word stood for, since positions shift. */
  steps: [word: string, step: StepName][];
  /** The step that it turned out to be about. */
  subject?: StepName | undefined;
}

/** Whether two names give the same id in the same plan. */
export const hasSameId = (step: StepName | undefined, { plan, id }: Pick<StepName, "plan" | "id">): boolean =>
  step?.plan === plan && step.id === id;

const byName = new WeakMap<PlanView, Map<string, StepView[]>>();

export function nameOfStep({ plan, id, name }: StepView): StepName {
  const named = byName.get(plan) ?? grouped(plan.steps, (step) => step.name);
  byName.set(plan, named);
  return { plan: plan.name, id, name, ...(named.get(name)?.[1] && { hasNamesake: true }) };
}

/** A step keeps its identity while its id or its name stays, and through a renaming of its plan while both do. */
export function findAgain({ plans, planFiles, archive }: Workspace, then: StepName): StepView | undefined {
  const plan = plans.find(({ name }) => name === then.plan);
  if (plan)
    return plan.byId.get(then.id) ?? plan.steps.find(({ name }) => !then.hasNamesake && name === then.name);
  if (archive.has(then.plan) || planFiles.some(({ name }) => name === then.plan)) return undefined;
  const [only, another] = plans.flatMap(({ byId }) =>
    byId.get(then.id)?.name === then.name ? byId.get(then.id) : [],
  );
  return another ? undefined : only;
}
