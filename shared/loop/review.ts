import type { Draft } from "../commands/draft.ts";
import { resembles } from "../plan/compare.ts";
import { formatProblem, isError } from "../plan/problem.ts";
import { type PlanView, viewPlan } from "../plan/state.ts";
import type { Workspace } from "../plan/workspace.ts";
import { type CarriedOver, carryOver } from "./carry-over.ts";

interface Review extends CarriedOver {
  /** Comments, unknown keys and the like. */
  untaken: string[];
}

/** Finds the plan in what an agent `left`, even if it was moved, and carries its honest changes into the draft. */
export function reviewPlan(draft: Draft, before: PlanView, left: Workspace, ownId: string): Review {
  const known = new Set(draft.workspace.planFiles.map(({ name }) => name));
  const file =
    left.planFiles.find(({ name }) => name === before.name) ??
    left.archive.get(before.name)?.load() ??
    left.planFiles.find(({ name, plan }) => !known.has(name) && resembles(plan?.steps ?? [], before.steps));
  if (!file) return { own: undefined, undone: ["The plan is deleted."], untaken: [] };

  const undone = file.path === before.path ? [] : [`The plan is moved to ${file.path}.`];
  const fault = file.problems.find(isError);
  if (fault) undone.push(`The plan is made invalid: ${formatProblem({ ...fault, fix: "" }).trim()}`);
  if (!file.plan) return { own: undefined, undone, untaken: [] };
  const carried = carryOver(draft, before, viewPlan(file, file.plan), ownId);
  return {
    own: carried.own,
    undone: [...undone, ...carried.undone],
    untaken: untaken(file.text, file.plan.steps, before, draft.plan()),
  };
}

const COMMENT = /(?<=^|\s)#.*\S/gm;
const KEY = /(?<=^[ -]*|[{,] *)[^\s#:,{}-][^\s:,{}]*:(?=\s)/gm;
/** The verdict decides what becomes of these. */
const JUDGED_KEYS =
  /^(status|summary|hold|owner|started|finished|checkpoint|done|remaining|notes|waived|evidence|level|since|changed|more|ran|rejected):/;

/** What the agent's file has that means nothing to stepsync, and so is not carried over. */
function untaken(text: string, steps: { id: string }[], before: PlanView, taken: PlanView): string[] {
  const piecesOf = (source: string): string[] => [
    ...(source.match(COMMENT) ?? []),
    ...(source.match(KEY) ?? []),
  ];
  const known = new Set([before, taken].flatMap(({ file }) => piecesOf(file.text)));
  const pieces = [...new Set(piecesOf(text))].filter(
    (piece) => !known.has(piece) && !JUDGED_KEYS.test(piece),
  );
  const numbers = steps.flatMap(({ id }) => before.byId.get(id)?.number ?? []);
  const reordered = numbers.some((number, index) => number < (numbers[index - 1] ?? 0));
  return reordered ? [...pieces, "the order of the steps"] : pieces;
}
