import { describe, expect, test } from "vitest";
import { until } from "../support/app.ts";
import { mirrorOf } from "../support/hub.ts";
import { PLAN, planText } from "../support/project.ts";
import { hosted, planned, QUEUES, running, STEPS } from "./support.ts";

const EMPTY = { "README.md": "Shop\n" };
const claimed = planned([
  { id: "cart", status: "done" },
  { ...STEPS[1], status: "done" },
]);

describe.each(QUEUES)("with the queue in $where", ({ env }) => {
  test("a pushed plan becomes issues, and a redelivery writes nothing", async () => {
    const { github, app, maintainer, steps, repo } = await running(EMPTY, { env });
    maintainer.push(planned());
    await app.idle();
    expect(steps().map(({ title }) => title)).toEqual(["Build cart", "Build pay"]);
    expect(repo.checkRuns()).toMatchObject([{ name: "stepsync", conclusion: "success" }]);

    github.clearLogs();
    expect(await github.webhooks.deliver(github.webhooks.last("push"))).toBe(200);
    await app.idle();
    expect(github.writes).toEqual([]);
    expect(github.requests).toHaveLength(2);
  });

  test("commands that come together, and twice, each take effect once", async () => {
    const { github, app, maintainer, tracking, repliesTo, repo } = await running(planned(), { env });
    const { number } = tracking();
    const comments = ["Ship", "Refund", "Audit"].map((name) =>
      maintainer.comment(number, `/project add ${name}`),
    );
    const events = github.webhooks.events.slice(-3);
    await Promise.all(events.map((event) => github.webhooks.deliver(event)));
    await app.idle();

    expect(repo.file(PLAN).match(/(?<=name: )(Ship|Refund|Audit)/g)).toEqual(["Ship", "Refund", "Audit"]);
    expect(comments.map((comment) => repliesTo(number, comment).length)).toEqual([1, 1, 1]);
  });

  test("50 quick pushes cost at most 3 runs", async () => {
    const { app, maintainer, step } = await running(planned(), { env });
    for (let push = 1; push <= 50; push++) maintainer.push(planned([{ id: "cart", name: `Cart ${push}` }]));
    await app.idle();

    expect(step("cart").title).toBe("Cart 50");
    expect(app.runs().filter(({ kind }) => kind === "event").length).toBeLessThanOrEqual(3);
  });

  test("a push and a command that came while the App was down are caught up with", async () => {
    const { app, start, maintainer, step, repliesTo } = await running(planned(), { env });
    await app.stop();
    maintainer.push(planned([...STEPS, { id: "ship" }]));
    const comment = maintainer.comment(step("cart").number, "/project complete");

    await (await start(env)).idle();

    expect(step("ship").state).toBe("open");
    expect(step("cart").state).toBe("closed");
    expect(repliesTo(step("cart").number, comment)).toHaveLength(1);
  });

  test("told to stop, it loses no event that it has acknowledged", async () => {
    const { github, app, start, maintainer, repo } = await running(planned(), { env, latencyMs: 50 });
    maintainer.push(claimed, { branch: "topic" });
    maintainer.comment(1, "/project start cart");
    await github.webhooks.settled();

    expect(await app.stop()).toBe(0);
    expect(repo.labels().map(({ name }) => name)).not.toContain("stepsync:lease");
    if (env.REDIS_URL) await (await start(env)).idle();
    expect(repo.file(PLAN)).toContain("in_progress");
    expect(repo.checkRuns()).toMatchObject([{ conclusion: "failure" }]);
  });
});

test("its own events and those that are no concern of its cost no request", async () => {
  const { github, app, maintainer, step } = await running();
  maintainer.comment(step("cart").number, "/project complete");
  await app.idle();
  const own = github.webhooks.events.filter(({ sender }) => sender === "stepsync[bot]");
  expect(own.map(({ name, action }) => action ?? name)).toEqual(expect.arrayContaining(["push", "closed"]));

  github.clearLogs();
  for (const event of own) await github.webhooks.deliver(event);
  const { number } = maintainer.openIssue({ title: "Typo" });
  maintainer.comment(number, "Fixed, see `/project status`");
  maintainer.close(number);
  await app.idle();

  expect(github.requests).toEqual([]);
});

test("an agent's pull request is checked and shown, although the App's own token opened it", async () => {
  const { app, repo, step, tracking } = await running();
  const workflow = repo.as(repo.installationToken());
  workflow.push({ "cart.ts": "export {};\n" }, { branch: "stepsync-agent/2-1.1" });
  const { number } = workflow.openPull({
    head: "stepsync-agent/2-1.1",
    body: `Closes #${step("cart").number}`,
  });
  await app.idle();

  expect(repo.checkRuns()).toContainEqual(
    expect.objectContaining({ conclusion: "success", headSha: repo.head("stepsync-agent/2-1.1") }),
  );
  expect(tracking().body).toContain(`🔀 #${number}`);
});

