import { invalidLines } from "../../shared/commands/choose-plan.ts";
import type { Report } from "../../shared/commands/command.ts";
import { buildTree, descendants, type Node } from "../../shared/mirror/diff/tree.ts";
import { closureOf, wantedLabels } from "../../shared/mirror/diff/wanted.ts";
import { gates } from "../../shared/plan/model.ts";
import type { Workspace } from "../../shared/plan/workspace.ts";
import { count, type Line } from "../../shared/render/text.ts";

/** The issues that the local plans would get. `why` says why GitHub's own are not shown. */
export function preview(workspace: Workspace, why: string, ignored: Line[] = []): Report {
  const depth = (node: Node): number => (node.parent ? 1 + depth(node.parent) : 0);
  const issues = workspace.plans
    .filter(({ steps }) => steps.length > 0)
    .flatMap((plan) => descendants(buildTree(plan, () => undefined)))
    .map((node) => {
      const { step } = node;
      const labels = wantedLabels(workspace, node).map(({ name }) => name);
      return {
        title: node.title,
        depth: depth(node),
        closed: step ? closureOf(step) !== undefined : node.plan.complete,
        labels,
        blockedBy: step?.deps.filter(gates).map(({ id }) => id) ?? [],
      };
    });
  return {
    lines: () => [
      [`${why}, so this previews the local plans: ${count(issues.length, "issue")}.`],
      ...issues.map(({ title, depth, closed, labels }) => [
        `${"  ".repeat(depth)}${title} (${closed ? "closed" : "open"}; ${labels.join(", ")})`,
      ]),
      ...workspace.invalid.flatMap(invalidLines),
      ...ignored,
    ],
    data: () => ({ issues, problems: workspace.problems }),
    ...(workspace.invalid.length > 0 && { exitCode: 1 }),
  };
}
