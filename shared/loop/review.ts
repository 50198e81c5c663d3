import type { Draft } from "../commands/draft.ts";
import { resembles } from "../plan/compare.ts";
import { formatProblem, isError } from "../plan/problem.ts";
import { type PlanView, viewPlan } from "../plan/state.ts";
import type { Workspace } from "../plan/workspace.ts";
import { type CarriedOver, carryOver } from "./carry-over.ts";

/** Finds the plan in what an agent `left`, even if it was moved, and carries its honest changes into the draft. */
export function reviewPlan(draft: Draft, before: PlanView, left: Workspace, ownId: string): CarriedOver {
  const known = new Set(draft.workspace.planFiles.map(({ name }) => name));
  const file =
    left.planFiles.find(({ name }) => name === before.name) ??
    left.archive.get(before.name)?.load() ??
    left.planFiles.find(({ name, plan }) => !known.has(name) && resembles(plan?.steps ?? [], before.steps));
  if (!file) return { own: undefined, undone: ["The plan is deleted."] };

  const undone = file.path === before.path ? [] : [`The plan is moved to ${file.path}.`];
  const fault = file.problems.find(isError);
  if (fault) undone.push(`The plan is made invalid: ${formatProblem({ ...fault, fix: "" }).trim()}`);
  if (!file.plan) return { own: undefined, undone };
  const carried = carryOver(draft, before, viewPlan(file, file.plan), ownId);
  return { own: carried.own, undone: [...undone, ...carried.undone] };
}
