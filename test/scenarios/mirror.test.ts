import { expect, test } from "vitest";
import { parse } from "yaml";
import { hub, synced } from "../support/hub.ts";
import { PLAN, planText } from "../support/project.ts";

const SHOP = [
  { id: "design", status: "done", outputs: ["docs/design.md"], summary: "One page" },
  {
    id: "cart",
    status: "in_progress",
    deps: ["design"],
    outputs: ["src/cart.ts"],
    checkpoint: { done: "- List", remaining: "- Totals" },
  },
  { id: "search", status: "blocked", deps: ["design"] },
  { id: "pay", status: "blocked", deps: ["cart"] },
  { id: "launch", deps: ["search", "pay"] },
];
const files = { "docs/design.md": "Design\n" };
const writtenTo = ({ github }) =>
  [...new Set(github.writes.flatMap(({ issue }) => issue ?? []))].sort((a, b) => a - b);

test("a plan becomes a tracking issue with ordered sub-issues, links, labels and a checkpoint", async () => {
  const shop = await synced(SHOP, { files });

  expect(shop.tracking().subIssues).toEqual(SHOP.map(({ id }) => shop.step(id).number));
  expect(shop.tracking().labels.toSorted()).toEqual(["plan:shop", "project:tracking"]);
  expect(shop.tracking().body).toContain("```mermaid");
  expect(shop.step("design")).toMatchObject({
    title: "Build design",
    state: "closed",
    stateReason: "completed",
  });
  expect(shop.step("cart").comments.map(({ body }) => body)).toEqual([expect.stringContaining("- Totals")]);
  expect(shop.step("search").labels).toContain("project:ready");
  expect(shop.step("launch").labels.toSorted()).toEqual([
    "needs:pay",
    "needs:search",
    "plan:shop",
    "project:blocked",
  ]);
  expect(shop.step("launch").blockedBy.toSorted()).toEqual([
    shop.step("search").number,
    shop.step("pay").number,
  ]);
  expect(shop.repo.labels().map(({ name }) => name)).not.toContain("stepsync:lease");
});

test.each(["actions", "write-maintainer", "app"])(
  "after a first run as %s, any host writes nothing in two requests",
  async (first) => {
    const shop = hub({ [PLAN]: planText(SHOP), ...files });
    const token = (name) => (name === "app" ? shop.repo.installationToken() : name);
    await shop.sync({ token: token(first) });

    for (const next of ["actions", "write-maintainer", "app"]) {
      shop.github.clearLogs();
      await shop.expectSettled({ token: token(next) });
      expect(shop.github.requests.length).toBeLessThanOrEqual(2);
    }
  },
);

test("the App and the Action, woken by one push, make one set of issues", async () => {
  const shop = hub(files, { latencyMs: 100 });
  shop.maintainer.push({ [PLAN]: planText(SHOP) });
  const push = shop.github.webhooks.last("push");

  await Promise.all([shop.handle(push), shop.handle(push, { token: shop.repo.installationToken() })]);

  expect(shop.repo.issues()).toHaveLength(6);
  expect(shop.step("cart").comments).toHaveLength(1);
  shop.github.clearLogs();
  await shop.handle(push);
  expect(shop.github.writes).toEqual([]);
  expect(shop.github.requests.length).toBeLessThanOrEqual(2);
});

