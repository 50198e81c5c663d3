import { announceIssue } from "../webhooks/payloads.ts";
import { authorize } from "./access.ts";
import { checkLabels } from "./issue-rules.ts";
import { touch } from "./issues.ts";
import { checkLength, checkPresent, invalid, unprocessable } from "./refusal.ts";
import type { Caller, Issue, Label, Repo } from "./types.ts";

export interface LabelFields {
  name?: string | null;
  color?: string | null;
  description?: string | null;
  archived?: boolean;
}

export const findLabel = (repo: Repo, name: string): Label | undefined => repo.labels.get(name.toLowerCase());

export function createLabel(caller: Caller, repo: Repo, fields: LabelFields): Label {
  authorize(caller, repo, "write");
  const valid = validated(caller, repo, fields);
  const label = caller.world.add<Label>({
    kind: "Label",
    repo,
    ...valid,
    updatedAt: caller.world.clock.now(),
  });
  repo.labels.set(label.name.toLowerCase(), label);
  return label;
}

/** Over REST, applying a label that does not exist creates it. */
export const labelsNamed = (caller: Caller, repo: Repo, names: string[]): Label[] =>
  names.map((name) => findLabel(repo, name) ?? createLabel(caller, repo, { name }));

export function updateLabel(caller: Caller, label: Label, fields: LabelFields): void {
  const { repo } = label;
  authorize(caller, repo, "write");
  const valid = validated(caller, repo, fields, label);
  repo.labels.delete(label.name.toLowerCase());
  Object.assign(label, valid, { updatedAt: caller.world.clock.now() });
  if (fields.archived !== undefined)
    label.archived = fields.archived ? { at: label.updatedAt, by: caller.account } : undefined;
  repo.labels.set(label.name.toLowerCase(), label);
}

export function deleteLabel(caller: Caller, label: Label): void {
  const { repo } = label;
  authorize(caller, repo, "write");
  repo.labels.delete(label.name.toLowerCase());
  caller.world.nodes.delete(label.nodeId);
  for (const issue of repo.issues.values()) issue.labels = issue.labels.filter((other) => other !== label);
}

export function setLabels(caller: Caller, issue: Issue, labels: Label[]): void {
  authorize(caller, issue.repo, "triage");
  const [before, after] = [issue.labels, [...new Set(labels)]];
  checkLabels(issue.repo, after, before);
  issue.labels = after;
  for (const label of new Set([...before, ...after])) {
    if (before.includes(label) === after.includes(label)) continue;
    touch(caller, issue);
    announceIssue(caller, issue, before.includes(label) ? "unlabeled" : "labeled", { label });
  }
}

export const addLabels = (caller: Caller, issue: Issue, labels: Label[]): void =>
  setLabels(caller, issue, [...issue.labels, ...labels]);

export function removeLabels(caller: Caller, issue: Issue, labels: Label[]): void {
  const kept = issue.labels.filter((label) => !labels.includes(label));
  setLabels(caller, issue, kept);
}

function validated({ world }: Caller, repo: Repo, fields: LabelFields, label?: Label) {
  const name = (fields.name ?? label?.name ?? "").trim();
  const color = fields.color ?? label?.color ?? "ededed";
  const description = fields.description ?? label?.description ?? null;
  checkPresent("Label", "name", name);
  checkLength("Label", "name", name, world.limits.labelNameLength);
  checkLength("Label", "description", description ?? "", world.limits.labelDescriptionLength);
  if (!/^[0-9a-f]{6}$/i.test(color)) throw invalid("Label", "color", "Color is invalid", "invalid");
  if ((findLabel(repo, name) ?? label) !== label) {
    const errors = [{ resource: "Label", code: "already_exists", field: "name" }];
    throw unprocessable("Name has already been taken", { errors });
  }
  return { name, color, description };
}
