import { type Dependency, gates, type Plan, type Step } from "./model.ts";
import type { PlanFile } from "./plan-file.ts";

export type State = "done" | "in_progress" | "deferred" | "canceled" | "held" | "ready" | "blocked";

/** A dependency and the step that it names. There is no step if its plan cannot be read. */
export interface Link extends Dependency {
  step: StepView | undefined;
}

/** A step with all that is derived from the plans around it. */
export interface StepView extends Step {
  plan: PlanView;
  stored: Step;
  /** Its position, from 1. */
  number: number;
  state: State;
  links: Link[];
  /** The links that gate and are not done. */
  waitsOn: Link[];
  /** The steps that this one gates, in any active plan. */
  dependents: StepView[];
}

export interface PlanView extends Omit<Plan, "steps"> {
  file: PlanFile;
  steps: StepView[];
  byId: Map<string, StepView>;
  done: number;
  /** Canceled steps are left out. */
  total: number;
  canceled: number;
  complete: boolean;
}

/** A view whose steps are not linked yet. */
export function viewPlan(file: PlanFile, plan: Plan): PlanView {
  const count = (status: Step["status"]): number =>
    plan.steps.filter((step) => step.status === status).length;
  const [done, canceled] = [count("done"), count("canceled")];
  const total = plan.steps.length - canceled;
  const complete = total > 0 && done === total;
  const view: PlanView = { ...plan, file, steps: [], byId: new Map(), done, total, canceled, complete };
  view.steps = plan.steps.map((stored, index) => ({
    plan: view,
    stored,
    number: index + 1,
    state: stateOf(stored, false),
    links: [],
    waitsOn: [],
    dependents: [],
    ...stored,
  }));
  for (const step of view.steps) if (!view.byId.has(step.id)) view.byId.set(step.id, step);
  return view;
}

/** `plan/step-id`, which means the same step wherever it is written. */
export const fullId = ({ plan, id }: StepView): string => `${plan.name}/${id}`;

/** A step's id as the plan `from` writes it. */
export const idFrom = (from: PlanView, step: StepView): string =>
  step.plan === from ? step.id : fullId(step);

/** `other-plan/step-id`, split. */
export function foreignId(id: string): { plan: string; step: string } | undefined {
  const slash = id.indexOf("/");
  return slash > 0 ? { plan: id.slice(0, slash), step: id.slice(slash + 1) } : undefined;
}

export function linkSteps(plan: PlanView, findPlan: (name: string) => PlanView | undefined): void {
  const find = (id: string): StepView | undefined => {
    const foreign = plan.byId.has(id) ? undefined : foreignId(id);
    return foreign ? findPlan(foreign.plan)?.byId.get(foreign.step) : plan.byId.get(id);
  };
  for (const step of plan.steps) {
    step.links = step.deps.map(({ id, type }) => ({ id, type, step: find(id) }));
    step.waitsOn = step.links.filter((link) => gates(link) && link.step?.status !== "done");
    step.state = stateOf(step, step.waitsOn.length > 0);
    for (const blocker of blockersOf(step)) blocker.dependents.push(step);
  }
}

/** The steps that gate this one, done or not. */
export function blockersOf(step: StepView): StepView[] {
  const blockers: StepView[] = [];
  for (const link of step.links) if (link.step && gates(link)) blockers.push(link.step);
  return blockers;
}

function stateOf({ status, hold }: Step, waits: boolean): State {
  if (status !== "pending" && status !== "blocked") return status;
  if (hold) return "held";
  return waits ? "blocked" : "ready";
}

export const inState = (plan: PlanView, state: State): StepView[] =>
  plan.steps.filter((step) => step.state === state);

export const isClosed = ({ status }: Step): boolean => status === "done" || status === "canceled";
