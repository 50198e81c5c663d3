import { comparePlans, type PlanChange, resembles } from "./compare.ts";
import { lostOutputs, missingNote } from "./outputs.ts";
import { error, formatProblem, isError, type Problem, warning } from "./problem.ts";
import { type PlanView, viewPlan } from "./state.ts";
import { placeOf } from "./validate.ts";
import type { Workspace } from "./workspace.ts";

export interface Verdict {
  passed: boolean;
  problems: Problem[];
  changes: PlanChange[];
}

/** Checks the plans, and what a change did to them if there is a `base` to compare with. */
export function judge(head: Workspace, base: Workspace | undefined, only?: string): Verdict {
  const chosen = (plan: { name: string } | undefined): boolean => only === undefined || plan?.name === only;
  const pairs = base ? pairPlans(head, base) : head.plans.map((plan) => comparePlans(plan, plan));
  const changes = pairs.filter(({ before, after }) => chosen(after ?? before));
  const otherFiles = new Set(head.planFiles.filter((file) => !chosen(file)).map(({ path }) => path));
  const problems = [
    ...head.problems.filter(({ file }) => !otherFiles.has(file)).map(excuser(head, base)),
    ...changes.flatMap((change) => [...unmetOutputs(head, change), ...brokenLock(change)]),
  ];
  return { passed: !problems.some(isError), problems, changes };
}

export const withProblems = (verdict: Verdict, more: Problem[]): Verdict => ({
  ...verdict,
  passed: verdict.passed && !more.some(isError),
  problems: [...verdict.problems, ...more],
});

/** A change is not to blame for a plan that was invalid before it, and that it left alone. */
function excuser(head: Workspace, base: Workspace | undefined): (problem: Problem) => Problem {
  const texts = new Map(base?.planFiles.map(({ path, text }) => [path, text]));
  const changed = new Set(head.planFiles.flatMap(({ path, text }) => (texts.get(path) === text ? [] : path)));
  const known = new Set(base?.problems.filter(({ file }) => !changed.has(file)).map(formatProblem));
  return (problem) => (known.has(formatProblem(problem)) ? { ...problem, severity: "warning" } : problem);
}

function pairPlans(head: Workspace, base: Workspace): PlanChange[] {
  // A plan that was invalid but readable still says what was done, and whether it was locked.
  const earlier = base.planFiles.flatMap(
    (file) => base.plans.find((plan) => plan.file === file) ?? (file.plan ? viewPlan(file, file.plan) : []),
  );
  const gone = new Set(earlier.filter(({ name }) => !head.planFiles.some((file) => file.name === name)));
  const formerly = (plan: PlanView): PlanView | undefined => {
    const archived = base.archive.get(plan.name)?.load();
    const found =
      earlier.find(({ name }) => name === plan.name) ??
      [...gone].find(({ steps }) => resembles(plan.steps, steps)) ??
      (archived?.plan && viewPlan(archived, archived.plan));
    if (found) gone.delete(found);
    return found;
  };
  const kept = head.plans.map((plan) => comparePlans(formerly(plan), plan));
  return [...kept, ...[...gone].map((plan) => comparePlans(plan, undefined))];
}

function unmetOutputs({ files }: Workspace, { after, finished }: PlanChange): Problem[] {
  const newlyDone = new Set(finished);
  return (after?.steps ?? []).flatMap((step) => {
    const lost = lostOutputs(files, step);
    if (lost.length === 0) return [];
    const named = lost.map((output) => output + missingNote(files, output));
    const missing = `${named.join(", ")} ${lost.length === 1 ? "is" : "are"} missing`;
    return newlyDone.has(step)
      ? error(
          placeOf(step, "status"),
          `"${step.id}" is marked done, but ${missing}.`,
          "Add the missing work, or reopen the step.",
        )
      : warning(
          placeOf(step, "outputs"),
          `"${step.id}" is done, but ${missing}.`,
          "Restore it, or update the outputs.",
        );
  });
}

const brokenLock = ({ before, weakenings }: PlanChange): Problem[] =>
  before?.locked
    ? weakenings.map(({ place, what }) => error(place, what, "The plan is locked: undo this change."))
    : [];
