import { matchSteps, resembles } from "../../plan/compare.ts";
import { fingerprint } from "../../plan/names.ts";
import { isOwnFormat } from "../../plan/plan-file.ts";
import { matchByText, type Task, withSameIds } from "../../plan/same-task.ts";
import type { PlanView, StepView } from "../../plan/state.ts";
import { isLive, type OurIssue } from "./state.ts";

type NamedIssue = Task & { issue: OurIssue };

/** A step as a marker tells of it: the name is a fingerprint. */
const namedIssue = (issue: OurIssue): NamedIssue => ({
  id: issue.marker.id,
  name: issue.marker.name ?? "",
  issue,
});

const namedStep = (step: StepView): Task & { step: StepView } => ({
  id: step.id,
  name: fingerprint(step.name),
  step,
});

/** Issues with their names in full. The title stands in for a name that no step has any more. */
function spelledOut(steps: StepView[], issues: OurIssue[]): NamedIssue[] {
  const names = new Map(steps.map(({ name }) => [fingerprint(name), name]));
  return issues
    .map(namedIssue)
    .map((named) => ({ ...named, name: names.get(named.name) ?? named.issue.title }));
}

function matchMarkers(steps: StepView[], issues: OurIssue[], strictly: boolean): [StepView, OurIssue][] {
  const keyed = <Item extends Task>(item: Item): Item =>
    strictly ? { ...item, id: `${item.name} ${item.id}`, name: `${item.name} ${item.id}` } : item;
  const pairs = matchSteps(steps.map(namedStep).map(keyed), issues.map(namedIssue).map(keyed));
  return [...pairs].map(([{ step }, { issue }]) => [step, issue]);
}

/** `candidates` come oldest first, and the first match wins. */
export function matchStepIssues({ steps, file }: PlanView, candidates: OurIssue[]): Map<StepView, OurIssue> {
  const pairs = new Map((isOwnFormat(file) ? matchOwn : matchForeign)(steps, candidates.filter(isLive)));
  // An id that comes back under another name is another step.
  const retired = candidates.filter((issue) => !isLive(issue));
  const unmatched = steps.filter((step) => !pairs.has(step));
  return new Map([...pairs, ...matchMarkers(unmatched, retired, true)]);
}

/** Ids are meant to last, so the plan is taken for a new one only if all of several names have changed. */
function matchOwn(steps: StepView[], live: OurIssue[]): [StepView, OurIssue][] {
  const known = live.flatMap(({ marker }) => marker.name ?? []);
  const names = new Set(steps.map(({ name }) => fingerprint(name)));
  // A step that was renamed on its issue has that title for its name, and may have a new id too.
  const titles = live.map(({ title }) => fingerprint(title));
  const isNew = known.length >= 3 && ![...known, ...titles].some((name) => names.has(name));
  const pairs = new Map(matchMarkers(steps, live, isNew));
  const taken = new Set(pairs.values());
  for (const issue of live.filter(
    (each) => !taken.has(each) && each.marker.name !== fingerprint(each.title),
  )) {
    const step = steps.find((each) => each.name === issue.title && !pairs.has(each));
    if (step) pairs.set(step, issue);
  }
  return [...pairs];
}

/** Other tools number each new plan from the start, so an id counts only while most of the text is the same. */
function matchForeign(steps: StepView[], live: OurIssue[]): [StepView, OurIssue][] {
  const issues = spelledOut(steps, live);
  const pairs = matchByText(steps, issues);
  const known = live.filter(({ marker }) => marker.name).length;
  if (known > 1 && pairs.size * 2 <= Math.min(known, steps.length)) return matchMarkers(steps, live, true);
  return [...withSameIds(pairs, steps, issues)].map(([step, { issue }]) => [step, issue]);
}

/** Whether most of the issues are those of these steps, as after the plan's renaming. */
export const mostlyMirror = ({ file }: PlanView, steps: StepView[], issues: OurIssue[]): boolean =>
  isOwnFormat(file)
    ? resembles(steps.map(namedStep), issues.map(namedIssue))
    : matchByText(steps, spelledOut(steps, issues)).size * 2 > issues.length;
