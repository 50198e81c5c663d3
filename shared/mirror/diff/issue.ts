import type { Closure, IssueRef } from "../../github/issues.ts";
import type { Label } from "../../github/labels.ts";
import type { Write } from "../../github/writes.ts";
import { fingerprint } from "../../plan/names.ts";
import { type LabelSpec, NEEDS, PLAN, planLabel, SIGNATURE, STATE_LABELS } from "../../render/labels.ts";
import { type Body, formatBody, MAX_BODY, type Marker } from "../../render/marker.ts";
import { REOPENED_NOTE, retiredNote, withNotice } from "../../render/notices.ts";
import { type Blocks, fileLink, fitBlocks } from "../../render/page.ts";
import { checkpointComment, freedComment } from "../../render/step-issue.ts";
import type { OurIssue } from "../observe/find-issues.ts";
import { hasLabel } from "../observe/trust.ts";
import type { Leftover, Notice } from "./match-plans.ts";
import type { Mirror } from "./mirror.ts";
import { type Node, stepOf } from "./tree.ts";
import { isUnknown, wanted } from "./wanted.ts";

/** A write, or one that needs a look first: labels may have to be made, and a note may have been posted. */
export type Change = Write | { kind: "add-labels"; issue: IssueRef; specs: LabelSpec[] } | Note;

/** A comment that is due unless our latest on its topic has this version. */
export interface Note {
  kind: "note";
  issue: IssueRef;
  topic: "freed" | "checkpoint" | "reopened";
  version: string | number;
  content: string;
}

/** Kept free for the count of writes, which a marker gains after its body has been fitted. */
const MARKER_SLACK = 4000;
const NO_BODY: Body = { before: "", marker: undefined, content: "", after: "" };

function bodyWith(mirror: Mirror, parts: Body, marker: Marker, blocks: Blocks, path: string): string {
  const frame = formatBody({ ...parts, marker: { ...marker, spent: undefined }, content: "" });
  const content = fitBlocks(blocks, MAX_BODY - MARKER_SLACK - frame.length, fileLink(mirror.site, path));
  return formatBody({ ...parts, marker, content });
}

/** GitHub cannot create an issue closed, so one that should be is closed by its first diff. */
export function newIssue(mirror: Mirror, node: Node): { title: string; body: string; marker: Marker } {
  const { title, blocks, marker: fields } = wanted(mirror, node);
  const marker = { ...fields, by: mirror.viewer };
  return { title, marker, body: bodyWith(mirror, NO_BODY, marker, blocks, node.plan.path) };
}

export function newNotice(mirror: Mirror, { plan, problems }: Notice): string {
  return bodyWith(
    mirror,
    NO_BODY,
    { kind: "plan", plan, id: "", by: mirror.viewer },
    withNotice("", problems),
    problems[0]?.file ?? "",
  );
}

/** The body comes last: its marker records that the rest was done, so a run cut short repeats nothing and skips nothing. */
export function diffIssue(mirror: Mirror, node: Node, issue: OurIssue, spent = issue.marker.spent): Change[] {
  const step = stepOf(node);
  if (step && isUnknown(step, issue)) return [];
  const { title, blocks, labels, closure, marker: fields } = wanted(mirror, node);
  const checkpoint = step?.checkpoint && fingerprint(JSON.stringify(step.checkpoint));
  const notes = issue.locked ? [] : dueNotes(mirror, node, issue, checkpoint);
  const count = (issue.marker.notes ?? 0) + (notes.length > 0 ? 1 : 0);
  const marker: Marker = { ...fields, by: issue.marker.by, checkpoint, notes: count || undefined, spent };
  const body = (closed: boolean): string =>
    bodyWith(mirror, issue.parts, { ...marker, closed: closed || undefined }, blocks, node.plan.path);
  return [...diffLabels(issue, labels), ...notes, ...diffState(mirror, issue, title, body, closure)];
}

/** An edit in a browser turns every line end into CRLF. */
const sameText = (a: string, b: string): boolean =>
  a === b || a.replaceAll("\r", "") === b.replaceAll("\r", "");

