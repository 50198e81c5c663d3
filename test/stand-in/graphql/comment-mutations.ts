import {
  addComment,
  addReaction,
  deleteComment,
  editComment,
  minimizeComment,
  ownReaction,
  reactionNames,
  removeReaction,
} from "../model/comments.ts";
import type { Caller, Comment, Issue } from "../model/types.ts";
import { type Mutations, threadAt } from "./inputs.ts";
import { lookUp } from "./resolvers.ts";

const postAt = (caller: Caller, id: string) =>
  lookUp<Issue | Comment>(caller, id, "Issue", "PullRequest", "IssueComment");
const restName = (content: string) =>
  Object.keys(reactionNames).find((name) => reactionNames[name] === content) ?? "";

export const commentMutations: Mutations = {
  addComment(caller, { subjectId, body }) {
    const subject = threadAt(caller, subjectId);
    return { subject, commentEdge: { node: addComment(caller, subject, body) } };
  },
  updateIssueComment(caller, { id, body }) {
    const issueComment = lookUp<Comment>(caller, id, "IssueComment");
    editComment(caller, issueComment, body);
    return { issueComment };
  },
  deleteIssueComment(caller, { id }) {
    deleteComment(caller, lookUp<Comment>(caller, id, "IssueComment"));
    return {};
  },
  minimizeComment(caller, { subjectId, classifier }) {
    const minimizedComment = lookUp<Comment>(caller, subjectId, "IssueComment");
    minimizeComment(caller, minimizedComment, classifier.toLowerCase().replace("_", "-"));
    return { minimizedComment };
  },
  unminimizeComment(caller, { subjectId }) {
    const unminimizedComment = lookUp<Comment>(caller, subjectId, "IssueComment");
    minimizeComment(caller, unminimizedComment, undefined);
    return { unminimizedComment };
  },
  addReaction(caller, { subjectId, content }) {
    const subject = postAt(caller, subjectId);
    return { subject, reaction: addReaction(caller, subject, restName(content)) };
  },
  removeReaction(caller, { subjectId, content }) {
    const subject = postAt(caller, subjectId);
    const reaction = ownReaction(caller, subject, restName(content));
    if (reaction) removeReaction(caller, subject, reaction);
    return { subject, reaction };
  },
};
