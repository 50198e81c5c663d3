import type { Closure } from "../../github/issues.ts";
import { gates } from "../../plan/model.ts";
import { fingerprint } from "../../plan/names.ts";
import { lostOutputs } from "../../plan/outputs.ts";
import { isBroken } from "../../plan/outside.ts";
import { isClosed, type StepView } from "../../plan/state.ts";
import type { Workspace } from "../../plan/workspace.ts";
import { adoptedHeading, notAdoptedWarning } from "../../render/adopted.ts";
import { adoptedKey, groupKey, stepKey } from "../../render/child-keys.ts";
import {
  ADOPTED,
  type LabelSpec,
  labelPrint,
  planLabel,
  plannedLabels,
  stepLabels,
  TRACKING,
} from "../../render/labels.ts";
import type { Marker } from "../../render/marker.ts";
import type { Blocks } from "../../render/page.ts";
import { issueTitle, stepBody } from "../../render/step-issue.ts";
import { type GroupRow, groupBody, trackingBody } from "../../render/tracking-issue.ts";
import { assigneeRecord } from "./assignees.ts";
import { blockersOf, keyOf, linksToInvalid, MAX_LINKS, nativeLinks, peoplesLinks } from "./blockers.ts";
import { agentRecords } from "./claims.ts";
import { stayingGuests } from "./guests.ts";
import { adoptionProblems } from "./match-adopted.ts";
import type { Mirror } from "./mirror.ts";
import { standingsOf } from "./outside.ts";
import { shownText } from "./proposed.ts";
import { isLive, type OurIssue, wasAsked } from "./state.ts";
import { issueNumber, MAX_SUB_ISSUES, type Node } from "./tree.ts";

/** An issue as the plan says that it should be. */
export interface Wanted {
  title: string;
  blocks: Blocks;
  labels: LabelSpec[];
  closure: Closure | undefined;
  marker: Omit<Marker, "by">;
}

export function closureOf(step: StepView): Closure | undefined {
  if (!isClosed(step)) return undefined;
  return step.status === "done" ? "completed" : "not_planned";
}

export function wantedClosure({ kind, plan, step, steps }: Node): Closure | undefined {
  if (step) return closureOf(step);
  return (kind === "plan" ? plan.complete : steps.every(isClosed)) ? "completed" : undefined;
}

/** An open step's state cannot be told while a plan that it depends on cannot be read, so its issue is left alone. */
export const isUnknown = (step: StepView, { marker }: OurIssue): boolean =>
  step.state === "blocked" && step.links.some(isBroken) && !marker.closed;

export function wantedLabels({ files, settings }: Workspace, { kind, plan, step, issue }: Node): LabelSpec[] {
  // It goes first, since with a plan's label alone the issue could pass for one that we made.
  const adopted = issue?.adoption ? [ADOPTED] : [];
  if (step)
    return [...adopted, ...stepLabels(step, lostOutputs(files, step).length > 0, settings.needsLabels)];
  return [planLabel(plan.name), ...(kind === "plan" ? [TRACKING] : [])];
}

export function wanted(mirror: Mirror, node: Node): Wanted {
  const { kind, id, plan, step, issue } = node;
  const common = { title: issueTitle(node.title), labels: wantedLabels(mirror.workspace, node) };
  const since = !issue || issue.marker.title ? issue?.marker.since : mirror.now;
  const identity = { kind, plan: plan.name, id, since };
  if (step) {
    const linked = nativeLinks(mirror, step);
    const shown = { ...step, ...shownText(mirror, step, issue) };
    const title = issueTitle(shown.name);
    return {
      ...common,
      blocks: [
        issue?.adoption && adoptedHeading(step),
        ...stepBody(mirror.site, shown, (link) => linked.includes(link)),
      ],
      title,
      closure: closureOf(step),
      marker: {
        ...identity,
        name: fingerprint(step.name),
        state: step.state,
        deps: depsRecord(step),
        key: keyOf(node),
        ...linkRecord(mirror, step, issue),
        outside: standingsOf(mirror, step),
        ...(node.children.length + leaving(mirror, node).length > 0 && {
          children: childNumbers(mirror, node),
        }),
        title: fingerprint(title),
        ...assigneeRecord(mirror, step, issue),
        labels: unlessEmpty(labelsToOwn(step, issue)),
        ...agentRecords(mirror, step, issue),
      },
    };
  }

  const groups = node.children.filter((child) => child.kind === "group").map(groupRow);
  // A closed pull request goes by the name in the marker, which the plan may have given up since.
  const names = kind === "plan" ? [plan.name, issue?.marker.plan ?? ""] : [];
  const [awaiting] = names.flatMap((name) => mirror.awaiting.get(name) ?? []);
  const pullsOf = (each: StepView): number[] =>
    isClosed(each) ? [] : (mirror.byStep.get(each)?.issue?.pulls ?? []);
  // A tracking issue is written even while a new title on it waits for its answer.
  const waiting = issue && mirror.unanswered.has(issue.number) ? issue : undefined;
  return {
    ...common,
    title: waiting?.title ?? common.title,
    blocks:
      kind === "plan"
        ? [
            notAdoptedWarning(adoptionProblems(mirror, plan.steps)),
            ...trackingBody(mirror.site, plan, { groups, pullsOf, awaiting: awaiting?.note }),
          ]
        : groupBody(mirror.site, plan, node.steps, groups),
    closure: wantedClosure(node),
    marker: {
      ...identity,
      title: waiting?.marker.title ?? fingerprint(common.title),
      guests: unlessEmpty(stayingGuests(mirror, node)),
      children: childNumbers(mirror, node),
      pull: (awaiting ?? node.issue?.marker)?.pull,
    },
  };
}

