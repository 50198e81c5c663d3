import type { Target } from "../../commands/draft.ts";
import type { Mirror } from "../diff/mirror.ts";

/** By number: the plan or step that each of our issues is about. */
export function targetsOf({ nodes, issues }: Mirror): Map<number, Target> {
  const targets = new Map<number, Target>(
    [...issues].map(([number, { marker }]) => [
      number,
      { plan: marker.plan, ...(marker.kind === "step" && !marker.retired && { step: marker.id }) },
    ]),
  );
  for (const { issue, kind, id, plan } of nodes)
    if (issue) targets.set(issue.number, { plan: plan.name, step: kind === "step" ? id : undefined });
  return targets;
}

/** The steps whose issues an open pull request closes. */
export const closedBy = ({ nodes }: Mirror, pull: number): Target[] =>
  nodes.flatMap(({ issue, kind, id, plan }) =>
    kind === "step" && issue?.pulls.includes(pull) ? { plan: plan.name, step: id } : [],
  );
