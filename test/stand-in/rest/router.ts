import { type ApiCaller, attemptWrite, type Call, type WriteTarget } from "../http/call.ts";
import { type Body, type HttpRequest, json, parseBody, type Reply } from "../http/messages.ts";
import { notFound, Refusal, Unimplemented, unprocessable } from "../model/refusal.ts";
import { unauthorized } from "../model/tokens.ts";
import type { World } from "../model/world.ts";
import { accountRoutes, appRoutes } from "./account-routes.ts";
import { checkRoutes } from "./check-routes.ts";
import { commentRoutes } from "./comment-routes.ts";
import { contentRoutes } from "./content-routes.ts";
import { gitObjectRoutes } from "./git-object-routes.ts";
import { gitRoutes } from "./git-routes.ts";
import { issueRoutes } from "./issue-routes.ts";
import { labelRoutes } from "./label-routes.ts";
import { linkRoutes } from "./link-routes.ts";
import { checkBody, checkQuery, checkReply } from "./openapi.ts";
import { pullRoutes } from "./pull-routes.ts";
import { type Answer, RestRequest, type Route } from "./route.ts";
import { ruleRoutes } from "./rule-routes.ts";
import { workflowRoutes } from "./workflow-routes.ts";

export const routes = [
  ...[accountRoutes, appRoutes, commentRoutes, issueRoutes, labelRoutes, linkRoutes],
  ...[pullRoutes, contentRoutes, checkRoutes, gitRoutes, gitObjectRoutes, ruleRoutes, workflowRoutes],
].flat();

function segmentPattern(name: string): string {
  if (/(?<!workflow)_(id|number)$/.test(name)) return "\\d+";
  return /^(path|ref|branch|basehead|tree_sha)$/.test(name) ? ".*" : "[^/]+";
}

const patterns = routes.map((route) => {
  const source = route.route.replace(/\{(\w+)\}/g, (_, name) => `(?<${name}>${segmentPattern(name)})`);
  return { route, pattern: new RegExp(`^${source.replace("/(?<path>", "(?:/|$)(?<path>")}$`) };
});

export function restCall(world: World, http: HttpRequest, path: string, checked: boolean): Call {
  const line = `${http.method} ${path}`;
  const { route, pattern } = patterns.find((candidate) => candidate.pattern.test(line)) ?? {};
  const isForApp = route !== undefined && appRoutes.includes(route);
  return {
    operations: route ? [route.id] : [],
    isWrite: http.method !== "GET" && !isForApp,
    run(caller) {
      if (!route) throw new Unimplemented(line);
      if (isForApp !== (caller.via === "jwt")) {
        throw unauthorized(isForApp ? "A JSON web token could not be decoded" : undefined);
      }
      if (caller.via === "anonymous" && http.method !== "GET") throw unauthorized("Requires authentication");
      if (route.id !== "rate-limit/get") caller.meter.admit("core", 1, http.method !== "GET");
      if (route.feature && !world.features[route.feature]) throw notFound();
      const body = parseBody(http);
      if (!body) throw new Refusal(400, "BAD_REQUEST", "Problems parsing JSON");
      if (checked) checkRequest(world, route, http.url, body);

      const request = new RestRequest(
        caller,
        http.url,
        pattern?.exec(line)?.groups ?? {},
        body,
        http.headers.accept,
      );
      const answer = caller.request.isWrite ? write(caller, route, request) : route.handle(request);
      return reply(route, answer, checked);
    },
  };
}

function checkRequest(world: World, { id }: Route, url: URL, body: Body): void {
  const problem = checkQuery(id, url.searchParams) ?? checkBody(id, body);
  if (!problem) return;
  world.logs.complaints.push(`${id}: ${problem}`);
  throw unprocessable(`Invalid request.\n\n${problem}.`);
}

function write(caller: ApiCaller, route: Route, request: RestRequest): Answer {
  const target = (answer?: Answer): WriteTarget => {
    const repo = caller.world.repoNames.get(
      `${request.param("owner")}/${request.param("repo")}`.toLowerCase(),
    );
    const comment = caller.world.byId("IssueComment", Number(request.param("comment_id")));
    const number =
      request.param("issue_number") || request.param("pull_number") || (answer?.body as Body)?.number;
    return {
      repo,
      issue: comment?.kind === "IssueComment" ? comment.issue : repo?.issues.get(Number(number)),
    };
  };
  return attemptWrite(caller, "core", { name: route.id, input: request.body, target }, () =>
    route.handle(request),
  );
}

function reply({ id }: Route, { status, body, headers }: Answer, checked: boolean): Reply {
  if (Buffer.isBuffer(body)) {
    return { status, body, headers: { "content-type": "application/vnd.github.raw; charset=utf-8" } };
  }
  const problem = checked && checkReply(id, status, body);
  if (problem)
    throw new Error(`The stand-in's reply to ${id} departs from the OpenAPI description: ${problem}`);
  return json(status, body, headers);
}
