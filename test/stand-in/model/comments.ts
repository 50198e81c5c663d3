import { announceComment } from "../webhooks/payloads.ts";
import { authorize, can } from "./access.ts";
import { checkIssuesEnabled } from "./issue-rules.ts";
import { touch } from "./issues.ts";
import { checkLength, checkPresent, forbidden } from "./refusal.ts";
import { rewriteBody } from "./timeline.ts";
import type { Caller, Comment, Issue, Reaction } from "./types.ts";

/** REST's name for each reaction → GraphQL's. */
export const reactionNames: Record<string, string> = {
  "+1": "THUMBS_UP",
  "-1": "THUMBS_DOWN",
  laugh: "LAUGH",
  hooray: "HOORAY",
  confused: "CONFUSED",
  heart: "HEART",
  rocket: "ROCKET",
  eyes: "EYES",
};

export const issueOf = (post: Issue | Comment): Issue => (post.kind === "IssueComment" ? post.issue : post);

export function addComment(caller: Caller, issue: Issue, body: string): Comment {
  authorize(caller, issue.repo, "read");
  if (!issue.pull) checkIssuesEnabled(issue.repo);
  // Apps and workflows are reported to be refused too, whatever their permissions.
  if (issue.locked && !(caller.via === "user" && can(caller, issue.repo, "write"))) {
    throw forbidden("Unable to create comment because issue is locked.");
  }
  publish(caller, issue, body);
  const { world, account: author } = caller;
  const updatedAt = world.clock.now();
  const comment = world.add<Comment>({ kind: "IssueComment", issue, author, body, updatedAt, reactions: [] });
  issue.comments.push(comment);
  touch(caller, issue);
  announceComment(caller, comment, "created");
  return comment;
}

export function editComment(caller: Caller, comment: Comment, body: string): void {
  authorize(caller, comment.issue.repo, "write", comment.author);
  const from = comment.body;
  if (body === from) return;
  publish(caller, comment.issue, body);
  const now = caller.world.clock.now();
  rewriteBody(comment, body, caller.account, now);
  comment.updatedAt = now;
  touch(caller, comment.issue);
  announceComment(caller, comment, "edited", { body: { from } });
}

/** Hides the comment, or with no reason shows it again. */
export function minimizeComment(caller: Caller, comment: Comment, reason: string | undefined): void {
  authorize(caller, comment.issue.repo, "write", comment.author);
  comment.minimizedReason = reason;
}

export function deleteComment(caller: Caller, comment: Comment): void {
  const { issue } = comment;
  authorize(caller, issue.repo, "write", comment.author);
  issue.comments.splice(issue.comments.indexOf(comment), 1);
  caller.world.nodes.delete(comment.nodeId);
  touch(caller, issue);
  announceComment(caller, comment, "deleted");
}

export const ownReaction = (
  { account }: Caller,
  post: Issue | Comment,
  content: string,
): Reaction | undefined =>
  post.reactions.find((reaction) => reaction.user === account && reaction.content === content);

/** Reacting again gives back the first reaction. On a locked issue nobody can react. */
export function addReaction(caller: Caller, post: Issue | Comment, content: string): Reaction {
  authorize(caller, issueOf(post).repo, "read");
  if (issueOf(post).locked) throw forbidden("Issue is locked");
  const existing = ownReaction(caller, post, content);
  if (existing) return existing;
  const reaction = caller.world.add<Reaction>({ kind: "Reaction", content, user: caller.account });
  post.reactions.push(reaction);
  return reaction;
}

export function removeReaction(caller: Caller, post: Issue | Comment, reaction: Reaction): void {
  authorize(caller, issueOf(post).repo, "admin", reaction.user);
  post.reactions.splice(post.reactions.indexOf(reaction), 1);
  caller.world.nodes.delete(reaction.nodeId);
}

function publish({ world, account }: Caller, issue: Issue, text: string): void {
  checkPresent("IssueComment", "body", text);
  checkLength("IssueComment", "body", text, world.limits.bodyLength);
  issue.repo.texts.push({ source: "comment", where: issue.number, author: account.login, text });
}
