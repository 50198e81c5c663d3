import type { PlanView, StepView } from "../../plan/state.ts";
import { adoptedKey, groupKey, stepKey } from "../../render/child-keys.ts";
import type { Marker } from "../../render/marker.ts";
import { isLive, type OurIssue, type State } from "./state.ts";
import { buildTree, type Node } from "./tree.ts";

export const trackingOf = (issues: State["issues"], { name }: PlanView): OurIssue | undefined =>
  [...issues.values()].find(
    (issue) => issue.marker.kind === "plan" && issue.marker.plan === name && isLive(issue),
  );

const keysOf = (step: StepView): string[] => [adoptedKey(step.issue), stepKey(step.id)];

/**
 * The plans' trees when only some issues have been read. No step has come, gone or moved since the
 * parents' markers were written, so those tell each issue's number.
 */
export function matchListed({ workspace, issues }: State, parents: ReadonlyMap<number, Marker>): Node[] {
  function place(parent: Node, listed: Marker["children"] = {}): void {
    for (const node of parent.children) {
      const key = node.step ? keysOf(node.step).find((each) => listed[each]) : groupKey(node.id);
      const number = key && listed[key];
      if (!number) continue;
      node.issue = issues.get(number);
      if (!node.issue) node.unread = { key, number };
      place(node, (node.issue?.marker ?? parents.get(number))?.children);
    }
  }
  return workspace.plans.flatMap((plan) => {
    const issue = trackingOf(issues, plan);
    if (!issue) return [];
    const groups = new Map(
      [...parents.values()]
        .filter((marker) => marker.kind === "group" && marker.plan === plan.name)
        .flatMap(({ id, children = {} }) => Object.keys(children).map((key) => [key, id])),
    );
    const root = buildTree(plan, (step) => keysOf(step).flatMap((key) => groups.get(key) ?? [])[0]);
    root.issue = issue;
    place(root, issue.marker.children);
    return root;
  });
}
