import { waitingCycles } from "./cycles.ts";
import type { Step } from "./model.ts";
import { nestingFault } from "./nesting.ts";
import { leavesRepository, pathOf } from "./outputs.ts";
import { isBroken } from "./outside.ts";
import { error, isError, nearest, type Place, type Problem, warning } from "./problem.ts";
import { foreignId, idFrom, type Link, type PlanView, type StepView } from "./state.ts";

/** Looking for a near id costs a pass over the plan, so only the first few mistakes get one. */
const MAX_SUGGESTIONS = 50;
const MAX_PROBLEMS = 1000;

export const placeOf = (step: StepView, field: keyof Step): Place => ({
  file: step.plan.path,
  line: step.plan.file.lineOf(step.stored, field),
});

/** `unreadable` tells whether a name is that of a plan whose file could not be read. */
export function validateSteps(plan: PlanView, unreadable: (name: string) => boolean): Problem[] {
  const problems: Problem[] = [];
  for (const problem of stepProblems(plan, unreadable)) {
    if (problems.length < MAX_PROBLEMS || isError(problem)) problems.push(problem);
    if (problems.length > MAX_PROBLEMS) break;
  }
  return problems;
}

function* stepProblems(plan: PlanView, unreadable: (name: string) => boolean): Generator<Problem> {
  let unknown = 0;
  for (const step of plan.steps) {
    const first = plan.byId.get(step.id);
    if (first && first !== step && step.id) {
      const cause = `The id "${step.id}" is also used on line ${placeOf(first, "id").line}.`;
      yield error(placeOf(step, "id"), cause, "Give one of the two steps another id.");
    }
    const fault = step.parent && !step.parentStep && nestingFault(step, plan.byId);
    if (fault) {
      const cause = `"${step.id}" cannot have the parent "${step.parent}": ${fault}.`;
      yield error(placeOf(step, "parent"), cause, "Give the id of another step of this plan, or remove it.");
    }
    for (const link of step.links) {
      if (link.step === step)
        yield error(placeOf(step, "deps"), `"${step.id}" depends on itself.`, "Remove it from deps.");
      else if (isBroken(link)) yield dangling(step, link, unreadable, unknown++ < MAX_SUGGESTIONS);
    }
    for (const output of step.outputs.map(pathOf).filter(leavesRepository)) {
      const cause = `The output "${output}" is absolute, or outside the repository.`;
      yield error(placeOf(step, "outputs"), cause, "Write it as a path from the repository's root.");
    }
  }
}

function dangling(
  step: StepView,
  { id }: Link,
  unreadable: (name: string) => boolean,
  suggest: boolean,
): Problem {
  const place = placeOf(step, "deps");
  const subject = `"${step.id}" depends on "${id}"`;
  if (/^https?:\/\/|#\d/.test(id))
    return error(place, `${subject}, which is no step.`, 'Name an issue as "#88" or "owner/name#77".');
  const other = foreignId(id)?.plan;
  if (other && unreadable(other)) {
    return warning(place, `${subject}, whose plan cannot be read.`, `It waits until "${other}" is mended.`);
  }
  const others = suggest ? [...step.plan.byId.keys()].filter((each) => each !== step.id) : [];
  return error(
    place,
    `${subject}, which is not in ${other ? "any" : "this"} plan.`,
    danglingFix(step, id, others),
  );
}

function danglingFix({ deps }: StepView, id: string, others: string[]): string {
  // No quotes or full stop may touch the list, since people paste it.
  if (id.includes(",") && others.some((each) => id.startsWith(`${each},`)))
    return deps.length === 1 ? `Write deps: [${id}] to make it a list.` : "Make each id an item of its own.";
  const meant = nearest(id, others);
  return meant ? `Change it to "${meant}".` : "Add that step, or remove it from deps.";
}

/** One problem for each plan that a cycle passes through. */
export function findCycles(plans: PlanView[]): Problem[] {
  const steps = plans.flatMap((plan) => plan.steps);
  return waitingCycles(steps).flatMap((cycle) =>
    [...new Map(cycle.map((step) => [step.plan, step])).values()].map((member) => {
      const ids = cycle.map((step) => idFrom(member.plan, step));
      const path = ids.length > 40 ? [...ids.slice(0, 20), "…", ...ids.slice(-20)] : ids;
      const cause = `These steps wait on each other: ${path.join(" → ")}.`;
      const isImplied = cycle.some((step) => step.parentStep || step.after.length > 0);
      const why = isImplied ? " Parents wait on their children, and ordered steps on earlier ones." : "";
      return error(placeOf(member, "deps"), cause + why, "Remove one of those dependencies.");
    }),
  );
}
