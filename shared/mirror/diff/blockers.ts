import { findAgain, nameOfStep } from "../../commands/given.ts";
import { gates } from "../../plan/model.ts";
import { fingerprint } from "../../plan/names.ts";
import type { Link, StepView } from "../../plan/state.ts";
import { type Mirror, stepAt } from "./mirror.ts";
import { proposedStep } from "./proposed.ts";
import { type OurIssue, ourIssue } from "./state.ts";
import type { Node, StepNode } from "./tree.ts";

/** GitHub's limit, in each direction. */
export const MAX_LINKS = 50;

/** What names an issue in its dependents' markers. Unlike a number, it is known before the issue is made. */
export const keyOf = ({ issue, plan, id }: Node): string =>
  issue?.marker.key ?? fingerprint(`${plan.name}/${id}`);

export const isLinked = (issue: OurIssue | undefined, blocker: OurIssue | undefined): boolean =>
  issue?.blockedBy.some(({ id }) => id === blocker?.id) ?? false;

/** Whether a step depends on another, once what awaits merging has been merged. */
function dependsOn(mirror: Mirror, step: StepView, blocker: StepView): boolean {
  const proposed = proposedStep(mirror, blocker);
  return proposedStep(mirror, step).links.some((link) => gates(link) && link.step === proposed);
}

/** The dependencies that become GitHub's own blocked-by links. */
export function nativeLinks({ features, byStep }: Mirror, step: StepView): Link[] {
  if (!features.dependencies) return [];
  const fits = (blocker: StepView): boolean =>
    byStep.has(blocker) && blocker.dependents.slice(0, MAX_LINKS).includes(step);
  return step.links.filter((link) => gates(link) && link.step && fits(link.step)).slice(0, MAX_LINKS);
}

/** The nodes that GitHub's links should show as blocking a step. A change that awaits merging stays as it is. */
export function blockersOf(mirror: Mirror, step: StepView): Node[] {
  const accepted = nativeLinks(mirror, step).flatMap(
    (link) => (link.step && mirror.byStep.get(link.step)) ?? [],
  );
  if (mirror.proposed === mirror.workspace) return accepted;
  const { issue } = mirror.byStep.get(step) ?? {};
  const kept = accepted.filter(
    (node) => isLinked(issue, node.issue) || dependsOn(mirror, step, node.step as StepView),
  );
  const added = proposedStep(mirror, step)
    .links.filter(gates)
    .flatMap((link) => link.step && findAgain(mirror.workspace, nameOfStep(link.step)))
    .flatMap((blocker) => (blocker && mirror.byStep.get(blocker)) ?? [])
    .filter((node) => isLinked(issue, node.issue) || issue?.marker.links?.includes(keyOf(node)));
  return [...new Set([...kept, ...added])];
}

/** An issue's blockers in invalid plans. The links to them stay as they are until those are mended. */
export const linksToInvalid = (mirror: Mirror, issue: OurIssue | undefined): OurIssue[] =>
  (issue?.blockedBy ?? [])
    .flatMap((blocker) => ourIssue(mirror, blocker) ?? [])
    .filter(({ marker }) => mirror.workspace.invalid.some(({ name }) => name === marker.plan));

/** The links to other steps that we did not make, and that no dependency accounts for. */
export const peoplesLinks = (mirror: Mirror, step: StepView, issue: OurIssue): StepNode[] =>
  issue.blockedBy
    .flatMap((blocker) => stepAt(mirror, blocker) ?? [])
    .filter((node) => !issue.marker.links?.includes(keyOf(node)) && !dependsOn(mirror, step, node.step));
