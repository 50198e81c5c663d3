import { comparePlans, type PlanChange, resembles } from "./compare.ts";
import { type Assessment, assessAll, CAME_DONE } from "./evidence/assess.ts";
import { MISSING } from "./evidence/faults.ts";
import { levelOf } from "./evidence/level.ts";
import type { Files } from "./files.ts";
import { lostOutputs, missingNote } from "./outputs.ts";
import { error, formatProblem, isError, type Problem, warning } from "./problem.ts";
import { type PlanView, type StepView, viewPlan } from "./state.ts";
import { placeOf } from "./validate.ts";
import type { Workspace } from "./workspace.ts";

export interface Verdict {
  passed: boolean;
  problems: Problem[];
  changes: PlanChange[];
  /** The evidence for each step that the change finishes, worked out afresh. */
  reviewed: Map<StepView, Assessment>;
}

/** Checks the plans, and what a change did to them if there is a `base` to compare with. `branchStart` is
 * the commit of that base, if the change is a branch, whose own commits may have planned a step before finishing it. */
export function judge(
  head: Workspace,
  base: Workspace | undefined,
  only?: string,
  branchStart?: string,
): Verdict {
  const chosen = (plan: { name: string } | undefined): boolean => only === undefined || plan?.name === only;
  const pairs = base ? pairPlans(head, base) : head.plans.map((plan) => comparePlans(plan, plan));
  const changes = pairs.filter(({ before, after }) => chosen(after ?? before));
  const otherFiles = new Set(head.planFiles.filter((file) => !chosen(file)).map(({ path }) => path));
  const finished = changes.flatMap((change) => change.finished);
  const reviewed = assessAll(head, finished, {
    branchStart,
    atOnce: branchStart === undefined,
    added: new Set(changes.flatMap(({ added }) => added)),
  });
  const problems = [
    ...head.problems.filter(({ file }) => !otherFiles.has(file)).map(excuser(head, base)),
    ...changes.flatMap((change) => [
      ...lostWork(head, change),
      ...change.finished.flatMap((step) => unearned(head, step, reviewed.get(step) as Assessment, change)),
      ...brokenLock(change),
    ]),
  ];
  return { passed: !problems.some(isError), problems, changes, reviewed };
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

function missingText(files: Files, outputs: string[]): string {
  const named = outputs.map((output) => output + missingNote(files, output));
  return `${named.join(", ")} ${outputs.length === 1 ? "is" : "are"} missing`;
}

/** A step that was done before is not judged again, but its outputs can go missing. */
function lostWork({ files }: Workspace, { after, finished }: PlanChange): Problem[] {
  const newlyDone = new Set(finished);
  return (after?.steps ?? []).flatMap((step) => {
    const lost = newlyDone.has(step) ? [] : lostOutputs(files, step);
    if (lost.length === 0) return [];
    const cause = `"${step.id}" is done, but ${missingText(files, lost)}.`;
    return warning(placeOf(step, "outputs"), cause, "Restore it, or update the outputs.");
  });
}

/** The record in the plan is believed only where it says that the step was forced, which every view then shows. */
function unearned(
  { files }: Workspace,
  step: StepView,
  found: Assessment,
  { before }: PlanChange,
): Problem[] {
  const { faults, unchanged, evidence } = found;
  const place = placeOf(step, "status");
  const missing = faults.flatMap(({ path, what }) => (what === MISSING ? path : []));
  const lacks = missing.length > 0 ? [missingText(files, missing)] : [];
  lacks.push(...faults.flatMap(({ path, what }) => (what === MISSING ? [] : `${path} ${what}`)));
  const forced = levelOf(step) === "forced";
  if (lacks.length === 0 && unchanged && (!forced || before?.locked))
    lacks.push("no output has changed since it was planned");
  if (lacks.length > 0)
    return [
      error(
        place,
        `"${step.id}" is marked done, but ${lacks.join(", and ")}.`,
        "Add the missing work, or reopen the step.",
      ),
    ];
  if (forced)
    return unchanged
      ? [
          warning(
            place,
            `"${step.id}" is forced: no output has changed since it was planned.`,
            "Make sure that this is meant.",
          ),
        ]
      : [];
  // Views would show such a record as it stands.
  if (evidence.level === "none" && levelOf(step) !== "none" && step.outputs.length + step.verify.length === 0)
    return [
      error(
        placeOf(step, "evidence"),
        `"${step.id}" has a record, but nothing to check.`,
        'Remove "evidence".',
      ),
    ];
  if (evidence.notes.length === 0 || evidence.notes.includes(CAME_DONE)) return [];
  const state = evidence.level === "none" ? "done, but unchecked" : "done";
  return [warning(place, `"${step.id}" is ${state}. ${evidence.notes.join(" ")}`, "Review its work.")];
}

const brokenLock = ({ before, weakenings }: PlanChange): Problem[] =>
  before?.locked
    ? weakenings.map(({ place, what }) => error(place, what, "The plan is locked: undo this change."))
    : [];
