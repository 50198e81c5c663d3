import type { State } from "../../plan/state.ts";
import { type Change, diffIssue, diffLeftover, diffNotice } from "./issue.ts";
import { diffLinks, diffOrder, diffParents, diffStaleLinks } from "./links.ts";
import type { Mirror } from "./mirror.ts";
import { type Node, stepOf } from "./tree.ts";

const USEFULNESS: State[] = ["in_progress", "ready", "held", "blocked", "deferred", "done", "canceled"];

/** Parents, then the steps that someone can act on, then the rest. */
export function mostUsefulFirst(nodes: Node[]): Node[] {
  const rank = (node: Node): number =>
    node.kind === "step" ? USEFULNESS.indexOf(stepOf(node)?.state ?? "done") : -1;
  return nodes.toSorted((a, b) => rank(a) - rank(b));
}

export const diffNodes = (mirror: Mirror, nodes: Node[]): Change[] =>
  nodes.flatMap((node) => (node.issue ? diffIssue(mirror, node, node.issue) : []));

export const diffLeftovers = (mirror: Mirror): Change[] =>
  mirror.leftovers.flatMap((leftover) => diffLeftover(mirror, leftover));

export const diffNotices = (mirror: Mirror): Change[] =>
  mirror.notices.flatMap((notice) => (notice.issue ? diffNotice(mirror, notice, notice.issue) : []));

export const missingNodes = ({ nodes }: Mirror): Node[] => nodes.filter(({ issue }) => !issue);

/** About how many writes the mirror is behind its plans. It is 0 exactly when there is nothing to do. */
export function backlog(mirror: Mirror): number {
  const missing = missingNodes(mirror);
  const toCreate = missing.reduce((sum, node) => sum + 1 + (stepOf(node)?.deps.length ?? 0), 0);
  const changes = [
    diffNodes(mirror, mirror.nodes),
    diffLeftovers(mirror),
    diffNotices(mirror),
    diffStaleLinks(mirror),
    diffLinks(mirror, mirror.nodes),
    diffParents(mirror),
    diffOrder(mirror),
  ];
  return changes.reduce(
    (sum, { length }) => sum + length,
    toCreate + mirror.notices.filter(({ issue }) => !issue).length,
  );
}