test("a pull request's check run fails on the line of a false claim, and passes once it is true", async () => {
  const { github, app, maintainer, repo } = await running(planned(), { openapi: true });
  maintainer.push(claimed, { branch: "topic" });
  const { number } = maintainer.openPull({ head: "topic" });
  await app.idle();
  const { annotations, ...failed } = repo.checkRuns().at(-1);
  expect(failed).toMatchObject({ conclusion: "failure", headSha: repo.head("topic") });
  expect(annotations).toMatchObject([
    { path: PLAN, annotation_level: "failure", message: expect.stringContaining("pay.ts") },
  ]);
  expect(repo.file(PLAN, "topic").split("\n")[annotations[0].start_line - 1]).toMatch(/pay\.ts|status: done/);

  maintainer.push({ "pay.ts": "export {};\n" }, { branch: "topic" });
  await app.idle();
  expect(repo.checkRuns().at(-1)).toMatchObject({ conclusion: "success", headSha: repo.head("topic") });
  expect(repo.issue(number).comments).toHaveLength(1);

  github.clearLogs();
  await github.webhooks.deliver(github.webhooks.last("pull_request.synchronize"));
  await app.idle();
  expect(github.writes).toEqual([]);
});

test("installing it mirrors the plans that are there, whether or not the event names their repository", async () => {
  const { github, app } = await running(EMPTY);
  const [added, first, unnamed] = ["acme/blog", "globex/shop", "initech/shop"].map((name) =>
    github.addRepo(name, { files: planned(), installed: false }),
  );
  added.install();
  first.install();
  unnamed.install();
  const event = github.webhooks.last("installation.created");
  github.webhooks.drop(event);
  await github.webhooks.deliver({ ...event, payload: { ...event.payload, repositories: undefined } });
  await app.idle();

  expect([added, first, unnamed].map((repo) => mirrorOf(repo).steps().length)).toEqual([2, 2, 2]);
});

test("a catch-up reads every page of repositories, and skips archived ones", async () => {
  const { github, start } = await hosted(EMPTY);
  for (let index = 0; index < 120; index++) github.addRepo(`acme/old-${index}`).settings.archived = true;
  const last = github.addRepo("acme/last", { files: planned() });
  const app = await start();
  await app.idle();

  expect(mirrorOf(last).steps()).toHaveLength(2);
  expect(app.runs()).toHaveLength(2);
});

test("events from before and after a rename are one job, under the new name", async () => {
  const { app, maintainer, repo, step } = await running();
  maintainer.push(planned([...STEPS, { id: "ship" }]));
  repo.rename("store");
  maintainer.push({ "README.md": "Store\n" });
  await app.idle();

  expect(step("ship").state).toBe("open");
  expect(app.runs().slice(1)).toMatchObject([{ repository: "acme/store" }]);
});

test("a token that has died is replaced, and a job that fails is tried again", async () => {
  const { github, app, maintainer, step } = await running();
  github.faults.next("expired-token");
  github.faults.next("server-error", { match: "apps/create-installation-access-token", shape: "503" });
  maintainer.comment(step("cart").number, "/project complete");
  await app.idle();

  expect(github.faults.struck).toHaveLength(2);
  expect(step("cart").state).toBe("closed");
});

test("a commit that GitHub cannot find does not keep other branches from being checked", async () => {
  const { github, app, maintainer, repo } = await running();
  maintainer.push({ [PLAN]: planText([{ id: "cart" }]) }, { branch: "topic" });
  const event = github.webhooks.last("push");
  await github.webhooks.deliver({
    ...event,
    payload: { ...event.payload, ref: "refs/heads/gone", after: "1".repeat(40) },
  });

  await until(() => repo.checkRuns().length > 0);
  expect(app.runs()).toContainEqual(expect.objectContaining({ outcome: "failed" }));
});

test("work for an account that has removed the App is dropped", async () => {
  const { github, app, maintainer, repo } = await running();
  maintainer.push(planned([{ id: "ship" }]));
  repo.uninstall();
  await app.idle();

  expect(app.runs().at(-1)).toMatchObject({ outcome: "unavailable" });
  expect(github.writes).toEqual([]);
});

test("a job for a repository that is gone is given up", async () => {
  const { github, app, maintainer } = await running();
  maintainer.comment(1, "/project status");
  const event = github.webhooks.last("issue_comment");
  const repository = { id: 1, node_id: "R_gone", full_name: "acme/gone", default_branch: "main" };
  await github.webhooks.deliver({ ...event, payload: { ...event.payload, repository } });
  await app.idle();

  const outcomes = app.runs().flatMap((run) => (run.repository === "acme/gone" ? [run.outcome] : []));
  expect(outcomes).toEqual(["failed", "abandoned"]);
});
