import { addBlockedBy, addSubIssue, moveSubIssue, removeBlockedBy, removeSubIssue } from "../model/links.ts";
import { found } from "../model/refusal.ts";
import { issueJson } from "../shapes/issues.ts";
import { created, ok, type Route, route } from "./route.ts";

const ISSUE = "~/issues/{issue_number}";

const subIssueRoutes = [
  route("issues/get-parent", `GET ${ISSUE}/parent`, ({ world, issue }) =>
    ok(issueJson(world, found(issue.parent))),
  ),
  route("issues/list-sub-issues", `GET ${ISSUE}/sub_issues`, (request) =>
    request.page(request.issue.subIssues, issueJson),
  ),
  route("issues/add-sub-issue", `POST ${ISSUE}/sub_issues`, (request) => {
    const { caller, world, issue, body } = request;
    addSubIssue(caller, issue, request.issueById(body.sub_issue_id), body.replace_parent);
    return created(issueJson(world, issue));
  }),
  route("issues/remove-sub-issue", `DELETE ${ISSUE}/sub_issue`, (request) => {
    const { caller, world, issue, body } = request;
    removeSubIssue(caller, issue, request.issueById(body.sub_issue_id));
    return ok(issueJson(world, issue));
  }),
  route("issues/reprioritize-sub-issue", `PATCH ${ISSUE}/sub_issues/priority`, (request) => {
    const { caller, world, issue, body } = request;
    const [after, before] = [body.after_id, body.before_id].map((id) =>
      id ? request.issueById(id) : undefined,
    );
    moveSubIssue(caller, issue, request.issueById(body.sub_issue_id), { after, before });
    return ok(issueJson(world, issue));
  }),
];

const dependencyRoutes = [
  route("issues/list-dependencies-blocked-by", `GET ${ISSUE}/dependencies/blocked_by`, (request) =>
    request.page(request.issue.blockedBy, issueJson),
  ),
  route("issues/list-dependencies-blocking", `GET ${ISSUE}/dependencies/blocking`, (request) =>
    request.page(request.issue.blocking, issueJson),
  ),
  route("issues/add-blocked-by-dependency", `POST ${ISSUE}/dependencies/blocked_by`, (request) => {
    addBlockedBy(request.caller, request.issue, request.issueById(request.body.issue_id));
    return created(issueJson(request.world, request.issue));
  }),
  route(
    "issues/remove-dependency-blocked-by",
    `DELETE ${ISSUE}/dependencies/blocked_by/{issue_id}`,
    (request) => {
      removeBlockedBy(request.caller, request.issue, request.issueById(request.param("issue_id")));
      return ok(issueJson(request.world, request.issue));
    },
  ),
];

export const linkRoutes = [
  ...subIssueRoutes.map((each): Route => ({ ...each, feature: "subIssues" })),
  ...dependencyRoutes.map((each): Route => ({ ...each, feature: "dependencies" })),
];
