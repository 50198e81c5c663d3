import { timestamp, timestampOrNull } from "../clock.ts";
import { repoApi, repoPage } from "../model/addresses.ts";
import { createCheckRun, updateCheckRun } from "../model/checks.ts";
import { found } from "../model/refusal.ts";
import type { CheckRun } from "../model/types.ts";
import { appJson } from "../shapes/accounts.ts";
import { commitIn } from "./git-routes.ts";
import { created, ok, type RestRequest, route } from "./route.ts";

const runIn = (request: RestRequest) =>
  found(request.repo.checkRuns.find(({ id }) => id === Number(request.param("check_run_id"))));

function checkRunJson({ world, repo }: RestRequest, run: CheckRun) {
  const url = `${repoApi(world, repo)}/check-runs/${run.id}`;
  const { title, summary, text, annotations } = run;
  return {
    id: run.id,
    node_id: run.nodeId,
    url,
    html_url: `${repoPage(world, repo)}/runs/${run.id}`,
    details_url: run.detailsUrl,
    external_id: run.externalId,
    name: run.name,
    head_sha: run.headSha,
    status: run.status,
    conclusion: run.conclusion,
    started_at: timestamp(run.createdAt),
    completed_at: timestampOrNull(run.completedAt),
    output: {
      title,
      summary,
      text,
      annotations_count: annotations.length,
      annotations_url: `${url}/annotations`,
    },
    check_suite: { id: run.app.id },
    app: appJson(world, run.app),
    pull_requests: [],
  };
}

export const checkRoutes = [
  route("checks/create", "POST ~/check-runs", (request) =>
    created(checkRunJson(request, createCheckRun(request.caller, request.repo, request.body))),
  ),
  route("checks/get", "GET ~/check-runs/{check_run_id}", (request) =>
    ok(checkRunJson(request, runIn(request))),
  ),
  route("checks/update", "PATCH ~/check-runs/{check_run_id}", (request) => {
    updateCheckRun(request.caller, request.repo, runIn(request), request.body);
    return ok(checkRunJson(request, runIn(request)));
  }),
  route("checks/list-for-ref", "GET ~/commits/{ref}/check-runs", (request) => {
    const commit = commitIn(request);
    const matches = (name: string, value: string | number) =>
      (request.query(name) ?? `${value}`) === `${value}`;
    const newestFirst = request.repo.checkRuns.filter(({ headSha }) => headSha === commit).reverse();
    const isLatest = (run: CheckRun) =>
      newestFirst.find(({ name, app }) => name === run.name && app === run.app) === run;
    const runs = newestFirst
      .filter((run) => request.query("filter") === "all" || isLatest(run))
      .map((run) => checkRunJson(request, run))
      .filter(
        (run) =>
          matches("check_name", run.name) && matches("status", run.status) && matches("app_id", run.app.id),
      );
    return request.page(runs, (_, run) => run, "check_runs");
  }),
];
