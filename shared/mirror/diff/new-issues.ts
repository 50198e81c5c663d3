import { activeSteps } from "../../plan/next.ts";
import { isAdoptedKey } from "../../render/child-keys.ts";
import { type LabelSpec, labelKey, planLabel, TRACKING } from "../../render/labels.ts";
import { issueTitle } from "../../render/step-issue.ts";
import { ownerOf } from "./assignees.ts";
import { Hierarchy } from "./hierarchy.ts";
import { newBody, newNotice } from "./issue.ts";
import { type Mirror, missingNodes } from "./mirror.ts";
import type { Change } from "./state.ts";
import { mostUsefulFirst, type Node } from "./tree.ts";
import { closureOf, wantedLabels } from "./wanted.ts";

/** A first mirror begins with so many of the steps that can be worked on. */
const FIRST_STEPS = 10;

/** For new plans, and for plans that have been invalid from the start. */
export function newTrackingIssues(mirror: Mirror): Change[] {
  const notices = mirror.notices
    .filter(({ issue }) => !issue)
    .map(
      (notice): Change => ({
        kind: "create",
        title: issueTitle(notice.plan),
        body: newNotice(mirror, notice),
        labels: [planLabel(notice.plan), TRACKING],
        parent: undefined,
      }),
    );
  const roots = mirror.roots.filter(({ issue }) => !issue);
  return [...create(mirror, roots), ...notices];
}

/** The nodes that a plan's first mirror still needs for the steps that head its "Next" list, with all above them. */
export function firstNodes({ roots, byStep, nodes }: Mirror): Node[] {
  const steps = roots.filter(isFresh).flatMap(({ plan }) => activeSteps(plan).slice(0, FIRST_STEPS));
  const needed = new Set(steps.flatMap((step) => missingAbove(byStep.get(step))));
  return nodes.filter((node) => needed.has(node));
}

/** Its issue lists none of ours yet. */
const isFresh = ({ issue, plan }: Node): boolean =>
  !issue || (issue.marker.plan === plan.name && Object.keys(issue.marker.children ?? {}).every(isAdoptedKey));

/** Those nodes go before all else, level by level, unless this pass reaches them in the plan's order. */
export function firstIssues(mirror: Mirror): Change[] {
  const first = firstNodes(mirror);
  if (first.length === 0) return [];
  const missing = missingNodes(mirror);
  // The parents that have just been made will each take a write to list their children.
  const owed = mirror.nodes.filter(({ issue, parent, children }) => issue && parent && children.length > 0);
  const room = keepsOrder(mirror, missing) ? mirror.room.backlog - owed.length : 0;
  const reached = within(mirror, missing, room);
  const isLate = first.some((node) => !reached.includes(node));
  return create(mirror, isLate ? first.filter(({ parent }) => parent?.issue) : []);
}

/** The issues of as many steps as `room` can finish. Their groups and parents are made first. */
export function newIssues(mirror: Mirror, room: number): Change[] {
  const missing = missingNodes(mirror);
  const steps = missing.filter(({ kind }) => kind === "step");
  const inOrder = keepsOrder(mirror, missing) ? steps : mostUsefulFirst(steps);
  // Without GitHub's links a body gives its dependencies' numbers, so making a few at a time saves rewriting.
  const most = mirror.features.dependencies ? room : 5;
  const chosen = within(mirror, steps.length > 0 ? inOrder : missing, room).slice(0, most);
  const first = [...new Set(chosen.flatMap((node) => missingAbove(node).slice(-1)))];
  const groups = first.filter(({ kind }) => kind !== "step");
  return create(mirror, groups.length > 0 ? groups : first);
}

/** Any order but the plan's costs a move for each issue, which is worth it only if the rest must wait an hour. */
const keepsOrder = ({ room }: Mirror, missing: Node[]): boolean => room.backlogThisHour >= missing.length * 2;

/** The node and those above it, as far as they have no issues. */
const missingAbove = (node: Node | undefined): Node[] =>
  node && !node.issue ? [node, ...missingAbove(node.parent)] : [];

/** As many of the nodes as `room` can finish, with the labels that they need. */
function within(mirror: Mirror, nodes: Node[], room: number): Node[] {
  const labels = new Set(mirror.labels.keys());
  let writes = 0;
  return nodes.filter((node) => {
    if (writes + labels.size - mirror.labels.size >= room) return false;
    for (const label of wantedLabels(mirror.workspace, node)) labels.add(labelKey(label));
    writes += writesToMake(node);
    return true;
  });
}

/** GitHub cannot make an issue closed, with a comment, or listing its children, so those take further writes. */
const writesToMake = ({ step, children }: Node): number =>
  1 + ((step && closureOf(step)) || children.length > 0 ? 1 : 0) + (step?.checkpoint ? 2 : 0);

function create(mirror: Mirror, nodes: Node[]): Change[] {
  if (nodes.length === 0) return [];
  const hierarchy = new Hierarchy(mirror.issues.values());
  return nodes.map((node, index) => {
    const above = mirror.features.subIssues ? node.parent?.issue : undefined;
    const labels: LabelSpec[] = mirror.labelsSingly ? [] : wantedLabels(mirror.workspace, node);
    return {
      kind: "create",
      ...newBody(mirror, node),
      assignee: node.step && ownerOf(mirror, node.step, undefined),
      labels,
      parent: above && hierarchy.tryAttach(`new ${index}`, above) ? above : undefined,
    };
  });
}
