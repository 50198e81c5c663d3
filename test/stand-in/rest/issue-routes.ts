import { can } from "../model/access.ts";
import { closeIssue, editIssue, reopenIssue, setAssignees, setLocked } from "../model/issues.ts";
import { setLabels } from "../model/labels.ts";
import { openIssueUnder } from "../model/links.ts";
import { type IssueQuery, listIssues } from "../model/lists.ts";
import { isPull } from "../model/pull-state.ts";
import { reopenPull } from "../model/pulls.ts";
import { Unimplemented } from "../model/refusal.ts";
import type { Account, Issue } from "../model/types.ts";
import { issueJson } from "../shapes/issues.ts";
import { labelsIn } from "./label-routes.ts";
import { created, noContent, ok, type RestRequest, route } from "./route.ts";

export function listed(request: RestRequest, query: IssueQuery): Issue[] {
  const state = request.query("state") ?? "open";
  const order = { sort: request.query("sort"), descending: request.query("direction") !== "asc" };
  const states = state === "all" ? undefined : [state];
  return listIssues(request.caller, request.repo, { ...query, ...order, states }).map(({ issue }) => issue);
}

/** Applies the `title`, `body` and `state` of a PATCH. */
export function patch(request: RestRequest, issue: Issue): void {
  const { caller, body } = request;
  editIssue(caller, issue, { title: body.title?.toString(), body: body.body === null ? "" : body.body });
  if (body.state === "closed") {
    const original = body.duplicate_issue_id ? request.issueById(body.duplicate_issue_id) : undefined;
    closeIssue(
      caller,
      issue,
      body.state_reason === "reopened" ? undefined : (body.state_reason ?? undefined),
      original,
    );
  }
  if (body.state !== "open" || issue.state === "open") return;
  if (isPull(issue)) reopenPull(caller, issue);
  else reopenIssue(caller, issue);
}

const assigneesIn = ({ world, body }: RestRequest): Account[] =>
  (body.assignees ?? []).flatMap((login: string) => world.accounts.get(login.toLowerCase()) ?? []);

export const issueRoutes = [
  route("issues/list-for-repo", "GET ~/issues", (request) => {
    const other = ["milestone", "assignee", "type", "mentioned"].find((name) => request.query(name));
    if (other) throw new Unimplemented(`listing issues by ${other}`);
    // Unlike GraphQL, REST wants every label that is named.
    const labels = request
      .query("labels")
      ?.split(",")
      .filter(Boolean)
      .map((name) => [name.trim()]);
    const issues = listed(request, {
      labels,
      since: request.query("since"),
      creator: request.query("creator"),
    });
    return request.page(issues, issueJson);
  }),
  route("issues/get", "GET ~/issues/{issue_number}", ({ world, issue }) => ok(issueJson(world, issue))),
  route("issues/create", "POST ~/issues", (request) => {
    const { caller, world, repo, body } = request;
    const labels = can(caller, repo, "write") ? labelsIn(request, body.labels ?? []) : [];
    const parent =
      world.features.subIssues && body.parent_issue_id ? request.issueById(body.parent_issue_id) : undefined;
    const fields = {
      title: body.title?.toString(),
      body: body.body,
      labels,
      assignees: assigneesIn(request),
    };
    return created(issueJson(world, openIssueUnder(caller, repo, fields, parent)));
  }),
  route("issues/update", "PATCH ~/issues/{issue_number}", (request) => {
    const { caller, world, repo, issue, body } = request;
    patch(request, issue);
    if (body.labels && can(caller, repo, "write")) setLabels(caller, issue, labelsIn(request, body.labels));
    if (body.assignees && can(caller, repo, "write")) setAssignees(caller, issue, assigneesIn(request));
    return ok(issueJson(world, issue));
  }),
  route("issues/add-assignees", "POST ~/issues/{issue_number}/assignees", (request) => {
    const { caller, world, issue } = request;
    setAssignees(caller, issue, [...issue.assignees, ...assigneesIn(request)]);
    return created(issueJson(world, issue));
  }),
  route("issues/lock", "PUT ~/issues/{issue_number}/lock", ({ caller, issue }) => {
    setLocked(caller, issue, true);
    return noContent;
  }),
  route("issues/unlock", "DELETE ~/issues/{issue_number}/lock", ({ caller, issue }) => {
    setLocked(caller, issue, false);
    return noContent;
  }),
];
