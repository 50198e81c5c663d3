import { timestamp, timestampOrNull } from "../clock.ts";
import { NO_COMMIT } from "../git/objects.ts";
import { readCommit } from "../git/store.ts";
import { repoApi, repoPage } from "../model/addresses.ts";
import type { CheckRun, Repo } from "../model/types.ts";
import type { World } from "../model/world.ts";
import { appJson } from "./accounts.ts";
import { briefCommitJson } from "./git.ts";

/** GitHub leaves out pull requests from forks. */
function pullsAt(world: World, repo: Repo, oid: string) {
  const url = repoApi(world, repo);
  const end = (ref: string, sha: string) => ({ ref, sha, repo: { id: repo.id, name: repo.name, url } });
  return repo.pulls
    .filter(({ pull, state }) => state === "open" && pull.headOid === oid && pull.headRepo === repo)
    .map(({ id, number, pull }) => ({
      id,
      number,
      url: `${url}/pulls/${number}`,
      head: end(pull.head, oid),
      base: end(pull.base, pull.baseOid),
    }));
}

export function checkRunJson(world: World, repo: Repo, run: CheckRun) {
  const url = `${repoApi(world, repo)}/check-runs/${run.id}`;
  const { title, summary, text, annotations } = run;
  return {
    id: run.id,
    node_id: run.nodeId,
    url,
    html_url: `${repoPage(world, repo)}/runs/${run.id}`,
    details_url: run.detailsUrl ?? appJson(world, run.app).external_url,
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
    pull_requests: pullsAt(world, repo, run.headSha),
  };
}

/** The suite that holds this run. */
export function checkSuiteJson(world: World, repo: Repo, run: CheckRun) {
  const url = `${repoApi(world, repo)}/check-suites/${run.app.id}`;
  const [ref] =
    [...repo.git.refs].find(([name, oid]) => oid === run.headSha && name.startsWith("refs/heads/")) ?? [];
  return {
    id: run.app.id,
    node_id: `CS_${run.app.id}`,
    url,
    check_runs_url: `${url}/check-runs`,
    head_branch: ref?.slice("refs/heads/".length) ?? null,
    head_sha: run.headSha,
    head_commit: briefCommitJson(repo, run.headSha),
    before: readCommit(repo.git, run.headSha).parents[0] ?? NO_COMMIT,
    after: run.headSha,
    status: run.status,
    conclusion: run.conclusion,
    latest_check_runs_count: 1,
    pull_requests: pullsAt(world, repo, run.headSha),
    app: appJson(world, run.app),
    created_at: timestamp(run.createdAt),
    updated_at: timestamp(run.createdAt),
  };
}
