import type { Issue } from "../../github/issues.ts";
import type { Label } from "../../github/labels.ts";
import { fingerprint } from "../../plan/names.ts";
import {
  AWAITED,
  type LabelSpec,
  labelKey,
  labelPrint,
  NEEDS,
  PLAN,
  planLabel,
  SIGNATURE,
  STATE_LABELS,
  TRACKING,
} from "../../render/labels.ts";
import type { Marker } from "../../render/marker.ts";
import type { Mirror } from "./mirror.ts";
import type { Change, OurIssue } from "./state.ts";
import { wantedLabels } from "./wanted.ts";

export const hasLabel = ({ labels }: Pick<Issue, "labels">, wanted: LabelSpec): boolean =>
  labels.some((label) => labelKey(label) === labelKey(wanted));

const distinct = <Named extends { name: string }>(labels: Named[]): Map<string, Named> =>
  new Map(labels.map((label) => [labelKey(label), label]));

/** Every label that some issue should have, by `labelKey`. */
export const allWantedLabels = ({ nodes, notices, workspace, awaited }: Mirror): Map<string, LabelSpec> =>
  distinct([
    ...nodes.flatMap((node) => wantedLabels(workspace, node)),
    ...[...awaited.values()].flatMap(({ isWanted }) => (isWanted ? AWAITED : [])),
    ...notices.flatMap(({ plan, issue }) => (issue ? [] : [planLabel(plan), TRACKING])),
  ]);

/** The labels that the changes apply, and that are not there yet. */
export function labelsToCreate({ labels }: Mirror, changes: Change[]): Change[] {
  const applied = changes.flatMap((change) =>
    change.kind === "create" || change.kind === "label" ? change.labels : [],
  );
  return [...distinct(applied)].flatMap(([key, spec]) =>
    labels.has(key) ? [] : { kind: "create-label", ...spec },
  );
}

/** A step's own label goes on only once the marker says that it is ours. `claiming` are those that it is about to. */
export function diffLabels(
  { labelsSingly }: Mirror,
  issue: OurIssue,
  wanted: LabelSpec[],
  claiming: string[] = [],
): Change[] {
  const keep = distinct(wanted);
  const remove = issue.labels.filter(
    (label) => !keep.has(labelKey(label)) && isOurLabel(label, issue.marker),
  );
  const unclaimed = claiming.filter((print) => !issue.marker.labels?.includes(print));
  const add = [...keep.values()].filter(
    (spec) => !hasLabel(issue, spec) && !unclaimed.includes(labelPrint(spec)),
  );
  const sets = labelsSingly || add.length === 0 ? add.map((spec) => [spec]) : [add];
  return [
    ...(remove.length > 0 ? [{ kind: "unlabel", issue, labels: remove } as const] : []),
    ...sets.map((labels) => ({ kind: "label", issue, labels }) as const),
  ];
}

/** People have labels such as `needs:triage` and `plan:pro` too. */
function isOurLabel(label: Label, marker: Marker): boolean {
  const { name, description } = label;
  if ([...STATE_LABELS, planLabel(marker.plan)].some((spec) => labelKey(spec) === labelKey(label)))
    return true;
  if (marker.labels?.includes(labelPrint(label))) return true;
  if (description?.endsWith(SIGNATURE)) return name.startsWith(NEEDS) || name.startsWith(PLAN);
  return name.startsWith(NEEDS) && (marker.deps?.includes(fingerprint(name.slice(NEEDS.length))) ?? false);
}

/** Our `needs:` labels that no step wants any more, each with the number of issues that will lose it. */
export function unwantedLabels(mirror: Mirror): { label: Label; carriers: number }[] {
  const wanted = allWantedLabels(mirror);
  const carried = [...mirror.nodes, ...mirror.leftovers]
    .flatMap(({ issue }) => issue?.labels ?? [])
    .filter(({ name, description }) => name.startsWith(NEEDS) && description?.endsWith(SIGNATURE))
    .filter((label) => !wanted.has(labelKey(label)));
  return [...distinct(carried).values()].map((label) => ({
    label,
    carriers: carried.filter(({ id }) => id === label.id).length,
  }));
}

/** Deleting a label takes it off all its issues in one write. */
export const deleteSpentLabels = ({ labels, spentLabels }: Mirror): Change[] =>
  [...labels.values()].flatMap((label) => (spentLabels.has(label.id) ? { kind: "delete-label", label } : []));
