import type { Body } from "../http/messages.ts";
import {
  addLabels,
  createLabel,
  deleteLabel,
  findLabel,
  labelsNamed,
  removeLabels,
  setLabels,
  updateLabel,
} from "../model/labels.ts";
import { found, Refusal } from "../model/refusal.ts";
import { ifReadable, onlyReadable } from "../model/replicas.ts";
import type { Label } from "../model/types.ts";
import { labelJson } from "../shapes/issues.ts";
import { created, noContent, ok, type RestRequest, route } from "./route.ts";

/** GitHub takes names or `{name}` objects, bare or under `labels`. */
export function labelsIn({ caller, repo }: RestRequest, given: Body): Label[] {
  const names = [given.labels ?? given].flat().map((label) => String(label.name ?? label));
  return labelsNamed(caller, repo, names);
}

const named = (request: RestRequest) =>
  found(ifReadable(request.caller, findLabel(request.repo, request.param("name"))));

const labelsOfIssue = ({ world, issue }: RestRequest) =>
  ok(issue.labels.map((label) => labelJson(world, label)));

export const labelRoutes = [
  route("issues/list-labels-for-repo", "GET ~/labels", (request) => {
    const labels = onlyReadable(request.caller, request.repo.labels.values()).sort((a, b) =>
      a.name.localeCompare(b.name, "en"),
    );
    return request.page(labels, labelJson);
  }),
  route("issues/get-label", "GET ~/labels/{name}", (request) => ok(labelJson(request.world, named(request)))),
  route("issues/create-label", "POST ~/labels", ({ caller, world, repo, body }) =>
    created(labelJson(world, createLabel(caller, repo, body))),
  ),
  route("issues/update-label", "PATCH ~/labels/{name}", (request) => {
    const label = named(request);
    updateLabel(request.caller, label, { ...request.body, name: request.body.new_name });
    return ok(labelJson(request.world, label));
  }),
  route("issues/delete-label", "DELETE ~/labels/{name}", (request) => {
    deleteLabel(request.caller, named(request));
    return noContent;
  }),
  route("issues/list-labels-on-issue", "GET ~/issues/{issue_number}/labels", (request) =>
    request.page(request.issue.labels, labelJson),
  ),
  route("issues/add-labels", "POST ~/issues/{issue_number}/labels", (request) => {
    addLabels(request.caller, request.issue, labelsIn(request, request.body));
    return labelsOfIssue(request);
  }),
  route("issues/set-labels", "PUT ~/issues/{issue_number}/labels", (request) => {
    setLabels(request.caller, request.issue, labelsIn(request, request.body));
    return labelsOfIssue(request);
  }),
  route("issues/remove-label", "DELETE ~/issues/{issue_number}/labels/{name}", (request) => {
    const label = findLabel(request.repo, request.param("name"));
    if (!label || !request.issue.labels.includes(label))
      throw new Refusal(404, "NOT_FOUND", "Label does not exist");
    removeLabels(request.caller, request.issue, [label]);
    return labelsOfIssue(request);
  }),
];
