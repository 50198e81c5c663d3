import { fingerprint } from "../../plan/names.ts";
import type { PlanView, State, StepView } from "../../plan/state.ts";
import type { Marker } from "../../render/marker.ts";
import type { OurIssue } from "./state.ts";

export const MAX_SUB_ISSUES = 100;
/** Groups start below the limit, so that steps can be inserted without moving others. */
const GROUP_SIZE = 80;

/** An issue that should exist, and the one that does, if any. */
export interface Node {
  kind: Marker["kind"];
  id: string;
  title: string;
  plan: PlanView;
  /** The step itself, or all the steps below. */
  steps: StepView[];
  parent: Node | undefined;
  children: Node[];
  issue: OurIssue | undefined;
}

function node(plan: PlanView, kind: Node["kind"], id: string, title: string, children: Node[]): Node {
  const made: Node = {
    kind,
    id,
    title,
    plan,
    children,
    steps: children.flatMap(({ steps }) => steps),
    parent: undefined,
    issue: undefined,
  };
  for (const child of children) child.parent = made;
  return made;
}

export const stepOf = ({ kind, steps }: Node): StepView | undefined =>
  kind === "step" ? steps[0] : undefined;

const USEFULNESS: State[] = ["in_progress", "ready", "held", "blocked", "deferred", "done", "canceled"];

/** The steps that someone can act on come first. */
export function mostUsefulFirst(steps: Node[]): Node[] {
  const rank = (node: Node): number => USEFULNESS.indexOf(stepOf(node)?.state ?? "done");
  return steps.toSorted((a, b) => rank(a) - rank(b));
}

/** A node and all below it, parents first. */
export const descendants = (root: Node): Node[] => [root, ...root.children.flatMap(descendants)];

/** `groupOf` gives the id of the group that a step's issue is in now. */
export function buildTree(plan: PlanView, groupOf: (step: StepView) => string | undefined): Node {
  const leaf = (step: StepView): Node => ({ ...node(plan, "step", step.id, step.name, []), steps: [step] });
  if (plan.steps.length <= MAX_SUB_ISSUES) return node(plan, "plan", "", plan.title, plan.steps.map(leaf));

  const groups = [...byPhase(plan)].flatMap(([phase, steps]) => {
    const prefix = phase ? fingerprint(phase) : "part";
    const parts = split(steps, (step) => {
      const [, owner, part] = /^(.+)-(\d+)$/.exec(groupOf(step) ?? "") ?? [];
      return owner === prefix ? Number(part) - 1 : undefined;
    });
    return parts.map(([index, members]) => {
      const title = [phase || plan.title, ...(phase && parts.length === 1 ? [] : [`part ${index + 1}`])].join(
        ", ",
      );
      return node(plan, "group", `${prefix}-${index + 1}`, title, members.map(leaf));
    });
  });
  if (groups.length <= MAX_SUB_ISSUES) return node(plan, "plan", "", plan.title, groups);
  const volumes = split(groups, () => undefined).map(([index, members]) =>
    node(plan, "group", `volume-${index + 1}`, `${plan.title}, volume ${index + 1}`, members),
  );
  return node(plan, "plan", "", plan.title, volumes);
}

/** Phases so small that they would double the issues are no use as groups. */
function byPhase({ steps }: PlanView): Map<string, StepView[]> {
  const phases = new Map<string, StepView[]>();
  for (const step of steps)
    (phases.get(step.phase) ?? phases.set(step.phase, []).get(step.phase))?.push(step);
  return phases.size > Math.min(1000, steps.length / 2) ? new Map([["", steps]]) : phases;
}

/** Splits in order. An item stays in its present part while that is near where it would go, and has room. */
function split<Item>(
  items: Item[],
  presentPart: (item: Item) => number | undefined,
): [index: number, members: Item[]][] {
  const sizes: number[] = [];
  const placed = new Map<Item, number>();
  const place = (item: Item, part: number): boolean => {
    if ((sizes[part] ?? 0) >= MAX_SUB_ISSUES) return false;
    sizes[part] = (sizes[part] ?? 0) + 1;
    placed.set(item, part);
    return true;
  };
  const natural = (index: number): number => Math.floor(index / GROUP_SIZE);
  items.forEach((item, index) => {
    const part = presentPart(item);
    if (part !== undefined && part >= 0 && Math.abs(part - natural(index)) <= 1) place(item, part);
  });
  items.forEach((item, index) => {
    for (let part = natural(index); !placed.has(item); part++) place(item, part);
  });
  const parts: Item[][] = Array.from(sizes, () => []);
  for (const item of items) parts[placed.get(item) ?? 0]?.push(item);
  return [...parts.entries()].filter(([, members]) => members.length > 0);
}
