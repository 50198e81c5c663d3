import { timestamp, timestampOrNull } from "../clock.ts";
import { association } from "../model/access.ts";
import { commentPage, issuePage } from "../model/addresses.ts";
import { issueOf, ownReaction, reactionNames } from "../model/comments.ts";
import { closingIssues, pullState } from "../model/pull-state.ts";
import { dependenciesSummary, subIssuesSummary } from "../model/summaries.ts";
import type { Comment, Issue, Reaction, StateEvent } from "../model/types.ts";
import { connection, connectionById, directed } from "./connections.ts";
import { labelConnection } from "./listings.ts";
import { type Arguments, entityFields, gitNode, type Resolvers, rejectOthers } from "./resolvers.ts";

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

const eventTypes = {
  ClosedEvent: "CLOSED_EVENT",
  ReopenedEvent: "REOPENED_EVENT",
  IssueComment: "ISSUE_COMMENT",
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
  comments({ comments }, { orderBy, ...page }) {
    if (!orderBy) return connectionById(comments, page);
    return connection(
      directed(
        comments.toSorted((a, b) => a.updatedAt - b.updatedAt),
        orderBy,
      ),
      page,
    );
  },
  timelineItems(issue, { itemTypes, since, skip, ...page }) {
    const other = (itemTypes ?? ["every type"]).find(
      (type: string) => !Object.values(eventTypes).includes(type),
    );
    rejectOthers("timelineItems", { skip, [other]: other });
    const all = [...issue.stateEvents, ...issue.comments].sort((a, b) => sequence(a) - sequence(b));
    const items = all.filter(
      ({ kind, createdAt }) => itemTypes.includes(eventTypes[kind]) && !(createdAt < Date.parse(since)),
    );
    // GitHub's totalCount ignores `itemTypes`.
    return { ...connection(items, page), totalCount: all.length, filteredCount: items.length };
  },
};

/** The order of birth, which an id holds below its billions. */
const sequence = ({ id }: { id: number }) => id % 1_000_000_000;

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
  isMinimized: () => false,
};

const ReactionFields: Resolvers<Reaction> = {
  ...entityFields,
  content: ({ content }) => reactionNames[content],
  user: ({ user }) => user,
};

const ReopenedEvent: Resolvers<StateEvent> = {
  ...entityFields,
  actor: ({ actor }) => actor,
  stateReason: ({ stateReason }) => stateReason?.toUpperCase(),
};

const ClosedEvent: Resolvers<StateEvent> = {
  ...ReopenedEvent,
  closer: ({ closer }) => (closer && "oid" in closer ? gitNode(closer.repo, closer.oid) : closer),
};

export const issueTypes = {
  Issue: IssueFields,
  IssueComment,
  Reaction: ReactionFields,
  ClosedEvent,
  ReopenedEvent,
};