function dueNotes({ site }: Mirror, node: Node, issue: OurIssue, checkpoint: string | undefined): Change[] {
  const { marker } = issue;
  const note = (
    topic: Note["topic"],
    content: string,
    version: Note["version"] = marker.notes ?? 0,
  ): Note => ({
    kind: "note",
    issue,
    topic,
    version,
    content,
  });
  const step = stepOf(node);
  const notes: Change[] = [];
  if (step?.state === "ready" && marker.state === "blocked")
    notes.push(note("freed", freedComment(site, step)));
  if (step?.checkpoint && checkpoint !== marker.checkpoint)
    notes.push(note("checkpoint", checkpointComment(site, step, step.checkpoint), checkpoint));
  if (node.kind === "plan" && issue.closure && !marker.closed && !node.plan.complete)
    notes.push(note("reopened", REOPENED_NOTE));
  return notes;
}

function diffLabels(issue: OurIssue, specs: LabelSpec[]): Change[] {
  const keep = new Set(specs.map(({ name }) => name.toLowerCase()));
  const remove = issue.labels.filter(
    (label) => !keep.has(label.name.toLowerCase()) && isOurLabel(label, issue.marker),
  );
  const add = specs.filter(({ name }) => !hasLabel(issue, name));
  return [
    ...(remove.length > 0 ? [{ kind: "unlabel", issue, labels: remove } as const] : []),
    ...(add.length > 0 ? [{ kind: "add-labels", issue, specs: add } as const] : []),
  ];
}

/** People have labels such as `needs:triage` and `plan:pro` too. */
function isOurLabel({ name, description }: Label, marker: Marker): boolean {
  const known = [...STATE_LABELS, planLabel(marker.plan)];
  if (known.some((spec) => spec.name.toLowerCase() === name.toLowerCase())) return true;
  if (description?.endsWith(SIGNATURE)) return name.startsWith(NEEDS) || name.startsWith(PLAN);
  return name.startsWith(NEEDS) && (marker.deps?.includes(fingerprint(name.slice(NEEDS.length))) ?? false);
}

/** State and marker change in one write, so that a crash cannot make our own closing look like a person's. */
function diffState(
  mirror: Mirror,
  issue: OurIssue,
  title: string,
  body: (closed: boolean) => string,
  closure: Closure | undefined,
  original?: IssueRef,
): Write[] {
  const update: Write & { kind: "update" } = { kind: "update", issue };
  const text = body(closure !== undefined);
  if (title !== issue.title) update.title = title;
  if (!sameText(text, issue.body)) update.body = text;
  if (closure === issue.closure)
    return update.title === undefined && update.body === undefined ? [] : [update];
  if (!closure) return [{ ...update, state: "open" }];

  // GitHub ignores a new reason for an issue that is closed already.
  const reopen: Write[] = issue.closure ? [{ kind: "update", issue, body: body(false), state: "open" }] : [];
  if (mirror.features.stateInput) return [...reopen, { ...update, body: text, state: closure, original }];
  return [...reopen, { kind: "close", issue, closure }, { ...update, body: text }];
}

/** Closes it and says why. Work that was completed stays completed. */
export function diffLeftover(mirror: Mirror, { issue, original, root }: Leftover): Change[] {
  const attached = root && issue.parent && mirror.issues.get(issue.parent.number)?.id === issue.parent.id;
  const detach: Change[] = attached && issue.parent ? [{ kind: "detach", issue, parent: issue.parent }] : [];
  if (issue.marker.retired) return detach;
  const { kind, plan } = issue.marker;
  const marker: Marker = { ...issue.marker, retired: original ? "twin" : "gone", closed: true };
  const why = original
    ? original.number
    : root
      ? "step"
      : mirror.site.workspace.archive.has(plan)
        ? "archived"
        : "plan";
  const body = (): string =>
    bodyWith(mirror, issue.parts, marker, [retiredNote(why), issue.parts.content], root?.plan.path ?? "");
  const kept = issue.labels.filter(({ name }) => name === planLabel(plan).name).map(() => planLabel(plan));
  const closure =
    issue.closure ?? (original ? "duplicate" : kind === "step" || !root ? "not_planned" : "completed");
  return [
    ...diffLabels(issue, kept),
    ...diffState(mirror, issue, issue.title, body, closure, original),
    ...detach,
  ];
}

export function diffNotice(mirror: Mirror, { problems }: Notice, issue: OurIssue): Change[] {
  const body = bodyWith(
    mirror,
    issue.parts,
    issue.marker,
    withNotice(issue.parts.content, problems),
    problems[0]?.file ?? "",
  );
  return sameText(body, issue.body) ? [] : [{ kind: "update", issue, body }];
}
