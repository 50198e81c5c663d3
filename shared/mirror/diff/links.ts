import type { IssueRef } from "../../github/issues.ts";
import { depthFirst } from "../../plan/graph.ts";
import { blockersOf, isLinked, linksToInvalid, MAX_LINKS, peoplesLinks } from "./blockers.ts";
import { Hierarchy } from "./hierarchy.ts";
import type { Mirror } from "./mirror.ts";
import { type Change, type OurIssue, ourIssue, wasAsked } from "./state.ts";
import type { Node } from "./tree.ts";
import { isUnknown } from "./wanted.ts";

export const madeLink = (mirror: Mirror, { marker }: OurIssue, blocker: IssueRef): boolean =>
  marker.links?.includes(ourIssue(mirror, blocker)?.marker.key ?? "") ?? false;

/** Links that we made for dependencies which have since gone, and people's that the plan refused. */
export const diffStaleLinks = (mirror: Mirror): Change[] =>
  mirror.steps.flatMap(({ step, issue }) => {
    if (isUnknown(step, issue)) return [];
    const keep = new Set(blockersOf(mirror, step).map((blocker) => blocker.issue?.id));
    for (const { id } of linksToInvalid(mirror, issue)) keep.add(id);
    const refused = peoplesLinks(mirror, step, issue)
      .map((link) => link.issue)
      .filter(({ id }) => wasAsked(mirror, issue, "link", id) && !mirror.unanswered.has(issue.number));
    return [...issue.blockedBy.filter((blocker) => madeLink(mirror, issue, blocker)), ...refused]
      .filter((blocker) => !keep.has(blocker.id))
      .map((blocker) => ({ kind: "unlink", issue, blocker }) as const);
  });

/** The blocked-by links to add. People's own links count toward GitHub's limits, and can close a cycle. */
export function diffLinks(mirror: Mirror, nodes: Node[]): Change[] {
  const links = nodes.flatMap(({ step, issue }) => {
    if (!step || !issue) return [];
    const blockers = blockersOf(mirror, step).flatMap((blocker) => blocker.issue ?? []);
    const missing = blockers.filter((blocker) => !isLinked(issue, blocker));
    return missing
      .slice(0, Math.max(0, MAX_LINKS - issue.blockedBy.length))
      .map((blocker) => ({ kind: "link", issue, blocker }) as const);
  });
  if (links.length === 0) return [];

  const blockers = new Map(
    [...mirror.issues.values()].map((issue) => [issue.id, issue.blockedBy.map(({ id }) => id)]),
  );
  for (const { issue, blocker } of links) blockers.get(issue.id)?.push(blocker.id);
  const cycles = depthFirst(blockers.keys(), (id) => blockers.get(id) ?? []);
  const circular = new Set(
    cycles.flatMap((cycle) => cycle.slice(1).map((id, index) => `${cycle[index]} ${id}`)),
  );
  return links.filter(({ issue, blocker }) => !circular.has(`${issue.id} ${blocker.id}`));
}

/** Puts issues under their parents, as far as there is room. One that a person put under an issue of their own stays there. */
export function diffParents(mirror: Mirror): Change[] {
  if (!mirror.features.subIssues || mirror.partial) return [];
  const hierarchy = new Hierarchy(mirror.issues.values());
  // Steps move first, which is what makes room for groups.
  const nodes = mirror.nodes.toSorted((a, b) => Number(b.kind === "step") - Number(a.kind === "step"));
  return nodes.flatMap(({ issue, parent: above }): Change[] => {
    const parent = above?.issue;
    if (!issue || !parent || issue.parent?.id === parent.id) return [];
    if (issue.parent && !ourIssue(mirror, issue.parent)) return [];
    if (issue.parent && issue.marker.had?.includes(issue.parent.number)) return [];
    return hierarchy.tryAttach(issue.id, parent) ? [{ kind: "attach", issue, parent }] : [];
  });
}

/** The fewest moves that put each parent's sub-issues in plan order. */
export const diffOrder = ({ nodes, partial }: Mirror): Change[] => (partial ? [] : nodes.flatMap(reorder));

function reorder({ issue: parent, children }: Node): Change[] {
  if (!parent || children.length === 0) return [];
  const positions = new Map(parent.children.map(({ id }, position) => [id, position]));
  const issues = children.flatMap(({ issue }) => (issue && positions.has(issue.id) ? issue : []));
  const staying = longestRising(issues, ({ id }) => positions.get(id) ?? 0);
  return issues.flatMap((issue, index): Change[] => {
    const [previous, first] = [issues[index - 1], staying[0]];
    if (staying.includes(issue) || !first) return [];
    return [
      { kind: "reorder", issue, parent, side: previous ? "after" : "before", sibling: previous ?? first },
    ];
  });
}

function longestRising(issues: IssueRef[], positionOf: (issue: IssueRef) => number): IssueRef[] {
  const runs: IssueRef[][] = [];
  for (const issue of issues) {
    const length = runs.findLastIndex((run) => positionOf(run.at(-1) ?? issue) < positionOf(issue)) + 1;
    runs[length] = [...(runs[length - 1] ?? []), issue];
  }
  return runs.at(-1) ?? [];
}
