import { expect, test } from "vitest";
import { guarded } from "../support/guarded.ts";
import { hub, killedAt, synced } from "../support/hub.ts";
import { PLAN, planText } from "../support/project.ts";

const SHOP = [{ id: "cart" }, { id: "pay", deps: ["cart"] }, { id: "launch", deps: ["pay"] }];
const many = (length, fields = () => ({})) =>
  Array.from({ length }, (_, index) => ({ id: `s${index}`, ...fields(index) }));
const named = (name) => (write) => write.name === name && !write.refused;

test("a merge that adds a step, and wakes the App and the Action together, gives it one issue", async () => {
  const shop = await synced(SHOP, { latencyMs: 100 });
  shop.maintainer.push({ [PLAN]: planText([...SHOP, { id: "logo" }]) }, { branch: "logo" });
  shop.maintainer.merge(shop.maintainer.openPull({ head: "logo" }).number);
  const push = shop.github.webhooks.last("push");

  await Promise.all([shop.handle(push), shop.handle(push, { token: shop.repo.installationToken() })]);

  expect(shop.github.writes.filter(named("createIssue"))).toHaveLength(1);
  expect(shop.step("logo").state).toBe("open");
  await shop.expectSettled();
});

test("an unchanged plan of 27 steps, some closed, takes two requests and no write", async () => {
  const shop = await synced(many(27, (index) => ({ status: ["done", "canceled", "pending"][index % 3] })));

  await shop.catchUp();

  expect(shop.github.writes).toEqual([]);
  expect(shop.github.requests).toHaveLength(2);
});

test("a branch that is force-pushed five times makes no issue until it is merged", async () => {
  const shop = await synced(SHOP);
  const longer = { [PLAN]: planText([...SHOP, { id: "logo" }, { id: "ads" }]) };
  for (let round = 0; round < 5; round++) {
    await shop.push({ "README.md": `Round ${round}\n` });
    await shop.push(longer, { branch: "more", from: shop.repo.head(), force: true });
  }
  expect(shop.repo.issues()).toHaveLength(4);

  shop.maintainer.merge(shop.maintainer.openPull({ head: "more" }).number);
  await shop.handle(shop.github.webhooks.last("push"));

  expect(shop.repo.issues()).toHaveLength(6);
  await shop.expectSettled();
});

test("a maintainer, the Action and the App each carry on with the others' issues", async () => {
  const shop = hub({ [PLAN]: planText(SHOP) });
  const steps = [...SHOP];
  for (const token of ["write-maintainer", "write-maintainer", "actions", shop.repo.installationToken()]) {
    steps.push({ id: `s${steps.length}`, deps: [steps.at(-1).id] });
    shop.maintainer.push({ [PLAN]: planText(steps) });
    await shop.sync({ token });
  }

  expect(shop.tracking().subIssues).toEqual(steps.map(({ id }) => shop.step(id).number));
  expect(shop.repo.issues()).toHaveLength(steps.length + 1);
  await shop.expectSettled();
});

test("steps that share an id across plans, or a name in one, each have their own issue", async () => {
  const blog = ".claude/projects/blog.yaml";
  const steps = ["step-1", "step-2"].map((id) => ({ id, name: "Tests" }));
  const shop = await synced(steps, { files: { [blog]: planText(steps) } });

  await shop.say(shop.step("step-1", "blog").number, "/project complete");

  const closed = shop.steps().filter(({ state }) => state === "closed");
  expect(shop.steps()).toHaveLength(4);
  expect(closed.map(({ number }) => number)).toEqual([shop.step("step-1", "blog").number]);
  expect(shop.plan()).toBe(planText(steps));
  await shop.expectSettled();
});

