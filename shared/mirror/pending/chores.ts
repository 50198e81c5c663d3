import type { Mirror } from "../diff/mirror.ts";
import { appliedTo, branchOf, type CommandBranch, isBranchOf, type Pending } from "./pending.ts";

/** What it takes to make a branch and its pull request match the replayed commands. */
export type Chore = { kind: "write" | "open-pull"; plan: string } | { kind: "delete"; branch: CommandBranch };

/** Writes come before deletions, so that commands which move to a renamed plan's branch are never on neither. */
export function choresOf(pending: Pending, { roots }: Mirror): Chore[] {
  const plans = [...new Set(pending.applied.map(({ plan }) => plan))].filter(
    (plan) => !pending.frozen.has(plan),
  );
  const writes = plans.flatMap((plan): Chore[] => {
    const branch = branchOf(pending, plan);
    if (branch?.holds?.keys.length !== appliedTo(pending, plan).length) return [{ kind: "write", plan }];
    // The tracking issue records 0 once a pull request has been refused, so that it is not asked for in every run.
    const tracking = roots.find((root) => root.plan.name === plan)?.issue;
    return branch.pull || branch.refusal || !tracking || tracking.marker.pull === 0
      ? []
      : [{ kind: "open-pull", plan }];
  });
  const needed = new Set(plans.map((plan) => branchOf(pending, plan)));
  const spare = pending.branches.filter(
    (branch) =>
      !needed.has(branch) &&
      !branch.isForeign &&
      ![...pending.frozen.keys()].some((plan) => isBranchOf(branch, plan)),
  );
  return [...writes, ...spare.map((branch) => ({ kind: "delete", branch }) as const)];
}

export const needsUpkeep = (pending: Pending, mirror: Mirror): boolean =>
  pending.withdrawn.length > 0 ||
  !!pending.scraps?.length ||
  (!pending.stuck && choresOf(pending, mirror).length > 0);
