import { expect, test } from "vitest";
import { checked } from "../support/checked.ts";
import { synced } from "../support/hub.ts";
import { PLAN, planText } from "../support/project.ts";
import { runnerFor, WORKFLOWS } from "../support/runner.ts";

const CART = { id: "cart", outputs: ["src/cart.ts"] };
const STEPS = [CART, { id: "pay", deps: ["cart"] }];
const QUEUE = { checks: ["stepsync"], mergeQueue: "squash" };

/** Hands the App every event that waits, until they cause no more. */
async function settle(shop, names = ["push", "pull_request", "merge_group"]) {
  for (let events = shop.github.webhooks.take(); events.length > 0; events = shop.github.webhooks.take())
    for (const event of events.filter(({ name }) => names.includes(name)))
      await shop.handle(event, shop.asApp());
}

async function queued(files, closes = [], options = {}) {
  const shop = await checked(STEPS, options);
  shop.repo.protect("ruleset", QUEUE);
  const pull = shop.propose(files, closes);
  await settle(shop);
  return { ...shop, pull };
}

test.each([[["push"]], [["merge_group"]], [["push", "merge_group"]]])(
  "told by %j, the App gives a merge queue's commit one check run",
  async (names) => {
    const shop = await queued({ "README.md": "Better\n" });
    shop.maintainer.enqueue(shop.pull.number);
    const [{ headOid }] = shop.repo.mergeQueue();

    await settle(shop, names);

    expect(shop.conclusions(headOid)).toEqual(["success"]);
    expect(shop.repo.head()).toBe(headOid);
  },
);

test("the queue drops a pull request whose step has lost its output to the entry ahead", async () => {
  const shop = await queued({ "src/cart.ts": null }, [], { files: { "src/cart.ts": "work" } });
  const closing = shop.propose({ a: "" }, ["cart"]);
  await settle(shop);
  for (const { number } of [shop.pull, closing]) shop.maintainer.enqueue(number);

  await settle(shop);

  expect(shop.repo.pulls().map(({ state }) => state)).toEqual(["merged", "open"]);
  expect(shop.step("cart").state).toBe("open");
});

test("the queue takes commands that override a hold and then complete the step", async () => {
  const shop = await checked([{ id: "mail" }]);
  shop.repo.protect("ruleset", QUEUE);
  for (const words of ["hold Legal", "start --force", "complete"]) {
    shop.maintainer.comment(shop.step("mail").number, `/project ${words}`);
    await settle(shop, ["issue_comment", "push", "pull_request"]);
  }
  shop.maintainer.enqueue(shop.repo.pulls()[0].number);

  await settle(shop);

  expect([shop.repo.pulls()[0].state, shop.step("mail").state]).toEqual(["merged", "closed"]);
});

test("an entry may build on the step that the entry ahead closes", async () => {
  const shop = await queued({ "src/cart.ts": "work" }, ["cart"]);
  const second = shop.propose({ a: "" });
  await settle(shop);
  shop.maintainer.edit(second.number, { body: `Closes #${shop.step("pay").number}` });
  for (const { number } of [shop.pull, second]) shop.maintainer.enqueue(number);

  await shop.hear("merge_group.checks_requested");

  expect(shop.conclusions(shop.repo.mergeQueue()[1].headOid)).toEqual(["success"]);
});

test.each([
  ["merged", {}],
  ["open", { "src/cart.ts": null }],
])("the Action judges a merge queue's commit, and the pull request is %s", async (state, since) => {
  const shop = await synced(STEPS, { files: { ...WORKFLOWS, "src/cart.ts": "work" } });
  const runner = runnerFor(shop);
  shop.maintainer.push({ a: "" }, { branch: "work" });
  const { number } = shop.maintainer.openPull({ head: "work", body: `Closes #${shop.step("cart").number}` });
  await runner.settle();
  shop.maintainer.push({ b: "", ...since });
  shop.repo.protect("ruleset", QUEUE);
  shop.maintainer.enqueue(number);

  expect(await runner.settle()).toContain("merge_group.checks_requested");
  expect(shop.repo.pulls()[0].state).toBe(state);
});

test("a branch that is older than the plans still gets its check", async () => {
  const shop = await checked(STEPS);
  await shop.push({ [PLAN]: null });
  const pull = shop.propose({ a: "" });
  await shop.push({ [PLAN]: planText(STEPS) });

  await shop.hear("pull_request");

  expect(shop.conclusions(pull.head)).toEqual(["success"]);
});

