import { createCheckRun, updateCheckRun } from "../model/checks.ts";
import { found } from "../model/refusal.ts";
import type { CheckRun } from "../model/types.ts";
import { checkRunJson } from "../shapes/checks.ts";
import { commitIn } from "./git-routes.ts";
import { created, ok, type RestRequest, route } from "./route.ts";

const runIn = (request: RestRequest) =>
  found(request.repo.checkRuns.find(({ id }) => id === Number(request.param("check_run_id"))));

const shape = ({ world, repo }: RestRequest, run: CheckRun) => checkRunJson(world, repo, run);

export const checkRoutes = [
  route("checks/create", "POST ~/check-runs", (request) =>
    created(shape(request, createCheckRun(request.caller, request.repo, request.body))),
  ),
  route("checks/get", "GET ~/check-runs/{check_run_id}", (request) => ok(shape(request, runIn(request)))),
  route("checks/update", "PATCH ~/check-runs/{check_run_id}", (request) => {
    updateCheckRun(request.caller, request.repo, runIn(request), request.body);
    return ok(shape(request, runIn(request)));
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
      .map((run) => shape(request, run))
      .filter(
        (run) =>
          matches("check_name", run.name) && matches("status", run.status) && matches("app_id", run.app.id),
      );
    return request.page(runs, (_, run) => run, "check_runs");
  }),
];
