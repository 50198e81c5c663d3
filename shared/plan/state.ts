import { depthFirst } from "./graph.ts";
import { DEFAULT_DEPENDENCY_TYPE, gates, type Plan, type Step } from "./model.ts";
import { isWithin, nest, parentsFirst } from "./nesting.ts";
import { numberSteps } from "./numbers.ts";
import { holdsUp, putInOrder } from "./order.ts";
import { isAwaited, outsideRef } from "./outside.ts";
import type { PlanFile } from "./plan-file.ts";
import type { Link, PlanView, State, StepView } from "./view.ts";

export type { Link, PlanView, State, StepView };

/** A view whose dependencies are not linked yet. */
export function viewPlan(file: PlanFile, plan: Plan): PlanView {
  const counts = { done: 0, total: 0, canceled: 0, complete: false };
  const view: PlanView = { ...plan, file, steps: [], byId: new Map(), byNumber: undefined, ...counts };
  view.steps = plan.steps.map((stored, index) => ({
    plan: view,
    stored,
    position: index + 1,
    number: index + 1,
    state: "ready",
    parentStep: undefined,
    children: [],
    after: [],
    links: [],
    waitsOn: [],
    dependents: [],
    ...stored,
  }));
  for (const step of view.steps) if (!view.byId.has(step.id)) view.byId.set(step.id, step);
  nest(view);
  parentsFirst(view, (step) => {
    if (step.parentStep && !isClosed(step.parentStep) && !isClosed(step.stored))
      step.hold ||= step.parentStep.hold;
    step.state = stateOf(step);
  });
  putInOrder(view);
  numberSteps(view);
  view.done = inState(view, "done").length;
  view.canceled = inState(view, "canceled").length;
  view.total = view.steps.length - view.canceled;
  view.complete = view.total > 0 && view.done === view.total;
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
    step.links = step.deps.map(({ id, type }) => {
      const named = find(id);
      return { id, type, step: named, outside: named ? undefined : outsideRef(id) };
    });
    for (const blocker of blockersOf(step)) blocker.dependents.push(step);
  }
  const handedDown = new Map<StepView | undefined, Link[]>();
  parentsFirst(plan, (step) => {
    const own = step.links.filter((link) => isAwaited(step, link));
    step.waitsOn = own;
    if (step.parentStep || step.children.length > 0 || step.after.length > 0) {
      const toBegin = [...own, ...(handedDown.get(step.parentStep) ?? []), ...earlierStage(step)];
      const children = step.children.filter(holdsUp).map((child) => implied(child, "child"));
      step.waitsOn = distinct([...toBegin, ...children]);
      if (step.children.length > 0 && !isClosed(step)) handedDown.set(step, forChildren(step, toBegin));
    }
    if (step.state === "ready" && step.waitsOn.length > 0) step.state = "blocked";
  });
}

const implied = (step: StepView, through: NonNullable<Link["through"]>): Link => ({
  id: step.id,
  type: DEFAULT_DEPENDENCY_TYPE,
  step,
  through,
});

/** A stage's last step stands for it: that is likely to be finished last, so the answer seldom changes. */
const earlierStage = ({ after }: StepView): Link[] =>
  after
    .slice(0, 1)
    .map(({ kind, unfinished }) =>
      implied(unfinished.at(-1) as StepView, unfinished.at(-1)?.phase ? kind : "order"),
    );

/** Enough to explain a wait, and few enough that many children of a parent with many dependencies stay cheap. */
const MAX_HANDED_DOWN = 50;

/** A parent may depend on its own children, and they do not wait on each other for that. */
const forChildren = (parent: StepView, waits: Link[]): Link[] =>
  waits
    .filter((link) => !isWithin(link.step, parent))
    .slice(0, MAX_HANDED_DOWN)
    .map((link) => ({ through: "parent", ...link }));

function distinct(links: Link[]): Link[] {
  const seen = new Set<string>();
  return links.filter(({ id }) => !seen.has(id) && seen.add(id));
}

/** The steps that gate this one, done or not. */
export function blockersOf(step: StepView): StepView[] {
  const blockers: StepView[] = [];
  for (const link of step.links) if (link.step && gates(link)) blockers.push(link.step);
  return blockers;
}

/** The state if the step waits on nothing. */
function stateOf({ status, hold, optional, parentStep }: StepView): State {
  if (status === "done" || status === "canceled") return status;
  const above = parentStep?.state;
  // A step below an optional one can be started, as that one can.
  if (above === "canceled" || (above === "deferred" && !(status === "in_progress" && parentStep?.optional)))
    return above;
  if (status === "in_progress" || status === "deferred") return status;
  if (hold) return "held";
  return optional ? "deferred" : "ready";
}

/** The steps, each after those of them that it waits on. */
export function dependenciesFirst(steps: StepView[]): StepView[] {
  const [given, ordered] = [new Set(steps), [] as StepView[]];
  const waitedOn = ({ waitsOn }: StepView): StepView[] => waitsOn.flatMap(({ step }) => step ?? []);
  depthFirst(steps, waitedOn, (step) => given.has(step) && ordered.push(step));
  return ordered;
}

export const inState = (plan: PlanView, state: State): StepView[] =>
  plan.steps.filter((step) => step.state === state);

/** A view knows of a canceled parent, and a stored step does not. */
export const isClosed = ({ status, state }: Step & { state?: State }): boolean =>
  status === "done" || status === "canceled" || state === "canceled";
