import { wholeSeconds } from "../clock.ts";
import {
  addComment,
  addReaction,
  deleteComment,
  editComment,
  ownReaction,
  removeReaction,
} from "../model/comments.ts";
import { found } from "../model/refusal.ts";
import { onlyReadable } from "../model/replicas.ts";
import type { Comment, Issue } from "../model/types.ts";
import { commentJson, reactionJson } from "../shapes/issues.ts";
import { created, noContent, ok, type RestRequest, route } from "./route.ts";

function updatedSince(request: RestRequest, comments: Comment[]): Comment[] {
  const since = Date.parse(request.query("since") ?? "");
  return onlyReadable(request.caller, comments).filter(({ updatedAt }) => !(wholeSeconds(updatedAt) < since));
}

const reactionRoutes = (subject: string, path: string, postIn: (request: RestRequest) => Issue | Comment) => [
  route(`reactions/list-for-${subject}`, `GET ${path}/reactions`, (request) => {
    const reactions = postIn(request).reactions.filter(
      ({ content }) => content === (request.query("content") ?? content),
    );
    return request.page(reactions, reactionJson);
  }),
  route(`reactions/create-for-${subject}`, `POST ${path}/reactions`, (request) => {
    const { caller, world, body } = request;
    const answer = ownReaction(caller, postIn(request), body.content) ? ok : created;
    return answer(reactionJson(world, addReaction(caller, postIn(request), body.content)));
  }),
  route(`reactions/delete-for-${subject}`, `DELETE ${path}/reactions/{reaction_id}`, (request) => {
    const post = postIn(request);
    removeReaction(
      request.caller,
      post,
      found(post.reactions.find(({ id }) => id === Number(request.param("reaction_id")))),
    );
    return noContent;
  }),
];

export const commentRoutes = [
  route("issues/list-comments-for-repo", "GET ~/issues/comments", (request) => {
    const sort = request.query("sort");
    const comments = [...request.repo.issues.values()]
      .flatMap((issue) => updatedSince(request, issue.comments))
      .sort((a, b) => (sort === "updated" && a.updatedAt - b.updatedAt) || a.id - b.id);
    return request.page(
      sort && request.query("direction") === "desc" ? comments.reverse() : comments,
      commentJson,
    );
  }),
  route("issues/list-comments", "GET ~/issues/{issue_number}/comments", (request) =>
    request.page(updatedSince(request, request.issue.comments), commentJson),
  ),
  route("issues/create-comment", "POST ~/issues/{issue_number}/comments", ({ caller, world, issue, body }) =>
    created(commentJson(world, addComment(caller, issue, body.body))),
  ),
  route("issues/get-comment", "GET ~/issues/comments/{comment_id}", ({ world, comment }) =>
    ok(commentJson(world, comment)),
  ),
  route(
    "issues/update-comment",
    "PATCH ~/issues/comments/{comment_id}",
    ({ caller, world, comment, body }) => {
      editComment(caller, comment, body.body);
      return ok(commentJson(world, comment));
    },
  ),
  route("issues/delete-comment", "DELETE ~/issues/comments/{comment_id}", ({ caller, comment }) => {
    deleteComment(caller, comment);
    return noContent;
  }),
  ...reactionRoutes("issue", "~/issues/{issue_number}", ({ issue }) => issue),
  ...reactionRoutes("issue-comment", "~/issues/comments/{comment_id}", ({ comment }) => comment),
];