test("completing a step makes one small commit, closes its issue, frees the next and replies once", async () => {
  const shop = await synced(SHOP, { files });
  const [before, since] = [shop.plan(), shop.repo.head().slice(0, 7)];
  await shop.push({ "src/cart.ts": "export {};" });
  shop.github.clearLogs();

  const replies = await shop.say(shop.tracking().number, "/project complete 2 Totals work");

  expect(replies).toEqual([
    expect.stringMatching(/Completed step 2.*Now ready: step 4 \(Build pay\) #5.*\/commit\//s),
  ]);
  const record = / {4}evidence:\n( {6}.*\n){4}/.exec(shop.plan())[0];
  expect(parse(record).evidence).toEqual({
    level: "outputs",
    since,
    changed: [expect.stringContaining("src/cart.ts +1 -0")],
  });
  expect(shop.plan()).toBe(
    before
      .replace("status: in_progress", "status: done")
      .replace(/ {4}checkpoint:\n.*\n.*\n/, `${record}    summary: Totals work\n    finished: 2026-01-01\n`)
      .replace(/(id: pay\n.*\n {4}status:) blocked/, "$1 pending"),
  );
  expect(shop.step("cart").state).toBe("closed");
  expect(shop.step("pay").labels.toSorted()).toEqual(["plan:shop", "project:ready"]);
  expect(shop.step("pay").comments).toHaveLength(1);
  expect(shop.repo.labels().map(({ name }) => name)).not.toContain("needs:cart");
  expect(shop.github.requests.length).toBeLessThanOrEqual(10);
  expect(writtenTo(shop)).toEqual([
    shop.tracking().number,
    shop.step("cart").number,
    shop.step("pay").number,
  ]);
  await shop.expectSettled();
});

test("a missing output, or a commenter without write permission, changes nothing", async () => {
  const shop = await synced(SHOP, { files });
  const head = shop.repo.head();

  expect(await shop.say(shop.tracking().number, "/project complete 2")).toEqual([
    expect.stringContaining("`src/cart.ts`"),
  ]);
  expect(await shop.say(shop.tracking().number, "/project complete 3", "triage-helper")).toEqual([
    expect.stringContaining("write permission"),
  ]);

  expect(shop.repo.head()).toBe(head);
  await shop.expectSettled();
});

test("an insertion writes to no other step's issue but those whose dependencies changed", async () => {
  const shop = await synced(SHOP, { files });
  const steps = [
    SHOP[0],
    { id: "logo" },
    ...SHOP.slice(1, 4),
    { ...SHOP[4], deps: ["search", "pay", "logo"] },
  ];

  await shop.push({ [PLAN]: planText(steps) });

  expect(shop.tracking().subIssues).toEqual(steps.map(({ id }) => shop.step(id).number));
  const allowed = [shop.tracking(), shop.step("logo"), shop.step("launch")].map(({ number }) => number);
  expect(writtenTo(shop).filter((number) => !allowed.includes(number))).toEqual([]);
  await shop.expectSettled();
});

test("renaming, re-identifying, reordering and removing steps keeps the other issues", async () => {
  const shop = await synced(SHOP, { files });
  const [design, cart, search, pay, launch] = SHOP.map(({ id }) => shop.step(id).number);

  await shop.push({
    [PLAN]: planText([
      { ...SHOP[4], deps: ["checkout"] },
      SHOP[0],
      { ...SHOP[1], name: "Basket" },
      { ...SHOP[3], id: "checkout", name: "Build pay" },
    ]),
  });

  expect(shop.tracking().subIssues).toEqual([launch, design, cart, pay]);
  expect(shop.repo.issue(cart).title).toBe("Basket");
  expect(shop.repo.issue(search)).toMatchObject({
    state: "closed",
    stateReason: "not_planned",
    labels: ["plan:shop"],
  });
  expect(shop.repo.issue(launch).blockedBy).toEqual([pay]);
  expect(shop.repo.issues()).toHaveLength(6);
  await shop.expectSettled();
});

test("an invalid plan gets one notice, which clears itself", async () => {
  const shop = await synced(SHOP, { files });
  const [good, body] = [shop.plan(), shop.tracking().body];

  await shop.push({ [PLAN]: good.replace("- cart", "- crat") });

  expect(shop.tracking().body).toMatch(/shop\.yaml:\d+: "pay" depends on "crat".*Change it to "cart"/);
  expect(writtenTo(shop)).toEqual([shop.tracking().number]);
  await shop.expectSettled();

  await shop.push({ [PLAN]: good });
  const content = (text) => text.slice(text.indexOf("\n"));
  expect(content(shop.tracking().body)).toBe(content(body));
});

test("a first mirror of 50 steps and 90 dependencies keeps to the limits in at most 50 requests", async () => {
  const steps = Array.from({ length: 50 }, (_, index) => ({
    id: `s${index}`,
    status: index < 17 ? "done" : "pending",
    deps: index < 5 ? [] : [`s${index - 2}`, `s${index - 5}`],
  }));
  const shop = hub({ [PLAN]: planText(steps) });

  await shop.sync();

  expect(shop.tracking().subIssues).toEqual(steps.map(({ id }) => shop.step(id).number));
  expect(shop.steps().flatMap(({ blockedBy }) => blockedBy)).toHaveLength(90);
  expect(shop.github.requests.length).toBeLessThanOrEqual(50);
  await shop.expectSettled();
});

test("addresses in plan text still lead where they did", async () => {
  const notes =
    "See https://example.com/~a/_next?x=1&y=2#3, and (https://github.com/acme/shop/issues/77). $5 to $10";
  const shop = await synced([{ id: "cart", name: notes, notes }]);

  expect(shop.step("cart").body).toContain(notes);
  expect(shop.tracking().body).toContain(
    "See <https://example.com/~a/_next?x=1&y=2#3>, and (<https://github.com/acme/shop/issues/77>). <span>$</span>5 to <span>$</span>10",
  );
});
