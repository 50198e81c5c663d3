import type { Closure, IssueRef } from "../../github/issues.ts";
import { fingerprint } from "../../plan/names.ts";
import { planLabel } from "../../render/labels.ts";
import { paragraphs } from "../../render/markdown.ts";
import { type Body, formatBody, MAX_BODY, type Marker, parseBody } from "../../render/marker.ts";
import { retiredNote, withNotice } from "../../render/notices.ts";
import { type Blocks, fileLink, fitBlocks } from "../../render/page.ts";
import { adoptionRecord, diffAdopted, letGo } from "./adopted.ts";
import { diffAssignees } from "./assignees.ts";
import { diffLabels, hasLabel } from "./labels.ts";
import type { Leftover, Notice } from "./match-plans.ts";
import type { Mirror } from "./mirror.ts";
import { checkpointVersion, dueNotes, noteId, ourComment } from "./notes.ts";
import { type Change, type OurIssue, ourIssue, wasAsked } from "./state.ts";
import type { Node } from "./tree.ts";
import { fingerprintsOf, sameText, withTypedTextKept } from "./typed-text.ts";
import { isUnknown, wanted } from "./wanted.ts";

/** Kept free for the marker's counts and fingerprints, so that they never change how much of a body fits. */
const MARKER_SLACK = 6000;
const NO_BODY: Body = { before: "", marker: undefined, content: "", after: "" };

function bodyWith(mirror: Mirror, parts: Body, marker: Marker, blocks: Blocks, path: string): string {
  const { spent, strangers, sum, paragraphs, text, look, ...lasting } = marker;
  const frame = formatBody({ ...parts, marker: lasting, content: "" });
  const content = fitBlocks(blocks, MAX_BODY - MARKER_SLACK - frame.length, fileLink(mirror.site, path));
  return formatBody({ ...parts, marker: { ...marker, ...fingerprintsOf(content) }, content });
}

export function newBody(mirror: Mirror, node: Node): { title: string; body: string } {
  const { title, blocks, marker } = wanted(mirror, node);
  return { title, body: bodyWith(mirror, NO_BODY, { ...marker, by: mirror.viewer }, blocks, node.plan.path) };
}

const noticeBody = (mirror: Mirror, { problems }: Notice, parts: Body, marker: Marker): string =>
  bodyWith(mirror, parts, marker, withNotice(parts.content, problems), problems[0]?.file ?? "");

export const newNotice = (mirror: Mirror, notice: Notice): string =>
  noticeBody(mirror, notice, NO_BODY, { kind: "plan", plan: notice.plan, id: "", by: mirror.viewer });

export function diffNotice(mirror: Mirror, notice: Notice): Change[] {
  const { issue } = notice;
  // What people do to the plan's issues meanwhile is not seen to, so nothing can be vouched for.
  const body =
    issue &&
    noticeBody(mirror, notice, withTypedTextKept(issue.parts), { ...issue.marker, cursor: undefined });
  return body && !sameText(body, issue.body) ? [{ kind: "update", issue, body }] : [];
}

/**
 * The body comes last. Its marker records that the labels and notes were seen to, so a run that is
 * cut short repeats nothing and skips nothing. `recording` adds fields to that marker.
 */
export function diffIssue(mirror: Mirror, node: Node, recording: Partial<Marker> = {}): Change[] {
  const { issue, step } = node;
  if (!issue || (step && isUnknown(step, issue))) return [];
  const { title, blocks, labels, closure, marker: fields } = wanted(mirror, node);
  const notes = dueNotes(mirror, node);
  const marker: Marker = {
    ...fields,
    by: issue.marker.by,
    checkpoint: checkpointVersion(node),
    notes: (issue.marker.notes ?? 0) + Math.min(notes.length, 1) || undefined,
    spent: issue.marker.spent,
    apps: issue.marker.apps,
    strangers: issue.marker.strangers,
    ...adoptionRecord(mirror, issue, closure),
    look: issue.marker.look,
    ...recording,
  };
  // A locked issue can hold no reply to quote refused notes in.
  const notesAreSafe = wasAsked(mirror, issue, "notes") && !issue.locked;
  const parts = withTypedTextKept(issue.parts, paragraphs(...blocks), notesAreSafe);
  const body = (closed: boolean): string =>
    bodyWith(mirror, parts, { ...marker, closed: closed || undefined }, blocks, node.plan.path);
  const comments = notes
    .filter((note) => !mirror.postedNotes.has(noteId(note)))
    .map(({ key, content }) => ourComment(mirror, issue, key, content));
  return [
    ...diffLabels(mirror, issue, labels, marker.labels),
    ...(step ? diffAssignees(mirror, step, issue) : []),
    ...comments,
    ...(issue.adoption ? diffAdopted(issue, body, closure) : diffState(mirror, issue, title, body, closure)),
  ];
}

/** A new body records which version it replaces. That alone is never worth a write. */
export function withLook({ issues, viewer }: Mirror, change: Change): Change {
  if (change.kind !== "update" || !change.body) return change;
  const [seen] = issues.get(change.issue.number)?.versions ?? [];
  const parts = parseBody(change.body);
  const look = { by: viewer, saw: seen && fingerprint(seen.id) };
  return { ...change, body: formatBody({ ...parts, marker: parts.marker && { ...parts.marker, look } }) };
}

/** State and marker change in one write, so that a crash cannot make our own closing look like a person's. */
function diffState(
  mirror: Mirror,
  issue: OurIssue,
  title: string,
  body: (closed: boolean) => string,
  closure: Closure | undefined,
  original?: IssueRef,
): Change[] {
  const update: Change & { kind: "update" } = { kind: "update", issue };
  const text = body(closure !== undefined);
  if (title !== issue.title) update.title = title;
  if (!sameText(text, issue.body)) update.body = text;
  if (closure === issue.closure)
    return update.title === undefined && update.body === undefined ? [] : [update];
  if (!closure) return [{ ...update, state: "open" }];

  // GitHub ignores a new reason for an issue that is closed already.
  const reopen: Change[] = issue.closure ? [{ kind: "update", issue, body: body(false), state: "open" }] : [];
  if (mirror.features.stateInput) return [...reopen, { ...update, body: text, state: closure, original }];
  return [...reopen, { kind: "close", issue, closure }, { ...update, body: text }];
}

/** Closes an issue that mirrors nothing any more, and says why. Work that was completed stays completed. */
export function diffLeftover(mirror: Mirror, { issue, original, root }: Leftover): Change[] {
  if (issue.adoption) return letGo(mirror, issue);
  const parent = root && ourIssue(mirror, issue.parent);
  const detach: Change[] = parent ? [{ kind: "detach", issue, parent }] : [];
  if (issue.marker.retired) return detach;
  const marker: Marker = { ...issue.marker, retired: original ? "twin" : "gone", closed: true };
  const parts = withTypedTextKept(issue.parts);
  const fateOfPlan = mirror.workspace.archive.has(marker.plan) ? "archived" : "plan";
  const blocks = [retiredNote(original?.number ?? (root ? "step" : fateOfPlan)), parts.content];
  const body = (): string => bodyWith(mirror, parts, marker, blocks, root?.plan.path ?? "");
  const kept = [planLabel(marker.plan)].filter((spec) => hasLabel(issue, spec));
  const reason = marker.kind === "step" || !root ? "not_planned" : "completed";
  const closure = issue.closure ?? (original ? "duplicate" : reason);
  return [
    ...diffLabels(mirror, issue, kept),
    ...diffState(mirror, issue, issue.title, body, closure, original),
    ...detach,
  ];
}