test("of three quick commands the second's run is canceled, and all take effect once, in order", async () => {
  const shop = await synced(SHOP);
  const { number } = shop.tracking();
  const comments = SHOP.map(({ id }) => shop.maintainer.comment(number, `/project complete ${id}`));
  const [first, , third] = shop.github.webhooks.events.slice(-3);

  await shop.handle(first);
  await shop.handle(third);

  expect(comments.map((comment) => shop.repliesTo(number, comment))).toEqual(
    [1, 2, 3].map((position) => [expect.stringContaining(`Completed step ${position}`)]),
  );
  expect(shop.repo.commits()).toHaveLength(4);
  await shop.expectSettled();
});

test("a push and a command whose events never came are caught up with, once", async () => {
  const shop = await synced(SHOP);
  shop.maintainer.push({ [PLAN]: planText([...SHOP, { id: "logo" }]) });
  const comment = shop.maintainer.comment(shop.step("cart").number, "/project add Ads");
  await shop.github.clock.sleep(86_400_000);

  await shop.catchUp({ token: shop.repo.installationToken() });
  await shop.catchUp({ token: shop.repo.installationToken() });

  expect(shop.steps().map(({ title }) => title)).toEqual([
    ...["Build cart", "Build pay", "Build launch", "Build logo", "Ads"],
  ]);
  expect(shop.repliesTo(comment.issue, comment)).toHaveLength(1);
});

test.each([
  ["waits as told", 150_000],
  ["stops and says how much is left", 1000],
])("at a secondary limit after 20 of 60 issues it %s, and makes no twin", async (_, patienceMs) => {
  const shop = hub({ [PLAN]: planText(many(60)) });
  const match = () => shop.repo.issues().length > 20;
  shop.github.faults.next("secondary-limit", { match, shape: "403-retry-after" });

  const { unfinished } = (await shop.sync({ patienceMs })).reconciled;

  const resumeAt = shop.github.requests.find(({ status }) => status === 403).at + 60_000;
  expect(unfinished).toEqual(patienceMs > 60_000 ? undefined : { resumeAt, left: 41 });
  if (unfinished) await shop.github.clock.sleep(60_000);
  await shop.sync();
  expect(shop.repo.issues()).toHaveLength(61);
  await shop.expectSettled();
});

test.each(["401", "502"])("a read that fails with %s is never taken for a removed plan", async (shape) => {
  const shop = await synced(SHOP, { files: { ".github/stepsync.yml": "bots: []\n" } });
  shop.github.faults.next("failed-read", { shape });
  await shop.sync();

  shop.github.faults.next("failed-read", { shape, times: 1000 });
  await expect(shop.sync()).rejects.toThrow("GitHub:");

  shop.github.faults.stop();
  await shop.sync();
  expect(shop.github.writes).toEqual([]);
});

