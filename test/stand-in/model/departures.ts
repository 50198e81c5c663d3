import { announceIssue } from "../webhooks/payloads.ts";
import { authorize } from "./access.ts";
import { checkIssuesEnabled } from "./issue-rules.ts";
import { touch } from "./issues.ts";
import type { Caller, Issue, Repo } from "./types.ts";

export function deleteIssue(caller: Caller, issue: Issue): void {
  authorize(caller, issue.repo, "admin");
  announceIssue(caller, issue, "deleted");
  leave(caller, issue, null);
  relink(issue, undefined);
  for (const comment of issue.comments) caller.world.nodes.delete(comment.nodeId);
}

/** The issue gets new ids, and keeps its comments, its links and the labels that exist there too. */
export function transferIssue(caller: Caller, issue: Issue, repo: Repo): Issue {
  authorize(caller, issue.repo, "write");
  authorize(caller, repo, "write");
  checkIssuesEnabled(repo);
  const labels = issue.labels.flatMap((label) => repo.labels.get(label.name.toLowerCase()) ?? []);
  const moved = caller.world.add<Issue>({ ...issue, repo, number: ++repo.lastNumber, labels, past: [] });
  moved.createdAt = issue.createdAt;
  repo.issues.set(moved.number, moved);
  touch(caller, moved);
  announceIssue(caller, issue, "transferred", { movedTo: moved });
  leave(caller, issue, moved);
  relink(issue, moved);
  for (const comment of moved.comments) comment.issue = moved;
  return moved;
}

function leave({ world }: Caller, issue: Issue, successor: Issue | null): void {
  issue.repo.issues.delete(issue.number);
  issue.repo.departed.set(issue.number, successor);
  world.nodes.delete(issue.nodeId);
}

function relink(issue: Issue, successor: Issue | undefined): void {
  const swap = (issues: Issue[]) => issues.flatMap((other) => (other === issue ? (successor ?? []) : other));
  if (issue.parent) issue.parent.subIssues = swap(issue.parent.subIssues);
  for (const child of issue.subIssues) child.parent = successor;
  for (const blocker of issue.blockedBy) blocker.blocking = swap(blocker.blocking);
  for (const blocked of issue.blocking) blocked.blockedBy = swap(blocked.blockedBy);
}
