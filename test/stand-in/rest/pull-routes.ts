import { mergeable, mergePull, mergeState } from "../model/merges.ts";
import { isPull } from "../model/pull-state.ts";
import { type NewPull, openPull } from "../model/pulls.ts";
import { found } from "../model/refusal.ts";
import type { PullRequest } from "../model/types.ts";
import type { World } from "../model/world.ts";
import { fileChangeJson } from "../shapes/git.ts";
import { pullChanges, pullJson } from "../shapes/pulls.ts";
import { listed, patch } from "./issue-routes.ts";
import { created, ok, type RestRequest, route } from "./route.ts";

const pullIn = ({ issue }: RestRequest) => found(isPull(issue) ? issue : null);

const shape = (world: World, request: PullRequest) => pullJson(world, request, request.pull);

/** The description of a listed pull request's labels does not allow null. */
function listedShape(world: World, request: PullRequest) {
  const full = shape(world, request);
  return {
    ...full,
    labels: full.labels.map((label) => ({ ...label, description: label.description ?? "" })),
  };
}

export const pullRoutes = [
  route("pulls/list", "GET ~/pulls", (request) => {
    const [head, base] = [request.query("head"), request.query("base")];
    // GitHub ignores a `head` that lacks its `owner:`.
    const pulls = listed(request, { kind: "PullRequest" })
      .filter(isPull)
      .filter(({ pull }) => !head?.includes(":") || head === `${pull.headRepo.owner.login}:${pull.head}`)
      .filter(({ pull }) => !base || base === pull.base);
    return request.page(pulls, listedShape);
  }),
  route("pulls/get", "GET ~/pulls/{pull_number}", (request) => {
    const pull = pullIn(request);
    const known = mergeable(request.caller, pull);
    const state = known !== undefined && { mergeable: known, mergeable_state: mergeState(pull) };
    return ok({ ...shape(request.world, pull), ...state });
  }),
  route("pulls/create", "POST ~/pulls", ({ caller, world, repo, body }) => {
    const { title, head, base, draft } = body as NewPull;
    return created(shape(world, openPull(caller, repo, { title, head, base, draft, body: body.body })));
  }),
  route("pulls/update", "PATCH ~/pulls/{pull_number}", (request) => {
    patch(request, pullIn(request));
    return ok(shape(request.world, pullIn(request)));
  }),
  route("pulls/merge", "PUT ~/pulls/{pull_number}/merge", (request) => {
    const {
      merge_method: method,
      commit_title: title,
      commit_message: message,
      sha: expectedHead,
    } = request.body;
    const sha = mergePull(request.caller, pullIn(request), { method, title, message, expectedHead });
    return ok({ sha, merged: true, message: "Pull Request successfully merged" });
  }),
  route("pulls/list-files", "GET ~/pulls/{pull_number}/files", (request) => {
    const { repo, pull } = pullIn(request);
    const files = pullChanges(repo, pull).files.slice(0, request.world.limits.pullFiles);
    return request.page(files, (world, change) => fileChangeJson(world, repo, pull.headOid, change));
  }),
];