test("a create whose reply is lost is found although every list lags, past a newer pull request", async () => {
  const shop = hub({ [PLAN]: planText(SHOP) }, { faults: { "label-lag": 1 } });
  const { faults } = shop.github;
  faults.next("lost-reply", { match: "createIssue" });
  // The two lists are asked for together, and only the first lags.
  const lagged = new Set();
  const first = (request) =>
    /pullRequests\(first: 100/.test(request.query) && !lagged.has(request) && !!lagged.add(request);
  faults.next("list-lag", { match: first, times: 1000 });
  shop.github.beforeRequest(() => {
    if (shop.repo.issues().length === 0 || shop.repo.pulls().length > 0) return;
    shop.maintainer.push({ "README.md": "New\n" }, { branch: "readme" });
    shop.maintainer.openPull({ head: "readme" });
  });

  await shop.sync();

  expect(shop.repo.issues()).toHaveLength(4);
});

test("a command that was refused before a crash does not succeed out of turn after it", async () => {
  const shop = await synced(SHOP);
  const { number } = shop.tracking();
  const early = shop.maintainer.comment(number, "/project complete pay");
  shop.maintainer.comment(number, "/project complete cart");

  await killedAt(shop, () => shop.repo.commits().length > 1);
  await shop.sync();

  expect(shop.repliesTo(number, early)).toEqual([expect.stringContaining("❌")]);
  expect(SHOP.map(({ id }) => shop.step(id).state)).toEqual(["closed", "open", "open"]);
});

test("a closing is not undone before its refusal has been posted", async () => {
  const shop = await synced(SHOP);
  const { number } = shop.step("pay");
  shop.maintainer.close(number);
  shop.github.faults.next("partial-batch", { match: "updateIssue", after: 1 });

  await shop.sync();

  expect(shop.github.faults.struck).toHaveLength(1);
  expect(shop.step("pay")).toMatchObject({
    state: "open",
    comments: [{ body: expect.stringContaining("❌") }],
  });
});

test.each([0, 1, 2, 3])(
  "an edit has one reply if the batch with it is cut after %i writes",
  async (after) => {
    const shop = await synced(SHOP);
    const { number } = shop.step("cart");
    const { faults } = shop.github;
    shop.maintainer.edit(number, { title: "Basket" });
    faults.next("partial-batch", { match: "addComment", shape: "502", after });
    faults.unreadable = { kinds: ["IssueComment"], ms: 2000 };
    faults.rates = { "new-unreadable": 1 };

    await shop.sync();
    await shop.github.clock.sleep(3000);

    expect(faults.struck.map(({ kind }) => kind)).toContain("partial-batch");
    expect(shop.step("cart").comments).toEqual([expect.objectContaining({ author: "github-actions[bot]" })]);
    await shop.expectSettled();
  },
);

test.each([
  ["was committed long before", "start cart", true],
  ["was refused", "start pay", false],
])(
  "a command that %s is answered once, though its reply cannot be read at first",
  async (_, words, isKilled) => {
    const shop = await synced(SHOP);
    const { faults, clock } = shop.github;
    const command = shop.maintainer.comment(1, `/project ${words}`);
    if (isKilled) await killedAt(shop, () => shop.repo.commits().length > 1);
    else faults.next("partial-batch", { match: "addComment", shape: "502", after: 2 });
    await clock.sleep(600_000);
    faults.unreadable = { kinds: ["IssueComment"], ms: 2000 };
    faults.rates = { "new-unreadable": 1 };

    await shop.sync();
    await shop.sync();

    expect(shop.repliesTo(1, command)).toHaveLength(1);
  },
);

test("a command that became pending before a crash is not called refused while the plan is invalid", async () => {
  const shop = await guarded(SHOP);
  const { number } = shop.tracking();
  const command = shop.maintainer.comment(number, "/project complete cart");
  await killedAt(shop, () => shop.ourPull() !== undefined);

  await shop.land({ [PLAN]: "steps: [" });
  await shop.sync();
  await shop.land({ [PLAN]: `${planText(SHOP)}# Mended\n` });

  expect(shop.repliesTo(number, command)).toEqual([expect.stringContaining("is recorded")]);
  expect(shop.step("cart").state).toBe("closed");
});

test.each([1, 2, 4, 7])("a renaming cut short after %i writes keeps the plan's issues", async (after) => {
  const shop = await synced(SHOP);
  shop.maintainer.push({ [PLAN]: null, ".claude/projects/store.yaml": planText(SHOP) });
  shop.github.faults.next("partial-batch", { match: "updateIssue", after });

  await shop.sync();

  expect(shop.github.faults.struck).toHaveLength(1);
  expect(shop.repo.issues().map(({ labels }) => labels.filter((name) => name.startsWith("plan:")))).toEqual(
    Array(4).fill(["plan:store"]),
  );
  await shop.expectSettled();
});

test("twins that appear all the same close as duplicates of the oldest", async () => {
  const shop = await synced(SHOP);
  const { number, title, body, labels } = shop.step("cart");
  const twin = shop.repo.as("actions").openIssue({ title, body, labels });

  await shop.sync();

  expect(shop.repo.issue(twin.number)).toMatchObject({ state: "closed", stateReason: "duplicate" });
  expect(shop.repo.issue(number).state).toBe("open");
  await shop.expectSettled();
});
