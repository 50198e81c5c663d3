import { authorize } from "./access.ts";
import { type NewIssue, openIssue } from "./issues.ts";
import { Refusal } from "./refusal.ts";
import { recordEvent } from "./timeline.ts";
import type { Caller, Issue, Repo } from "./types.ts";

const refuse = (message: string, limit?: string) => new Refusal(422, "VALIDATION", message, { limit });

const levelsAbove = (issue: Issue): Issue[] =>
  issue.parent ? [issue, ...levelsAbove(issue.parent)] : [issue];

const height = (issue: Issue): number => 1 + Math.max(0, ...issue.subIssues.map(height));

function checkRoom(caller: Caller, parent: Issue, childHeight: number): void {
  authorize(caller, parent.repo, "triage");
  const { subIssues, subIssueLevels } = caller.world.limits;
  if (parent.pull) throw refuse("Parent may only be an issue");
  if (parent.subIssues.length >= subIssues) {
    throw refuse(`Parent cannot have more than ${subIssues} sub-issues`, "subIssues");
  }
  if (levelsAbove(parent).length + childHeight > subIssueLevels) {
    throw refuse(`Sub-issues cannot be nested more than ${subIssueLevels} levels deep`, "subIssueLevels");
  }
}

/** Whether GitHub keeps the new issue when it refuses the parent is not known, so a fault chooses. */
export function openIssueUnder(
  caller: Caller,
  repo: Repo,
  fields: NewIssue,
  parent: Issue | undefined,
): Issue {
  try {
    if (parent) checkRoom(caller, parent, 1);
  } catch (refusal) {
    if (caller.world.faults.strike("refused-parent-keeps-issue", caller.request))
      openIssue(caller, repo, fields);
    throw refusal;
  }
  const issue = openIssue(caller, repo, fields);
  if (parent) addSubIssue(caller, parent, issue);
  return issue;
}

export function addSubIssue(caller: Caller, parent: Issue, child: Issue, replaceParent = false): void {
  authorize(caller, parent.repo, "triage");
  if (child.pull) throw refuse("Sub issue may only be an issue");
  if (child.parent === parent || (child.parent && !replaceParent)) {
    throw refuse("Issue may not contain duplicate sub-issues and Sub issue may only have one parent");
  }
  if (levelsAbove(parent).includes(child)) throw refuse("Sub issue may not create a circular reference");
  checkRoom(caller, parent, height(child));
  if (child.parent) removeSubIssue(caller, child.parent, child);
  child.parent = parent;
  parent.subIssues.push(child);
  recordEvent(caller, parent, "SubIssueAddedEvent", { other: child });
  recordEvent(caller, child, "ParentIssueAddedEvent", { other: parent });
}

export function removeSubIssue(caller: Caller, parent: Issue, child: Issue): void {
  authorize(caller, parent.repo, "triage");
  checkChild(parent, child);
  parent.subIssues.splice(parent.subIssues.indexOf(child), 1);
  child.parent = undefined;
  recordEvent(caller, parent, "SubIssueRemovedEvent", { other: child });
  recordEvent(caller, child, "ParentIssueRemovedEvent", { other: parent });
}

export function moveSubIssue(
  caller: Caller,
  parent: Issue,
  child: Issue,
  to: { after?: Issue; before?: Issue },
): void {
  authorize(caller, parent.repo, "triage");
  const neighbour = to.after ?? to.before;
  if (!neighbour || (to.after && to.before)) throw refuse("Exactly one of after and before must be given");
  if (neighbour === child) throw refuse("A sub-issue cannot be placed relative to itself");
  checkChild(parent, child);
  checkChild(parent, neighbour);
  const others = parent.subIssues.filter((other) => other !== child);
  parent.subIssues = others.toSpliced(others.indexOf(neighbour) + (to.after ? 1 : 0), 0, child);
}

function checkChild(parent: Issue, child: Issue): void {
  if (child.parent !== parent) throw refuse(`Issue #${child.number} is not a sub-issue of #${parent.number}`);
}

export function addBlockedBy(caller: Caller, issue: Issue, blocker: Issue): void {
  authorize(caller, issue.repo, "triage");
  if (issue.pull || blocker.pull) throw refuse("Target issue may only be an issue");
  if (issue.blockedBy.includes(blocker))
    throw refuse("Validation failed: Target issue has already been taken");
  const { links } = caller.world.limits;
  if (issue.blockedBy.length >= links || blocker.blocking.length >= links) {
    throw refuse(`An issue cannot have more than ${links} dependencies in each direction`, "links");
  }
  const upstream = new Set([blocker]);
  for (const reached of upstream) for (const next of reached.blockedBy) upstream.add(next);
  if (upstream.has(issue)) throw refuse("Validation failed: this dependency would create a cycle");
  issue.blockedBy.push(blocker);
  blocker.blocking.push(issue);
  recordEvent(caller, issue, "BlockedByAddedEvent", { other: blocker });
  recordEvent(caller, blocker, "BlockingAddedEvent", { other: issue });
}

export function removeBlockedBy(caller: Caller, issue: Issue, blocker: Issue): void {
  authorize(caller, issue.repo, "triage");
  if (!issue.blockedBy.includes(blocker)) throw new Refusal(404, "NOT_FOUND", "Dependency not found");
  issue.blockedBy = issue.blockedBy.filter((other) => other !== blocker);
  blocker.blocking = blocker.blocking.filter((other) => other !== issue);
  recordEvent(caller, issue, "BlockedByRemovedEvent", { other: blocker });
  recordEvent(caller, blocker, "BlockingRemovedEvent", { other: issue });
}
