import { posix } from "node:path";
import { timestamp } from "../clock.ts";
import { can } from "../model/access.ts";
import { repoApi, repoPage } from "../model/addresses.ts";
import { forbidden, found } from "../model/refusal.ts";
import { dispatch, workflowsAt } from "../model/workflows.ts";
import { noContent, ok, type RestRequest, route } from "./route.ts";

function workflowsJson({ world, repo }: RestRequest) {
  return workflowsAt(repo, repo.defaultBranch).map(({ path, state }, index) => ({
    id: index + 1,
    node_id: `W_${index + 1}`,
    name: path,
    path,
    state,
    url: `${repoApi(world, repo)}/actions/workflows/${index + 1}`,
    html_url: `${repoPage(world, repo)}/blob/${repo.defaultBranch}/${path}`,
    badge_url: `${repoPage(world, repo)}/actions/workflows/${posix.basename(path)}/badge.svg`,
    created_at: timestamp(repo.createdAt),
    updated_at: timestamp(repo.createdAt),
  }));
}

export const workflowRoutes = [
  route("actions/get-workflow", "GET ~/actions/workflows/{workflow_id}", (request) => {
    const wanted = request.param("workflow_id");
    return ok(
      found(workflowsJson(request).find(({ id, path }) => [`${id}`, posix.basename(path)].includes(wanted))),
    );
  }),
  route(
    "actions/get-github-actions-default-workflow-permissions-repository",
    "GET ~/actions/permissions/workflow",
    ({ caller, repo }) => {
      if (!can(caller, repo, "admin")) throw forbidden("Must have admin rights to Repository.");
      // This one switch is both for opening and for approving pull requests.
      const can_approve_pull_request_reviews = repo.settings.workflowsMayOpenPullRequests;
      return ok({ default_workflow_permissions: "read", can_approve_pull_request_reviews });
    },
  ),
  route("repos/create-dispatch-event", "POST ~/dispatches", ({ caller, repo, body }) => {
    dispatch(caller, repo, body.event_type, body.client_payload);
    return noContent;
  }),
];
