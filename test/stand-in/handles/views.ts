import { readCommit } from "../git/store.ts";
import { changesBetween } from "../model/commits.ts";
import { isPull, pullState } from "../model/pull-state.ts";
import type { Comment, Issue, Post, Repo } from "../model/types.ts";

/** Views are plain copies: they compare with `toEqual`, and do not change afterwards. */

const numbers = (issues: Issue[]) => issues.map(({ number }) => number);

const postView = ({ author, body, reactions }: Post) => ({
  author: author.login,
  body,
  reactions: reactions.map(({ content, user }) => ({ content, user: user.login })),
});

export const commentView = (comment: Comment) => ({
  id: comment.id,
  nodeId: comment.nodeId,
  issue: comment.issue.number,
  edited: comment.lastEditedAt !== undefined,
  minimized: comment.minimizedReason,
  ...postView(comment),
});

export const issueView = (issue: Issue) => ({
  id: issue.id,
  nodeId: issue.nodeId,
  number: issue.number,
  title: issue.title,
  ...postView(issue),
  state: isPull(issue) ? pullState(issue) : issue.state,
  stateReason: issue.stateReason,
  locked: issue.locked,
  labels: issue.labels.map(({ name }) => name).sort(),
  assignees: issue.assignees.map(({ login }) => login),
  parent: issue.parent?.number,
  subIssues: numbers(issue.subIssues),
  blockedBy: numbers(issue.blockedBy),
  blocking: numbers(issue.blocking),
  comments: issue.comments.map(commentView),
  ...(issue.pull && {
    head: issue.pull.head,
    headOid: issue.pull.headOid,
    base: issue.pull.base,
    autoMerge: issue.pull.autoMerge?.method,
  }),
});

export function commitView(repo: Repo, oid: string) {
  const { message, author, parents } = readCommit(repo.git, oid);
  const paths = changesBetween(repo, parents[0], oid).map(({ path }) => path);
  return { oid, message, author: author.name, parents, paths };
}