export const depsRecord = ({ deps }: StepView): string[] =>
  deps
    .filter(gates)
    .slice(0, 4 * MAX_LINKS)
    .map(({ id }) => fingerprint(id));

const unlessEmpty = <Item>(items: Item[]): Item[] | undefined => (items.length > 0 ? items : undefined);

/** Our links, and people's that stay theirs: they are older than the upgrade, or a bot's. */
function linkRecord(
  mirror: Mirror,
  step: StepView,
  issue: OurIssue | undefined,
): Pick<Marker, "links" | "blockers"> {
  // An unchanged step's blockers may not have been read.
  if (mirror.partial && !mirror.partial.changed.has(step))
    return { links: issue?.marker.links, blockers: issue?.marker.blockers };
  const theirs = (issue ? peoplesLinks(mirror, step, issue) : [])
    .flatMap((link) => (issue && wasAsked(mirror, issue, "link", link.issue.id) ? [] : link.issue.number))
    .sort((a, b) => a - b);
  const invalid = linksToInvalid(mirror, issue).map(({ marker }) => marker.key);
  const kept = issue?.marker.links?.filter((key) => invalid.includes(key)) ?? [];
  return { links: [...blockersOf(mirror, step).map(keyOf), ...kept], blockers: unlessEmpty(theirs) };
}

/** The step's `labels`, but for those that a person had put on its issue first. */
const labelsToOwn = (step: StepView, issue: OurIssue | undefined): string[] =>
  plannedLabels(step)
    .map(labelPrint)
    .filter(
      (print) => issue?.marker.labels?.includes(print) || !issue?.labels.map(labelPrint).includes(print),
    );

const groupRow = (node: Node): GroupRow => ({
  title: node.title,
  steps: node.steps,
  number: issueNumber(node),
});

/** A child's key in its parent's marker. */
export function childKey({ kind, id, issue, unread }: Node): string {
  if (unread) return unread.key;
  if (issue?.adoption) return adoptedKey(issue.number);
  return kind === "group" ? groupKey(id) : stepKey(id);
}

/** Issues that are yet to be retired or moved stay listed, or a run that stops short could lose sight of them. */
function leaving({ leftovers, issues, byNumber }: Mirror, node: Node): OurIssue[] {
  const isRetiring = (issue: OurIssue): boolean =>
    isLive(issue) && !issue.adoption && !byNumber.has(issue.number);
  if (!node.step)
    return leftovers.flatMap(({ root, issue }) => (root === node && isRetiring(issue) ? issue : []));
  // While a step lists any child, all its sub-issues are read.
  const had = node.children.length > 0 ? [] : Object.values(node.issue?.marker.children ?? {});
  return had
    .flatMap((number) => issues.get(number) ?? [])
    .filter((child) => isRetiring(child) || (!child.adoption && child.parent?.id === node.issue?.id));
}

function childNumbers(mirror: Mirror, node: Node): Record<string, number> {
  const waiting = leaving(mirror, node).slice(0, MAX_SUB_ISSUES);
  const entries = [
    ...node.children.map((child) => [childKey(child), issueNumber(child) ?? 0] as const),
    ...waiting.map(({ number }) => [`old:${number}`, number] as const),
  ];
  return Object.fromEntries(entries.filter(([, number]) => number > 0));
}
