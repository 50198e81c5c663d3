import { announceIssue } from "../webhooks/payloads.ts";
import { authorize, can } from "./access.ts";
import { assignable, checkIssuesEnabled, checkLabels, checkWording } from "./issue-rules.ts";
import { recordEvent, rewriteBody } from "./timeline.ts";
import type {
  Account,
  Caller,
  CloseReason,
  Issue,
  Label,
  Pull,
  PullRequest,
  Repo,
  TimelineEvent,
} from "./types.ts";

interface Wording {
  title?: string | null;
  body?: string | null;
}

export interface NewIssue extends Wording {
  labels?: Label[];
  assignees?: Account[];
}

export function openIssue(caller: Caller, repo: Repo, fields: NewIssue, pull?: Pull): Issue {
  authorize(caller, repo, "read");
  if (!pull) checkIssuesEnabled(repo);
  const [title, body] = [fields.title ?? "", fields.body ?? ""];
  checkWording(caller, title, body);
  checkLabels(repo, fields.labels ?? [], []);
  const mayTriage = can(caller, repo, "triage");
  const issue = caller.world.add<Issue>({
    kind: pull ? "PullRequest" : "Issue",
    repo,
    number: ++repo.lastNumber,
    title: title.trim(),
    body,
    author: caller.account,
    updatedAt: 0,
    state: "open",
    stateReason: null,
    locked: false,
    labels: mayTriage ? [...new Set(fields.labels)] : [],
    assignees: mayTriage ? assignable(repo, fields.assignees ?? []) : [],
    comments: [],
    reactions: [],
    timeline: [],
    subIssues: [],
    blockedBy: [],
    blocking: [],
    past: [],
    pull,
  });
  repo.issues.set(issue.number, issue);
  if (pull) repo.pulls.push(issue as PullRequest);
  touch(caller, issue);
  publishBody(caller, issue);
  announceIssue(caller, issue, "opened");
  for (const label of issue.labels) announceIssue(caller, issue, "labeled", { label });
  return issue;
}

export function editIssue(caller: Caller, issue: Issue, wording: Wording): void {
  authorize(caller, issue.repo, "triage", issue.author);
  const [title, body] = [wording.title?.trim() ?? issue.title, wording.body ?? issue.body];
  checkWording(caller, title, body);
  const changes = {
    ...(title !== issue.title && { title: { from: issue.title } }),
    ...(body !== issue.body && { body: { from: issue.body } }),
  };
  if (!changes.title && !changes.body) return;
  if (changes.title)
    recordEvent(caller, issue, "RenamedTitleEvent", { titles: { previous: issue.title, current: title } });
  issue.title = title;
  if (changes.body) {
    rewriteBody(issue, body, caller.account, caller.world.clock.now());
    publishBody(caller, issue);
  }
  touch(caller, issue);
  announceIssue(caller, issue, "edited", { changes });
}

/** Closing a closed issue changes nothing, not even its reason. */
export function closeIssue(
  caller: Caller,
  issue: Issue,
  reason: CloseReason = "completed",
  original?: Issue,
): void {
  authorize(caller, issue.repo, "triage", issue.author);
  if (issue.state === "open") issue.duplicateOf = original;
  changeState(caller, issue, reason);
  if (issue.pull) issue.repo.advanceMerges();
}

export function reopenIssue(caller: Caller, issue: Issue): void {
  authorize(caller, issue.repo, "triage", issue.author);
  issue.duplicateOf = undefined;
  changeState(caller, issue, "reopened");
}

export function changeState(
  caller: Caller,
  issue: Issue,
  reason: CloseReason | "reopened",
  closer?: TimelineEvent["closer"],
): void {
  const reopening = reason === "reopened";
  if (reopening === (issue.state === "open")) return;
  issue.state = reopening ? "open" : "closed";
  issue.stateReason = issue.pull ? null : reason;
  issue.closedAt = reopening ? undefined : caller.world.clock.now();
  const kind = reopening ? "ReopenedEvent" : "ClosedEvent";
  recordEvent(caller, issue, kind, { stateReason: issue.stateReason, closer });
  if (issue.pull) issue.pull.autoMerge = undefined;
  touch(caller, issue);
  announceIssue(caller, issue, reopening ? "reopened" : "closed");
}

/** Makes these the assignees, silently leaving out whoever cannot be assigned. */
export function setAssignees(caller: Caller, issue: Issue, accounts: Account[]): void {
  authorize(caller, issue.repo, "triage");
  const before = issue.assignees;
  issue.assignees = assignable(issue.repo, accounts, issue);
  for (const assignee of new Set([...before, ...issue.assignees])) {
    if (before.includes(assignee) === issue.assignees.includes(assignee)) continue;
    recordEvent(caller, issue, before.includes(assignee) ? "UnassignedEvent" : "AssignedEvent", { assignee });
    touch(caller, issue);
    announceIssue(caller, issue, before.includes(assignee) ? "unassigned" : "assigned", { assignee });
  }
}

export function setLocked(caller: Caller, issue: Issue, locked: boolean): void {
  authorize(caller, issue.repo, "write");
  issue.locked = locked;
  touch(caller, issue);
  announceIssue(caller, issue, locked ? "locked" : "unlocked");
}

export function touch({ world }: Caller, issue: Issue): void {
  issue.updatedAt = world.clock.now();
  issue.past.push({ updatedAt: issue.updatedAt, state: issue.state, labels: issue.labels });
}

function publishBody({ account }: Caller, issue: Issue): void {
  const source = issue.pull ? "pull request" : "issue";
  issue.repo.texts.push({ source, where: issue.number, author: account.login, text: issue.body });
}
