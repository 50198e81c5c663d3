import { timestamp, timestampOrNull } from "../clock.ts";
import { association } from "../model/access.ts";
import { commentPage, issuePage } from "../model/addresses.ts";
import { issueOf, ownReaction, reactionNames } from "../model/comments.ts";
import { closingIssues, pullState } from "../model/pull-state.ts";
import { onlyReadable } from "../model/replicas.ts";
import { dependenciesSummary, subIssuesSummary } from "../model/summaries.ts";
import type { Comment, Issue, Reaction } from "../model/types.ts";
import { connection, connectionById, directed } from "./connections.ts";
import { labelConnection } from "./listings.ts";
import { type Arguments, entityFields, type Resolvers, rejectOthers } from "./resolvers.ts";
import { timelineItems } from "./timeline-fields.ts";

const postFields: Resolvers<Issue | Comment> = {
  ...entityFields,
  body: ({ body }) => body,
  author: ({ author }) => author,
  editor: ({ editor }) => editor,
  authorAssociation: (post) => association(issueOf(post).repo, post.author),
  viewerDidAuthor: ({ author }, _, { account }) => author === account,
  updatedAt: ({ updatedAt }) => timestamp(updatedAt),
  lastEditedAt: ({ lastEditedAt }) => timestampOrNull(lastEditedAt),
  includesCreatedEdit: ({ lastEditedAt }) => lastEditedAt !== undefined,
  // Newest first. Despite its name, `diff` is the whole text of that version.
  userContentEdits({ nodeId, versions = [] }, page) {
    const edits = versions.map(({ body, editor, at }, index) => {
      const times = { createdAt: timestamp(at), editedAt: timestamp(at), deletedAt: null };
      return { id: `UCE_${nodeId}_${index}`, diff: body, editor, ...times };
    });
    return connection(edits.reverse(), page);
  },
  repository: (post) => issueOf(post).repo,
  reactions(post, { content, orderBy, ...page }, { account }) {
    const reactions = post.reactions.filter(
      (reaction) => !content || reactionNames[reaction.content] === content,
    );
    const viewerHasReacted = reactions.some(({ user }) => user === account);
    return { ...connection(directed(reactions, orderBy), page), viewerHasReacted };
  },
  reactionGroups: (post, _, caller) =>
    Object.entries(reactionNames).map(([name, content]) => {
      const users = post.reactions.filter((reaction) => reaction.content === name).map(({ user }) => user);
      const viewerHasReacted = ownReaction(caller, post, name) !== undefined;
      return { content, viewerHasReacted, reactors: (page: Arguments) => connection(users, page) };
    }),
};

/** What an issue and a pull request have in common. */
export const threadFields: Resolvers<Issue> = {
  ...postFields,
  number: ({ number }) => number,
  url: (issue, _, { world }) => issuePage(world, issue),
  title: ({ title }) => title,
  locked: ({ locked }) => locked,
  closed: ({ state }) => state === "closed",
  closedAt: ({ closedAt }) => timestampOrNull(closedAt),
  labels: ({ labels }, args) => labelConnection(labels, args),
  assignees: ({ assignees }, page) => connection(assignees, page),
  comments(issue, { orderBy, ...page }, caller) {
    const comments = onlyReadable(caller, issue.comments);
    if (!orderBy) return connectionById(comments, page);
    return connection(
      directed(
        comments.toSorted((a, b) => a.updatedAt - b.updatedAt),
        orderBy,
      ),
      page,
    );
  },
  timelineItems,
};

const linked = (issues: Issue[], { orderBy, ...page }: Arguments) =>
  connection(
    directed(orderBy?.field === "CREATED_AT" ? issues.toSorted((a, b) => a.id - b.id) : issues, orderBy),
    page,
  );

const IssueFields: Resolvers<Issue> = {
  ...threadFields,
  state: ({ state }) => state.toUpperCase(),
  stateReason: ({ stateReason }) => stateReason?.toUpperCase(),
  duplicateOf: ({ duplicateOf }) => duplicateOf,
  parent: ({ parent }) => parent,
  subIssues: ({ subIssues }, page) => connection(subIssues, page),
  subIssuesSummary,
  blockedBy: ({ blockedBy }, args) => linked(blockedBy, args),
  blocking: ({ blocking }, args) => linked(blocking, args),
  issueDependenciesSummary: dependenciesSummary,
  closedByPullRequestsReferences(issue, { includeClosedPrs, orderByState, userLinkedOnly, ...page }) {
    rejectOthers("closedByPullRequestsReferences", { orderByState, userLinkedOnly });
    const pulls = issue.repo.pulls.filter(
      (pull) => (includeClosedPrs || pullState(pull) !== "closed") && closingIssues(pull).includes(issue),
    );
    return connection(pulls, page);
  },
};

const IssueComment: Resolvers<Comment> = {
  ...postFields,
  url: (comment, _, { world }) => commentPage(world, comment),
  issue: ({ issue }) => issue,
  pullRequest: ({ issue }) => (issue.pull ? issue : null),
  isMinimized: ({ minimizedReason }) => minimizedReason !== undefined,
  minimizedReason: ({ minimizedReason }) => minimizedReason,
};

const ReactionFields: Resolvers<Reaction> = {
  ...entityFields,
  content: ({ content }) => reactionNames[content],
  user: ({ user }) => user,
};

export const issueTypes = { Issue: IssueFields, IssueComment, Reaction: ReactionFields };
