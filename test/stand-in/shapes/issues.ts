import { timestamp, timestampOrNull } from "../clock.ts";
import { association } from "../model/access.ts";
import { commentPage, issuePage, repoApi } from "../model/addresses.ts";
import { dependenciesSummary, subIssuesSummary } from "../model/summaries.ts";
import type { Comment, Issue, Label, Post, Reaction } from "../model/types.ts";
import type { World } from "../model/world.ts";
import { userJson } from "./accounts.ts";

export const issueApi = (world: World, issue: Issue): string =>
  `${repoApi(world, issue.repo)}/issues/${issue.number}`;

export const labelJson = (world: World, label: Label) => ({
  id: label.id,
  node_id: label.nodeId,
  url: `${repoApi(world, label.repo)}/labels/${encodeURIComponent(label.name)}`,
  name: label.name,
  color: label.color,
  description: label.description,
  default: false,
  archived_at: timestampOrNull(label.archived?.at),
  archived_by: label.archived ? userJson(world, label.archived.by) : null,
});

/** What an issue and a pull request have in common. */
export function threadJson(world: World, issue: Issue) {
  const assignees = issue.assignees.map((assignee) => userJson(world, assignee));
  return {
    id: issue.id,
    node_id: issue.nodeId,
    number: issue.number,
    html_url: issuePage(world, issue),
    comments_url: `${issueApi(world, issue)}/comments`,
    title: issue.title,
    body: issue.body || null,
    user: userJson(world, issue.author),
    author_association: association(issue.repo, issue.author),
    state: issue.state,
    locked: issue.locked,
    active_lock_reason: null,
    labels: issue.labels.map((label) => labelJson(world, label)),
    assignee: assignees[0] ?? null,
    assignees,
    milestone: null,
    comments: issue.comments.length,
    created_at: timestamp(issue.createdAt),
    updated_at: timestamp(issue.updatedAt),
    closed_at: timestampOrNull(issue.closedAt),
  };
}

export function issueJson(world: World, issue: Issue) {
  const url = issueApi(world, issue);
  return {
    ...threadJson(world, issue),
    url,
    repository_url: repoApi(world, issue.repo),
    labels_url: `${url}/labels{/name}`,
    events_url: `${url}/events`,
    state_reason: issue.stateReason,
    reactions: reactionCounts(url, issue),
    ...(issue.pull
      ? { draft: issue.pull.draft, pull_request: pullLinks(world, issue) }
      : linkSummaries(world, issue)),
  };
}

export function pullLinks(world: World, issue: Issue) {
  const page = issuePage(world, issue);
  return {
    url: `${repoApi(world, issue.repo)}/pulls/${issue.number}`,
    html_url: page,
    diff_url: `${page}.diff`,
    patch_url: `${page}.patch`,
    merged_at: timestampOrNull(issue.pull?.merge?.at),
  };
}

function linkSummaries(world: World, issue: Issue) {
  const { total, completed, percentCompleted } = subIssuesSummary(issue);
  const { blockedBy, blocking, totalBlockedBy, totalBlocking } = dependenciesSummary(issue);
  return {
    ...(issue.parent && { parent_issue_url: issueApi(world, issue.parent) }),
    ...(world.features.subIssues && {
      sub_issues_summary: { total, completed, percent_completed: percentCompleted },
    }),
    ...(world.features.dependencies && {
      issue_dependencies_summary: {
        blocked_by: blockedBy,
        blocking,
        total_blocked_by: totalBlockedBy,
        total_blocking: totalBlocking,
      },
    }),
  };
}

export function commentJson(world: World, comment: Comment) {
  const url = `${repoApi(world, comment.issue.repo)}/issues/comments/${comment.id}`;
  return {
    id: comment.id,
    node_id: comment.nodeId,
    url,
    html_url: commentPage(world, comment),
    issue_url: issueApi(world, comment.issue),
    body: comment.body,
    user: userJson(world, comment.author),
    author_association: association(comment.issue.repo, comment.author),
    performed_via_github_app: null,
    reactions: reactionCounts(url, comment),
    created_at: timestamp(comment.createdAt),
    updated_at: timestamp(comment.updatedAt),
  };
}

export const reactionJson = (world: World, reaction: Reaction) => ({
  id: reaction.id,
  node_id: reaction.nodeId,
  user: userJson(world, reaction.user),
  content: reaction.content,
  created_at: timestamp(reaction.createdAt),
});

function reactionCounts(url: string, { reactions }: Post) {
  const counts: Record<string, number> = {
    "+1": 0,
    "-1": 0,
    laugh: 0,
    hooray: 0,
    confused: 0,
    heart: 0,
    rocket: 0,
    eyes: 0,
  };
  for (const { content } of reactions) counts[content] = (counts[content] ?? 0) + 1;
  return { url: `${url}/reactions`, total_count: reactions.length, ...counts };
}
