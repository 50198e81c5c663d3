import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Octokit } from "@octokit/rest";
import { WORKFLOW_PATH } from "../../cli/setup/workflow.ts";
import { PLANS_FOLDER } from "../../shared/plan/project-file.ts";
import { SETTINGS_PATH } from "../../shared/plan/settings.ts";
import { TRACKING } from "../../shared/render/labels.ts";
import { hasMarker } from "../../shared/render/marker.ts";

export const LEASE = "stepsync:lease";

export const NO_PULLS = "workflows may not open pull requests here";

const silent = () => {};

/** The reply's data, or nothing if GitHub has no such thing. */
export const ifThere = (request) =>
  request.then(
    ({ data }) => data,
    (error) => {
      if (![404, 410].includes(error.status)) throw error;
    },
  );

/** The scratch repository, seen through REST so that stepsync's own GraphQL does not vouch for itself. */
export async function openScratch({ name, token, apiUrl, paceMs }) {
  const [owner, repo] = name.split("/");
  const log = { debug: silent, info: silent, warn: silent, error: silent };
  const octokit = new Octokit({ auth: token, baseUrl: apiUrl, log });
  let isPaced = true;
  octokit.hook.before("request", async (options) => {
    if (isPaced && options.method !== "GET") await sleep(paceMs);
    options.request = { ...options.request, signal: AbortSignal.timeout(30_000) };
  });
  const call = (route, parameters = {}) =>
    octokit.request(route.replace("~", "/repos/{owner}/{repo}"), { owner, repo, ...parameters });
  const get = async (path, parameters = {}) => (await call(`GET ~${path}`, parameters)).data;
  const labels = () => octokit.paginate(octokit.issues.listLabelsForRepo, { owner, repo, per_page: 100 });
  const file = (path, ref = undefined) => ifThere(call(`GET ~/contents/${path}`, { ref }));

  // Everything that a run makes has this in its name or its marker, except stepsync's fixed labels.
  const plan = `smoke-${randomBytes(4).toString("hex")}`;
  const path = `${PLANS_FOLDER}/${plan}.yaml`;
  const repository = await get("");
  // Unlike REST's `/user`, this also answers a workflow's token.
  const { login } = (await octokit.graphql("{ viewer { login } }")).viewer;
  return {
    octokit,
    call,
    get,
    labels,
    file,
    plan,
    path,
    repository,
    login,
    /** The login as GraphQL gives an author's. */
    slug: login.replace(/\[bot\]$/, ""),
    isBot: login.endsWith("[bot]"),
    probeBranch: `${plan}-probe`,
    labelsBefore: (await labels()).map((label) => label.name),
    /** Issue numbers by step, and the tracking issue's under `plan`. */
    numbers: {},

    rest: (paces) => sleep(paces * paceMs),
    async unpaced(work) {
      isPaced = false;
      return work().finally(() => (isPaced = true));
    },
    /** Reads one field of the repository through GraphQL. */
    read: async (field) =>
      (await octokit.graphql(`{ repository(owner: "${owner}", name: "${repo}") { value: ${field} } }`))
        .repository.value,
    async mutate(name, input, selection = "clientMutationId") {
      const type = `${name[0].toUpperCase()}${name.slice(1)}Input!`;
      return (
        await octokit.graphql(`mutation($input: ${type}) { ${name}(input: $input) { ${selection} } }`, {
          input,
        })
      )[name];
    },
    /** Gives nothing where the repository's settings keep a workflow from opening it. */
    openPull: (head) =>
      call("POST ~/pulls", { title: `Try ${head}`, head, base: repository.default_branch }).then(
        ({ data }) => data,
        (error) => {
          if (!/GitHub Actions is not permitted/.test(error.message)) throw error;
        },
      ),
    issue: (number) => get(`/issues/${number}`),
    comments: (number) => get(`/issues/${number}/comments`),
    planText: async () => Buffer.from((await file(path)).content, "base64").toString(),
    /** Commits the plan, and returns the commit. */
    async commit(text, branch = repository.default_branch) {
      const { data } = await call(`PUT ~/contents/${path}`, {
        branch,
        message: `Change the plan ${plan}`,
        content: Buffer.from(text).toString("base64"),
        sha: (await file(path, branch))?.sha,
      });
      return data.commit;
    },
  };
}

/** Why the repository will not do. stepsync would act on any plan or mirrored issue that it found there. */
export async function objection({ repository, file, get, labelsBefore }) {
  if (repository.archived || !repository.has_issues) return "is archived or has its issues turned off";
  for (const path of [PLANS_FOLDER, SETTINGS_PATH, WORKFLOW_PATH])
    if (await file(path)) return `already has ${path}`;
  if (labelsBefore.includes(LEASE)) return `already has the label ${LEASE}`;
  const tracking = await get("/issues", { state: "all", labels: TRACKING.name });
  const newest = await get("/issues", { state: "all", per_page: 100 });
  const mirrored = tracking[0] ?? newest.find(({ body }) => hasMarker(body ?? ""));
  return mirrored && `already has a mirrored issue, #${mirrored.number}`;
}
