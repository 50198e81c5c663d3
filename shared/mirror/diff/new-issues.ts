import { type LabelSpec, planLabel, TRACKING } from "../../render/labels.ts";
import { issueTitle } from "../../render/step-issue.ts";
import { ownerOf } from "./assignees.ts";
import { Hierarchy } from "./hierarchy.ts";
import { newBody, newNotice } from "./issue.ts";
import { type Mirror, missingNodes } from "./mirror.ts";
import type { Change } from "./state.ts";
import { mostUsefulFirst, type Node, stepOf } from "./tree.ts";
import { closureOf, wantedLabels } from "./wanted.ts";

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

/** The issues of as many steps as `room` can finish. Their groups and parents are made first. */
export function newIssues(mirror: Mirror, room: number): Change[] {
  const missing = missingNodes(mirror);
  const steps = missing.filter(({ kind }) => kind === "step");
  // Any order but the plan's costs a move for each issue, which is worth it only if the rest must wait an hour.
  const inOrder = mirror.room.backlogThisHour >= steps.length * 2 ? steps : mostUsefulFirst(steps);
  // Without GitHub's links a body gives its dependencies' numbers, so making a few at a time saves rewriting.
  let left = mirror.features.dependencies ? room : Math.min(room, 5);
  const chosen = (steps.length > 0 ? inOrder : missing).filter((node) => {
    const fits = left > 0;
    left -= writesToMake(node);
    return fits;
  });
  const first = [...new Set(chosen.map(highestMissing))];
  const groups = first.filter(({ kind }) => kind !== "step");
  return create(mirror, groups.length > 0 ? groups : first);
}

const highestMissing = (node: Node): Node =>
  node.parent && !node.parent.issue ? highestMissing(node.parent) : node;

/** GitHub cannot make an issue closed, or with a comment, so those take further writes. */
function writesToMake(node: Node): number {
  const step = stepOf(node);
  return 1 + (step && closureOf(step) ? 1 : 0) + (step?.checkpoint ? 2 : 0);
}

function create(mirror: Mirror, nodes: Node[]): Change[] {
  if (nodes.length === 0) return [];
  const hierarchy = new Hierarchy(mirror.issues.values());
  return nodes.map((node, index) => {
    const above = mirror.features.subIssues ? node.parent?.issue : undefined;
    const labels: LabelSpec[] = mirror.labelsSingly ? [] : wantedLabels(mirror.workspace, node);
    const step = stepOf(node);
    return {
      kind: "create",
      ...newBody(mirror, node),
      assignee: step && ownerOf(mirror, step, undefined),
      labels,
      parent: above && hierarchy.tryAttach(`new ${index}`, above) ? above : undefined,
    };
  });
}
