import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { WORKFLOW_PATH } from "../../cli/setup/workflow.ts";
import { disableIdleWorkflows, jobsFor } from "../stand-in/workflows/jobs.ts";
import { SCHEDULE } from "../support/action.ts";
import { synced } from "../support/hub.ts";
import { runnerFor, WORKFLOWS } from "../support/runner.ts";

const RELEASED = { [WORKFLOW_PATH]: readFileSync("test/cli/fixtures/workflow-0.1.0.yml", "utf8") };
const STEPS = [
  { id: "cart", outputs: ["cart.ts"] },
  { id: "pay", deps: ["cart"] },
];

async function withActions(files = WORKFLOWS) {
  const shop = await synced(STEPS, { files });
  shop.repo.settings.workflowsMayOpenPullRequests = true;
  const theirs = shop.maintainer.openIssue({ title: "Theirs", labels: ["floorplan:old"] }).number;
  return { ...shop, theirs, cart: shop.step("cart").number, runner: runnerFor(shop) };
}

/** `/project start`, a pull request that closes the step's issue, one more push, and the merge. */
async function finishCart({ github, repo, maintainer, runner, cart }, method = "merge") {
  repo.settings.deleteBranchOnMerge = true;
  github.faults.rates = { "late-closing": 1 };
  maintainer.comment(cart, "/project start");
  await runner.settle();
  maintainer.push({ "cart.ts": "export {};" }, { branch: "cart" });
  const { number } = maintainer.openPull({ head: "cart", body: `Closes #${cart}` });
  await runner.settle();
  maintainer.push({ "cart.ts": "done" }, { branch: "cart" });
  await runner.settle();
  maintainer.merge(number, { method });
  await runner.settle();
  await github.clock.sleep(github.faults.closingMs);
  await runner.settle();
}

const FIVE = [
  "issue_comment.created",
  "pull_request.opened",
  "pull_request.synchronize",
  "push",
  "issues.closed",
];

test.each(["merge", "squash", "rebase"])(
  "a step takes five runner jobs, and its %s frees the next although the issue closes after the push",
  async (method) => {
    const shop = await withActions();
    await finishCart(shop, method);

    expect(shop.runner.started).toEqual(FIVE);
    expect([shop.step("cart").state, shop.step("pay").labels]).toEqual([
      "closed",
      expect.arrayContaining(["project:ready"]),
    ]);
  },
);

test("on a protected branch it takes the same five", async () => {
  const shop = await withActions();
  shop.repo.protect("ruleset", { checks: ["stepsync"] });
  await finishCart(shop);
  expect(shop.runner.started).toEqual(FIVE);
});

test("the workflow of 0.1.0 still finishes the step, in eight", async () => {
  const shop = await withActions(RELEASED);
  await finishCart(shop);
  expect(shop.runner.started).toHaveLength(8);
  expect(shop.step("pay").labels).toContain("project:ready");
});

const app = ({ repo }) => repo.as(repo.installationToken());
const say =
  (body) =>
  ({ maintainer, theirs }) =>
    maintainer.comment(theirs, body);
function closePull(head, body = "## Summary") {
  return ({ github, maintainer }) => {
    maintainer.push({ x: "" }, { branch: head });
    const { number } = maintainer.openPull({ head, body });
    github.webhooks.take();
    maintainer.close(number);
  };
}

test.each([
  ["talk of a project", 0, say("This project is late")],
  ["a command", 1, say("Thanks!\n/PROJECT status")],
  ["a command with a full-width slash", 1, say("／project status")],
  ["a full-width command", 1, say("／ｐｒｏｊｅｃｔ status")],
  [
    "the App's reply",
    0,
    (shop) => app(shop).comment(shop.cart, "<!-- stepsync:v1 {} -->\n\nTry `/project help`"),
  ],
  ["a push to another branch", 0, ({ maintainer }) => maintainer.push({ x: "" }, { branch: "topic" })],
  ["closing another issue", 0, ({ maintainer, theirs }) => maintainer.close(theirs)],
  ["editing another issue", 0, ({ maintainer, theirs }) => maintainer.edit(theirs, { title: "New" })],
  ["labelling our issue", 0, ({ maintainer, cart }) => maintainer.label(cart, "bug")],
  ["emptying our issue", 1, ({ maintainer, cart }) => maintainer.edit(cart, { body: "" })],
  ["assigning our issue", 1, ({ maintainer, cart }) => maintainer.assign(cart, "maintainer")],
  ["the App's edit", 0, (shop) => app(shop).edit(shop.cart, { title: "New" })],
  ["a bot's closing", 1, ({ repo, cart }) => repo.as("write-merger[bot]").close(cart)],
  ["closing our pull request", 1, closePull("stepsync-commands/shop")],
  ["closing one that would close an issue", 1, closePull("topic", "Fixes #2")],
  ["closing any other", 0, closePull("topic")],
])("%s starts %i runners", async (_, count, act) => {
  const shop = await withActions();
  act(shop);
  const jobs = shop.github.webhooks.take().flatMap((event) => jobsFor(shop.repo, event));
  expect(jobs.filter(({ state }) => state === "started")).toHaveLength(count);
});

test("a merge queue gets its required check from merge_group, and not from the skipped push", async () => {
  const { github, repo, maintainer, runner } = await withActions();
  repo.protect("ruleset", { checks: ["stepsync"], mergeQueue: "squash" });
  maintainer.push({ x: "" }, { branch: "topic" });
  const { number } = maintainer.openPull({ head: "topic" });
  await runner.settle();
  maintainer.enqueue(number);

  expect(jobsFor(repo, github.webhooks.last("push"))).toMatchObject([
    { name: expect.not.stringMatching(/^stepsync$/), state: "skipped" },
  ]);
  expect(await runner.settle()).toEqual(["merge_group.checks_requested", "push"]);
  expect(repo.issue(number).state).toBe("merged");
});

test("the runs of the pull request that the Action opens take a runner only once they are approved", async () => {
  const { repo, maintainer, runner, cart } = await withActions();
  repo.protect("ruleset");
  maintainer.comment(cart, "/project start");
  expect(await runner.settle()).toEqual(["issue_comment.created"]);
  await runner.approve();
  expect(runner.started).toContain("pull_request.opened");
});

test.each([
  ["today's", WORKFLOWS, ["issue_comment.created"]],
  ["that of 0.1.0", RELEASED, []],
])("60 idle days stop the schedule; with %s, a command then starts %j", async (_, files, jobs) => {
  const { repo, maintainer, runner, cart } = await withActions(files);
  expect(await runner.settle(SCHEDULE)).toEqual(["schedule"]);
  disableIdleWorkflows(repo);
  maintainer.comment(cart, "/project start");
  expect(await runner.settle(SCHEDULE)).toEqual(jobs);
});
