import type { Target } from "../../commands/draft.ts";
import { adoptingSteps } from "../../plan/issue-numbers.ts";
import type { Workspace } from "../../plan/workspace.ts";
import type { Mirror } from "../diff/mirror.ts";

/** By number: the plan or step that each of our issues is about. */
export function targetsOf({ byNumber, issues }: Mirror): Map<number, Target> {
  const targets = new Map<number, Target>(
    [...issues].map(([number, { marker }]) => [
      number,
      { plan: marker.plan, ...(marker.kind === "step" && !marker.retired && { step: marker.id }) },
    ]),
  );
  for (const [number, { step, plan }] of byNumber) targets.set(number, { plan: plan.name, step: step?.id });
  return targets;
}

/** The step that names this issue. It has no place in the mirror while its adoption awaits merging. */
export function adopterOf({ plans }: Workspace, issue: number): Target | undefined {
  const step = adoptingSteps(plans).get(issue);
  return step && { plan: step.plan.name, step: step.id };
}

/** The steps whose issues an open pull request closes. */
export const closedBy = ({ steps }: Mirror, pull: number): Target[] =>
  steps.flatMap(({ issue, id, plan }) => (issue.pulls.includes(pull) ? { plan: plan.name, step: id } : []));
