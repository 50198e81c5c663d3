import { announceRerun } from "../webhooks/payloads.ts";
import { authorize } from "./access.ts";
import { checkLength, forbidden, unprocessable } from "./refusal.ts";
import { isTooNew } from "./replicas.ts";
import type { Caller, CheckRun, Repo } from "./types.ts";

export interface CheckFields {
  name?: string;
  head_sha?: string;
  status?: string;
  conclusion?: string;
  external_id?: string;
  details_url?: string;
  output?: { title?: string; summary?: string; text?: string; annotations?: Record<string, unknown>[] };
}

export function createCheckRun(caller: Caller, repo: Repo, fields: CheckFields): CheckRun {
  check(caller, repo, fields);
  const { name = "", head_sha: headSha = "" } = fields;
  if (repo.git.read(headSha)?.type !== "commit" || isTooNew(caller, headSha))
    throw unprocessable(`No commit found for SHA: ${headSha}`);
  const run = caller.world.add<CheckRun>({
    kind: "CheckRun",
    app: caller.account,
    name,
    headSha,
    status: "queued",
    conclusion: null,
    externalId: "",
    detailsUrl: null,
    title: null,
    summary: null,
    text: null,
    annotations: [],
  });
  repo.checkRuns.push(run);
  updateCheckRun(caller, repo, run, fields);
  return run;
}

export function updateCheckRun(caller: Caller, repo: Repo, run: CheckRun, fields: CheckFields): void {
  check(caller, repo, fields);
  if (run.app !== caller.account) throw forbidden("Invalid app_id: the check run belongs to another app");
  const { output = {} } = fields;
  run.name = fields.name ?? run.name;
  run.status = fields.conclusion ? "completed" : (fields.status ?? run.status);
  run.conclusion = fields.conclusion ?? run.conclusion;
  run.completedAt = run.status === "completed" ? caller.world.clock.now() : undefined;
  run.externalId = fields.external_id ?? run.externalId;
  run.detailsUrl = fields.details_url ?? run.detailsUrl;
  run.title = output.title ?? run.title;
  run.summary = output.summary ?? run.summary;
  run.text = output.text ?? run.text;
  run.annotations.push(...(output.annotations ?? []));
  repo.advanceMerges();
}

/** "Re-run" on one check, or on all of its App's checks of that commit. The runs themselves do not change. */
export function rerunChecks(
  caller: Caller,
  repo: Repo,
  run: CheckRun,
  what: "check_run" | "check_suite",
): void {
  authorize(caller, repo, "write");
  announceRerun(caller, repo, run, what);
}

function check(caller: Caller, repo: Repo, { output = {}, status, conclusion }: CheckFields): void {
  if (caller.via === "user") throw forbidden("You must authenticate via a GitHub App.");
  authorize(caller, repo, "write");
  if (status === "completed" && !conclusion) throw unprocessable('"conclusion" wasn\'t supplied.');
  checkLength("CheckRun", "summary", output.summary ?? "", 65_535);
  checkLength("CheckRun", "text", output.text ?? "", 65_535);
  if ((output.annotations?.length ?? 0) > 50) {
    throw unprocessable("No more than 50 items are allowed in annotations", { limit: "annotations" });
  }
}
