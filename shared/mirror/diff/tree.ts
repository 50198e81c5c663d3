import { grouped } from "../../plan/grouped.ts";
import { fingerprint } from "../../plan/names.ts";
import { stepsBelow } from "../../plan/nesting.ts";
import type { PlanView, State, StepView } from "../../plan/state.ts";
import type { Marker } from "../../render/marker.ts";
import type { OurIssue } from "./state.ts";

export const MAX_SUB_ISSUES = 100;
/** GitHub's limit on nesting, taken to count the tracking issue. */
export const MAX_LEVELS = 8;
/** Groups start below the limit, so that steps can be inserted without moving others. */
const GROUP_SIZE = 80;

/** An issue that should exist, and the one that does, if any. */
export interface Node {
  kind: Marker["kind"];
  id: string;
  title: string;
  plan: PlanView;
  step?: StepView;
  /** The step itself, if it is one, and then all the steps below. */
  steps: StepView[];
  parent?: Node;
  children: Node[];
  issue?: OurIssue | undefined;
  /** Set instead if its issue has not been read: how its parent's marker lists it. */
  unread?: { key: string; number: number };
}

/** A step that has its issue. */
export type StepNode = Node & { step: StepView; issue: OurIssue };

function node(plan: PlanView, kind: Node["kind"], id: string, title: string, children: Node[]): Node {
  const steps = children.flatMap((child) => child.steps);
  const made: Node = { kind, id, title, plan, children, steps };
  for (const child of children) child.parent = made;
  return made;
}

export const issueNumber = ({ issue, unread }: Node): number | undefined => (issue ?? unread)?.number;

const USEFULNESS: State[] = ["in_progress", "ready", "held", "blocked", "deferred", "done", "canceled"];

/** The steps that someone can act on come first. */
export function mostUsefulFirst(steps: Node[]): Node[] {
  const rank = ({ step }: Node): number => USEFULNESS.indexOf(step?.state ?? "done");
  return steps.toSorted((a, b) => rank(a) - rank(b));
}

/** A node and all below it, parents first. */
export const descendants = (root: Node): Node[] => [root, ...root.children.flatMap(descendants)];

/** Gives the id of the group that a step's issue is in now. */
type GroupOf = (step: StepView) => string | undefined;

export function buildTree(plan: PlanView, groupOf: GroupOf): Node {
  const top = plan.steps.filter(({ parentStep }) => !parentStep);
  // Phases can make many groups of few steps, so a long plan may always need volumes.
  const levels = MAX_LEVELS - 1 - (top.length > MAX_SUB_ISSUES ? 3 : 1);
  const members = top.map((step) => stepNode(step, levels, groupOf));
  return node(plan, "plan", "", plan.title, inGroups(members, undefined, groupOf));
}

/** The levels that so many issues take up below one parent, with their groups and volumes. */
function levelsFor(issues: number): number {
  if (issues <= MAX_SUB_ISSUES) return Math.min(issues, 1);
  return issues <= GROUP_SIZE * (MAX_SUB_ISSUES - 1) ? 2 : 3;
}

/** Where the `levels` left below it are too few, all the steps below it stand side by side. */
function stepNode(step: StepView, levels: number, groupOf: GroupOf): Node {
  const left = levels - levelsFor(step.children.length);
  const nests = step.children.every((child) => levelsFor(stepsBelow(child).length) <= left);
  const members = nests
    ? step.children.map((child) => stepNode(child, left, groupOf))
    : stepsBelow(step).map((below) => withChildren(below, []));
  return withChildren(step, inGroups(members, step, groupOf));
}

function withChildren(step: StepView, children: Node[]): Node {
  const made = node(step.plan, "step", step.id, step.name, children);
  return Object.assign(made, { step, steps: [step, ...made.steps] });
}

/** The sub-issues of a plan, or of the step `parent`: the members themselves, if there is room. */
function inGroups(members: Node[], parent: StepView | undefined, groupOf: GroupOf): Node[] {
  const plan = members[0]?.plan;
  if (!plan || members.length <= MAX_SUB_ISSUES) return members;
  const [scope, whole] = parent ? [`${fingerprint(parent.id)}.`, parent.name] : ["", plan.title];

  const groups = [...(parent ? new Map([["", members]]) : byPhase(members))].flatMap(([phase, nodes]) => {
    const prefix = scope + (phase ? fingerprint(phase) : "part");
    const parts = split(nodes, ({ step }) => {
      const [, owner, part] = /^(.+)-(\d+)$/.exec((step && groupOf(step)) ?? "") ?? [];
      return owner === prefix ? Number(part) - 1 : undefined;
    });
    return parts.map(([index, children]) => {
      const title = phase && parts.length === 1 ? phase : `${phase || whole}, part ${index + 1}`;
      return node(plan, "group", `${prefix}-${index + 1}`, title, children);
    });
  });
  if (groups.length <= MAX_SUB_ISSUES) return groups;
  return split(groups, () => undefined).map(([index, children]) =>
    node(plan, "group", `${scope}volume-${index + 1}`, `${whole}, volume ${index + 1}`, children),
  );
}

/** Phases so small that they would double the issues are no use as groups. */
function byPhase(members: Node[]): Map<string, Node[]> {
  const phases = grouped(members, ({ step }) => step?.phase ?? "");
  return phases.size > Math.min(1000, members.length / 2) ? new Map([["", members]]) : phases;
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
  return [...grouped(items, (item) => placed.get(item) ?? 0)].sort(([a], [b]) => a - b);
}
