import { expect, test } from "vitest";
import { parse } from "yaml";
import { guarded } from "../support/guarded.ts";
import { hub, synced } from "../support/hub.ts";
import { PLAN, planText, project } from "../support/project.ts";
import { runnerFor, WORKFLOWS } from "../support/runner.ts";

const STRANGER = "none-stranger";
const waitingOn = (...deps) => ({ [PLAN]: planText([{ id: "pay", deps }]) });
const metOf = (shop) => parse(shop.plan()).steps[0].met;
const isReady = (shop) => shop.step("pay").labels.includes("project:ready");

/** A step that waits on a stranger's issue 1. */
async function waiting(files = {}) {
  const shop = hub(files);
  shop.repo.as(STRANGER).openIssue({ title: "Keys" });
  await shop.push(waitingOn("#1"));
  return shop;
}

/** A step that waits on a stranger's issue in another repository. */
async function waitingElsewhere(options = {}, token = "actions") {
  const shop = hub(waitingOn("acme/infra#1"));
  const infra = shop.github.addRepo("acme/infra", options);
  infra.as(options.private ? "write-maintainer" : STRANGER).openIssue({ title: "Keys" });
  await shop.sync({ token });
  return { ...shop, infra };
}

test("a writer's closing starts one runner, which records it once and frees the step", async () => {
  const shop = await waiting(WORKFLOWS);
  const runner = runnerFor(shop);
  expect(shop.repo.issue(1)).toMatchObject({ labels: ["project:awaited"], comments: [] });
  expect(shop.step("pay").labels).toContain("project:blocked");
  shop.github.clearLogs();
  await shop.expectSettled();
  expect(shop.github.requests).toHaveLength(2);

  shop.maintainer.close(1);
  await runner.settle();

  expect(runner.started).toEqual(["issues.closed"]);
  expect([metOf(shop), isReady(shop), shop.repo.issue(1).labels]).toEqual([["#1"], true, []]);
  expect(shop.step("pay").comments).toMatchObject([{ body: expect.stringContaining("unblocked") }]);
  shop.maintainer.reopen(1);
  await shop.expectSettled();
});

test.each([
  ["no write permission", (shop) => shop.repo.as(STRANGER).close(1)],
  ["without being completed", (shop) => shop.maintainer.close(1, "not_planned")],
  ["cannot be read", (shop) => shop.repo.as("admin-owner").deleteIssue(1)],
])("the step goes on waiting, and says: %s", async (said, act) => {
  const shop = await waiting();
  act(shop);

  await shop.handle(shop.github.webhooks.last("issues"));

  expect([metOf(shop), isReady(shop)]).toEqual([undefined, false]);
  expect(shop.step("pay").body).toContain(said);
  await shop.expectSettled();
});

test("only a writer can record it by hand", async () => {
  const shop = await waiting();
  await shop.say(shop.step("pay").number, "/project met #1", STRANGER);
  expect(metOf(shop)).toBeUndefined();

  await shop.say(shop.step("pay").number, "/project met #1");

  expect([metOf(shop), isReady(shop)]).toEqual([["#1"], true]);
});

test("a dependency that is complete already is recorded by the run that adds it", async () => {
  const shop = await synced([{ id: "pay" }, { id: "cart" }]);
  shop.maintainer.push({ "a.ts": "work" }, { branch: "a" });
  const { number } = shop.maintainer.openPull({ head: "a" });
  shop.maintainer.merge(number);

  await shop.say(shop.step("pay").number, `/project set-deps #${number},#${shop.step("cart").number}`);

  expect(parse(shop.plan()).steps[0]).toMatchObject({ deps: [`#${number}`, "cart"], met: [`#${number}`] });
  await shop.expectSettled();
});

test("another step's issue counts when that step is done, and not when a refused closing stands", async () => {
  const shop = await synced([{ id: "pay" }, { id: "cart", outputs: ["cart.ts"] }]);
  const cart = shop.step("cart").number;
  await shop.push({
    [PLAN]: planText([
      { id: "pay", deps: [`acme/shop#${cart}`] },
      { id: "cart", outputs: ["cart.ts"] },
    ]),
  });
  shop.maintainer.close(cart);
  await shop.sync();
  expect(metOf(shop)).toBeUndefined();

  await shop.say(cart, "/project complete --force");

  expect(isReady(shop)).toBe(true);
});

test("on a protected branch it is progress, which counts before it is merged", async () => {
  const shop = await guarded([{ id: "pay", deps: ["#3"] }]);
  shop.maintainer.close(shop.maintainer.openIssue({ title: "Keys" }).number);

  await shop.sync();

  expect([metOf(shop), isReady(shop)]).toEqual([undefined, true]);
  await shop.expectSettled();
  shop.maintainer.merge(shop.ourPull().number);
  await shop.sync();
  expect([metOf(shop), shop.ourPull()]).toEqual([["#3"], undefined]);
});

test("another repository is looked at on the schedule, where its author's closing does not count", async () => {
  const shop = await waitingElsewhere();
  shop.infra.as(STRANGER).close(1);
  await shop.catchUp();
  expect(shop.step("pay").body).toContain("no write permission");

  shop.infra.as("write-maintainer").reopen(1);
  shop.infra.as("write-maintainer").close(1);
  shop.github.clearLogs();
  await shop.expectSettled();
  expect(shop.github.requests).toHaveLength(2);
  await shop.catchUp();

  expect([metOf(shop), isReady(shop)]).toEqual([["acme/infra#1"], true]);
});

test.each(["actions", "write-maintainer"])(
  "a private repository is not read, by %s either",
  async (token) => {
    const shop = await waitingElsewhere({ private: true }, token);
    shop.infra.as("write-maintainer").close(1);

    await shop.catchUp({ token });

    expect(metOf(shop)).toBeUndefined();
    expect(shop.step("pay").body).toContain("acme/infra#1 cannot be read");
    await shop.expectSettled({ token });
  },
);

test("a clone knows offline what is met", async () => {
  const repo = project({ [PLAN]: planText([{ id: "pay", deps: ["#88", "acme/infra#77"], met: ["#88"] }]) });
  expect((await repo.run("blocked")).out).toMatch(/waits on acme\/infra#77\n/);
  expect((await repo.run("start", "pay")).code).toBe(1);

  expect((await repo.run("met", "pay", "Acme/Infra#77")).out).toContain("now ready");
  await repo.run("add", "Ship", "--deps", "#90");

  expect(parse(repo.read()).steps).toMatchObject([{ met: ["#88", "acme/infra#77"] }, { deps: ["#90"] }]);
});

test.each([
  ["deps: [#88]", "YAML reads #88 as the start of a comment"],
  ["deps: [cart, #88]", "YAML reads #88 as the start of a comment"],
  ["deps: [acme/infra#77,#88]", "YAML reads #88 as the start of a comment"],
  ["deps: #88", '"#88" is read as a comment'],
  ["deps: [https://github.com/acme/infra/issues/77]", '"owner/name#77"'],
  ["issue: #12", '"#12" is read as a comment'],
  ["issue: SHOP-12", "no issue is adopted"],
])("%s gets a message that names the cause", async (row, cause) => {
  const repo = project({ [PLAN]: `steps:\n  - id: cart\n  - id: pay\n    ${row}\n    name: Pay\n` });
  const { out } = await repo.run("check");
  expect(out).toContain("shop.yaml:4:");
  expect(out).toContain(cause);
});
