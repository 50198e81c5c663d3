import type { IssueRef } from "../../github/issues.ts";
import { failedTries } from "../../plan/claims.ts";
import { fingerprint } from "../../plan/names.ts";
import { failedTryComment } from "../../render/agents.ts";
import { markComment } from "../../render/marker.ts";
import { REOPENED_NOTE } from "../../render/notices.ts";
import { checkpointComment, freedComment } from "../../render/step-issue.ts";
import { ownerOf } from "./assignees.ts";
import type { Mirror } from "./mirror.ts";
import type { OurIssue } from "./state.ts";
import type { Node } from "./tree.ts";

/** A comment that an issue gets once, when something happens to its step or plan. */
export interface Note {
  issue: OurIssue;
  topic: "freed" | "checkpoint" | "try" | "reopened";
  /** The topic and a version. It goes in the comment's marker. */
  key: string;
  content: string;
}

/** A comment whose marker says what it answers or announces, so that no run posts it again. */
export const ourComment = ({ viewer }: { viewer: string }, issue: IssueRef, key: string, text: string) =>
  ({ kind: "comment", issue, body: markComment({ key, by: viewer }, text) }) as const;

export const noteId = ({ issue, key }: Note): string => `${issue.number} ${key}`;

export const checkpointVersion = ({ step }: Node): string | undefined =>
  step?.checkpoint && fingerprint(JSON.stringify(step.checkpoint));

/** The notes that an issue's marker does not record yet. */
export function dueNotes(mirror: Mirror, node: Node): Note[] {
  const [{ site }, { issue, step }] = [mirror, node];
  if (!issue || issue.locked) return [];
  const { marker } = issue;
  const notes: Note[] = [];
  const add = (topic: Note["topic"], content: string, version: string | number = marker.notes ?? 0): void => {
    notes.push({ issue, topic, key: `${topic}-${version}`, content });
  };
  if (step?.state === "ready" && marker.state === "blocked")
    add("freed", freedComment(site, step, ownerOf(mirror, step, issue)?.login));
  if (step?.checkpoint && checkpointVersion(node) !== marker.checkpoint)
    add("checkpoint", checkpointComment(site, step, step.checkpoint), checkpointVersion(node));
  const tries = step ? failedTries(step).length : 0;
  if (step && tries > (marker.tries ?? 0)) add("try", failedTryComment(site, step), tries);
  if (node.kind === "plan" && issue.closure && !marker.closed && !node.plan.complete)
    add("reopened", REOPENED_NOTE);
  return notes;
}
