import { expect, onTestFinished } from "vitest";
import { GitHub } from "../../shared/github/client.ts";
import { CATCH_UP, jobFor, NO_JOB } from "../../shared/mirror/job.ts";
import { runJob } from "../../shared/mirror/run-job.ts";
import { createStandIn, virtualClock } from "../stand-in/index.ts";
import { markerOf } from "./marker.ts";
import { PLAN, planText } from "./project.ts";

export { markerOf };

/** What a test can ask of a stand-in's repository, in the words of a plan. */
export function mirrorOf(repo) {
  const ours = (kind, plan) =>
    repo.issues().filter((issue) => {
      const marker = markerOf(issue.body ?? "");
      return (
        marker?.kind === kind &&
        marker.by === issue.author.replace("[bot]", "") &&
        (plan === undefined || marker.plan === plan)
      );
    });
  const live = (issues) => issues.find(({ body }) => !markerOf(body).retired) ?? issues[0];
  return {
    tracking: (plan?) => live(ours("plan", plan)),
    groups: (plan?) => ours("group", plan),
    steps: (plan?) => ours("step", plan),
    step: (id, plan?) => live(ours("step", plan).filter(({ body }) => markerOf(body).id === id)),
    /** Our replies to a comment. */
    repliesTo: (number, comment) =>
      repo
        .issue(number)
        .comments.filter(({ body }) => markerOf(body)?.key === comment.nodeId)
        .map(({ body }) => body),
  };
}

/** A repository on a stand-in in virtual time, with the engine that the App and the Action share. */
export function hub(files = {}, options = {}) {
  const github = createStandIn({
    clock: virtualClock(),
    openapi: false,
    files: { "README.md": "Shop\n", ...files },
    ...options,
  });
  const { repo } = github;
  onTestFinished(() => {
    expect(github.complaints).toEqual([]);
    expect(github.brokenLimits).toEqual([]);
  });
  const client = (token = "actions", budget?) =>
    new GitHub({
      repo: options.repo ?? "acme/shop",
      token,
      budget,
      apiUrl: github.url,
      fetch: github.fetch,
      clock: github.clock,
    });
  const run = (job, { token = "actions", budget = undefined, ...more } = {}) =>
    runJob(client(token, budget), job, { comment: true, patienceMs: 150_000, ...more });
  /** Does what one event calls for. */
  async function handle(event, more = {}) {
    const job = jobFor(event.name, event.workflowPayload);
    return job && run(job, more);
  }
  const sync = (more = {}) => run({ ...NO_JOB, mirror: true }, more);
  const maintainer = repo.as("write-maintainer");

  return {
    ...mirrorOf(repo),
    github,
    repo,
    maintainer,
    client,
    run,
    handle,
    sync,
    catchUp: (more = {}) => run(CATCH_UP, more),
    plan: (path = PLAN) => repo.file(path),
    /** Pushes, and handles the event. */
    push(changes, how = {}) {
      maintainer.push(changes, how);
      return handle(github.webhooks.last("push"));
    },
    /** Comments, handles the event, and returns the replies. */
    async say(number, body, token = "write-maintainer") {
      const comment = repo.as(token).comment(number, body);
      await handle(github.webhooks.last("issue_comment"));
      return mirrorOf(repo).repliesTo(number, comment);
    },
    /** Asserts that one more run has nothing to write. */
    async expectSettled(more = {}) {
      const before = github.writes.length;
      await sync(more);
      expect(github.writes.slice(before)).toEqual([]);
    },
  };
}

/** A plan of these steps, mirrored, with the logs cleared. */
export async function synced(steps, { files = {}, plan = {}, ...options } = {}) {
  const shop = hub({ [PLAN]: planText(steps, plan), ...files }, options);
  await shop.sync();
  shop.github.clearLogs();
  return shop;
}

/** Runs the engine until a request that `fits` is about to be sent, and from then on lets nothing through. */
export async function killedAt(shop, fits, run = shop.sync) {
  await new Promise((dead, failed) => {
    shop.github.beforeRequest((request) => fits(request) && new Promise(() => dead()));
    run().then(() => failed(new Error("The run ended by itself.")), failed);
  });
  shop.github.beforeRequest(undefined);
}
