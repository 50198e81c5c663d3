import { matchSteps, resembles } from "../../plan/compare.ts";
import { fingerprint } from "../../plan/names.ts";
import type { PlanView, StepView } from "../../plan/state.ts";
import { isLive, type OurIssue } from "./state.ts";

/** A step as a marker tells of it: the name is a fingerprint. */
interface Named {
  id: string;
  name: string;
}

export const namedIssue = (issue: OurIssue): Named & { issue: OurIssue } => ({
  id: issue.marker.id,
  name: issue.marker.name ?? "",
  issue,
});

export const namedSteps = (plan: PlanView): (Named & { step: StepView })[] =>
  plan.steps.map((step) => ({ id: step.id, name: fingerprint(step.name), step }));

/** Matches only what has both the same id and the same name. */
function strictly<Item extends Named>(items: Item[]): Item[] {
  return items.map((item) => ({ ...item, id: `${item.name} ${item.id}`, name: `${item.name} ${item.id}` }));
}

/** `candidates` come oldest first, and the first match wins. */
export function matchStepIssues(plan: PlanView, candidates: OurIssue[]): Map<StepView, OurIssue> {
  const steps = namedSteps(plan);
  const live = candidates.filter(isLive).map(namedIssue);
  const retired = candidates.filter((issue) => !isLive(issue)).map(namedIssue);
  const kept = isReplaced(plan, steps, live)
    ? matchSteps(strictly(steps), strictly(live))
    : matchSteps(steps, live);
  const pairs = new Map([...kept].map(([{ step }, { issue }]) => [step, issue]));
  // An id that comes back under another name is another step.
  const returned = matchSteps(strictly(steps.filter(({ step }) => !pairs.has(step))), strictly(retired));
  for (const [{ step }, { issue }] of returned) pairs.set(step, issue);
  return pairs;
}

/** Other tools number each new plan from the start. In our own files ids are meant to last, so it takes more to tell. */
function isReplaced(plan: PlanView, steps: Named[], live: Named[]): boolean {
  const known = live.filter(({ name }) => name);
  if (plan.file.format !== "project")
    return known.length > 1 && !resembles(steps, known) && !resembles(known, steps);
  const names = new Set(steps.map(({ name }) => name));
  return known.length >= 3 && !known.some(({ name }) => names.has(name));
}