test("a catch-up makes up the checks and reports that were missed, and then costs what it did", async () => {
  const shop = await queued({ "README.md": "Better\n" });
  shop.maintainer.enqueue(shop.pull.number);
  const missed = shop.propose({ "src/cart.ts": "work" });

  await shop.catchUp(shop.asApp());

  expect(shop.conclusions(missed.head)).toEqual(["success"]);
  expect(shop.repo.issue(missed.number).comments).toHaveLength(1);
  expect(shop.repo.pulls()[0].state).toBe("merged");
  shop.github.clearLogs();
  await shop.catchUp(shop.asApp());
  expect(shop.github.requests).toHaveLength(2);
});

test("a catch-up passes a pull request whose dependency has been finished since", async () => {
  const shop = await checked(STEPS, { files: { "src/cart.ts": "work" } });
  const pull = shop.propose({ a: "" }, ["pay"]);
  await shop.hear("pull_request");
  await shop.say(1, "/project complete cart");

  await shop.catchUp(shop.asApp());

  expect(shop.conclusions(pull.head)).toEqual(["failure", "success"]);
});

test.each(["check_run", "check_suite"])(
  "Re-run (%s) gives a new check run, on any subject",
  async (event) => {
    const shop = await checked(STEPS);
    const done = { [PLAN]: planText([...STEPS, { id: "docs", status: "done", outputs: ["docs/"] }]) };
    shop.propose({ a: "" }, ["cart"]);
    await shop.hear("pull_request");
    const stranger = shop.repo.as("none-stranger");
    stranger.push({ b: "" }, { branch: "theirs", fork: true });
    stranger.openPull({ head: "theirs", fork: true, body: `Closes #${shop.step("cart").number}` });
    await shop.hear("pull_request");
    for (const branch of ["loose", "main"]) {
      shop.maintainer.push({ ...done, [branch]: "" }, { branch });
      await shop.hear("push");
    }
    const first = shop.repo.checkRuns();

    for (const run of first) {
      shop.maintainer.rerun(run, event);
      await shop.hear(event);
    }

    expect(shop.repo.checkRuns().slice(4)).toMatchObject(
      first.map(({ headSha }) => ({ headSha, conclusion: "failure" })),
    );
    expect(first).toHaveLength(4);
  },
);

test.each([
  ["the report is limited", "content-limit", /addComment/],
  ["the report meets an outage", "server-error", /addComment/],
  ["the mirror meets an outage", "server-error", /updateIssue\(/],
])("a valid pull request passes although %s, which a catch-up makes up", async (_, fault, match) => {
  const shop = await checked(STEPS);
  const pull = shop.propose({ "src/cart.ts": "work" }, ["cart"]);
  shop.github.faults.next(fault, { match, times: 1000 });

  const { reviews, setbacks } = await shop.hear("pull_request");

  expect(reviews[0].verdict.passed).toBe(true);
  expect(shop.conclusions(pull.head)).toEqual(["success"]);
  expect(setbacks).toHaveLength(1);

  shop.github.faults.stop();
  await shop.github.clock.sleep(3_600_000);
  await shop.catchUp();
  expect(shop.repo.issue(pull.number).comments).toHaveLength(1);
  expect(shop.tracking().body).toContain("🔀");
});

test("a lease that the token cannot remove is not taken for a run that goes on", async () => {
  const shop = await synced(STEPS);
  shop.maintainer.createLabel("stepsync:lease");
  await shop.github.clock.sleep(600_000);

  expect((await shop.sync({ token: "actions-read" })).reconciled.denied).toBeDefined();
});

test.each([
  ["Copilot", "copilot-swe-agent"],
  ["copilot-swe-agent", "Copilot"],
])("bots: [%s] also names %s", async (named, login) => {
  const shop = await synced(STEPS, { files: { ".github/stepsync.yml": `bots: [${named}]\n` } });

  expect(await shop.say(1, "/project start cart", `write-${login}[bot]`)).toEqual([
    expect.stringContaining("Started"),
  ]);
});

test("with 200 output folders, status on a pull request costs one request more than on an issue, for its branch", async () => {
  const outputs = Array.from({ length: 200 }, (_, index) => `m${index}/src/`);
  const steps = [0, 1, 2, 3].map((n) => ({ id: `s${n}`, outputs: outputs.slice(n * 50, n * 50 + 50) }));
  const shop = await checked(steps, {
    files: Object.fromEntries(outputs.map((path) => [`${path}a.ts`, ""])),
  });
  const costs = [];
  for (const number of [shop.tracking().number, shop.propose({ a: "" }).number]) {
    shop.github.clearLogs();
    expect(await shop.say(number, "/project status")).toHaveLength(1);
    costs.push(shop.github.requests.length);
  }

  expect(costs).toEqual([5, 6]);
});
