import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { stringify } from "yaml";
import { parseBody } from "../../shared/render/marker.ts";

export const PLAN = ".claude/projects/shop.yaml";
export const UNPACED = { ".github/stepsync.yml": "writes_per_minute: 1000000\nwrites_per_hour: 1000000\n" };
const REPOS_PER_ACCOUNT = 10;
const plan = {
  ...UNPACED,
  [PLAN]: stringify({
    steps: [{ id: "cart" }, { id: "pay", deps: ["cart"] }, { id: "ship", deps: ["pay"] }],
  }),
};

export const addRepos = (github, count, files = plan) =>
  Array.from({ length: count }, (_, index) =>
    github.addRepo(`team-${Math.floor(index / REPOS_PER_ACCOUNT)}/repo-${index}`, { files }),
  );

/**
 * Ten events in each repository, taken in turn: pushes, and commands that would show if run twice.
 * Nothing is delivered. `audit` lists what is wrong once they have been seen to.
 */
export function busyDay(github, repos) {
  github.webhooks.url = undefined;
  const first = github.webhooks.events.length;
  const comments = new Map(repos.map((repo) => [repo, []]));
  for (let round = 0; round < 10; round++) {
    for (const repo of repos) {
      const maintainer = repo.as("write-maintainer");
      const command = { 3: "add Refund", 6: "complete cart", 9: "add Audit" }[round];
      if (command) comments.get(repo).push(maintainer.comment(1, `/project ${command}`));
      // Only its own webhook leads to a check run on this branch: no catch-up would make up for its loss.
      else if (round === 1)
        maintainer.push({ ".claude/projects/blog.yaml": "steps: [{ id: post }]\n" }, { branch: "blog" });
      else maintainer.push({ "notes.md": `${round}\n` });
    }
  }
  const events = github.webhooks.events.slice(first);
  github.webhooks.take();
  return { events, audit: () => repos.flatMap((repo) => faultsIn(repo, comments.get(repo))) };
}

function faultsIn(repo, comments) {
  const issues = repo.issues().map(({ body, state }) => `${parseBody(body).marker?.id || "plan"} ${state}`);
  const replies = ({ nodeId }) => repo.issue(1).comments.filter(({ body }) => body.includes(nodeId)).length;
  return [
    [
      "issues",
      issues.sort(),
      ["audit open", "cart closed", "pay open", "plan open", "refund open", "ship open"],
    ],
    ["added steps", repo.file(PLAN).match(/(?<=name: ).*/g), ["Refund", "Audit"]],
    ["replies", comments.map(replies), [1, 1, 1]],
    ["check runs", repo.checkRuns().filter(({ headSha }) => headSha === repo.head("blog")).length, 1],
    ["leases", repo.labels().filter(({ name }) => name === "stepsync:lease").length, 0],
  ].flatMap(([what, found, wanted]) =>
    String(found) === String(wanted) ? [] : [`${repo.fullName}: ${what} are ${found}, not ${wanted}`],
  );
}

/**
 * Delivers at a steady rate, whatever the answers, as a load balancer would: in turn, and to the next
 * replica if one gives no answer. Gives each delivery's status, and its time from when it was due.
 */
export async function deliverAll(github, events, apps, perSecond) {
  const workerData = {
    deliveries: events.map((event) => github.webhooks.sign(event)),
    urls: apps.map(({ webhookUrl }) => webhookUrl),
    perSecond,
  };
  const sender = new Worker(new URL("sender.js", import.meta.url), { workerData, execArgv: [] });
  return (await once(sender, "message"))[0];
}

/** Kills a replica in the middle of a job: holding the lease, with an issue about to be made whose reply it never sees. */
export function killMidJob(github, app, tokens) {
  return new Promise((resolve) =>
    github.beforeRequest(async ({ token, operations }) => {
      if (!tokens.has(token) || !operations.includes("createIssue")) return;
      github.beforeRequest(undefined);
      resolve(await app.stop("SIGKILL"));
    }),
  );
}

/** The tokens that have been used so far. A replica mints its own, so these tell whose a request is. */
export const tokensUsed = (github) => new Set(github.requests.map(({ token }) => token));
