import { expect, test } from "vitest";
import { hub, synced } from "../support/hub.ts";
import { PLAN, planText } from "../support/project.ts";

const SHOP = [
  { id: "cart", notes: "Count the items.\n\nThen add tax." },
  { id: "pay", deps: ["cart"] },
  { id: "launch", deps: ["pay"] },
];
const many = (length) => Array.from({ length }, (_, index) => ({ id: `s${index}` }));
const renamed = (shop) => shop.maintainer.push({ [PLAN]: null, ".claude/projects/store.yaml": shop.plan() });
const occurrences = (text, part) => text.split(part).length - 1;

function bury(shop, count = 250) {
  for (let index = 0; index < count; index++) shop.maintainer.openIssue({ title: `Bug ${index}` });
}

const TYPED = "Ask legal first:\n\n```\n  rate = 0.2\n\n  cap = 5\n```";
const LATER_CHANGES = {
  "nothing else changes": () => {},
  "its step changes too": (shop) =>
    shop.maintainer.push({
      [PLAN]: planText([{ id: "cart", notes: "Other words.", status: "done" }, ...SHOP.slice(1)]),
    }),
  "its step is removed": (shop) => shop.maintainer.push({ [PLAN]: planText([{ id: "pay" }, SHOP[2]]) }),
};

test.each(Object.keys(LATER_CHANGES))(
  "text typed inside our part of a body, but outside the notes, is kept when %s",
  async (change) => {
    const shop = await synced(SHOP);
    const { number, body } = shop.step("cart");
    const typed = body.replace("<sub>Step", `${TYPED}\n\n<sub>Step`).replaceAll("\n", "\r\n");
    shop.maintainer.edit(number, { body: typed });
    LATER_CHANGES[change](shop);

    await shop.sync();
    await shop.expectSettled();
    await shop.push({ [PLAN]: planText(SHOP) });

    const [ours, theirs] = shop.repo.issue(number).body.split("<!-- /stepsync -->");
    expect(ours).toContain("Then add tax.");
    expect(ours).not.toContain("Ask legal");
    expect(theirs.endsWith(`\n\n${TYPED}`)).toBe(true);
    expect(theirs).not.toContain("Count the items");
  },
);

test("a remark typed into the tracking issue's table is kept, without the table, while the plan is invalid or not", async () => {
  const shop = await synced(SHOP);
  const type = (from, to) => shop.maintainer.edit(1, { body: shop.tracking().body.replace(from, to) });

  type("| Build pay |", "| Build pay (waits for the bank) |");
  await shop.sync();
  expect(occurrences(shop.tracking().body, "| Build cart |")).toBe(1);
  type("### Steps", "Due in June.\n\n### Steps");
  await shop.push({ [PLAN]: "steps: [" });
  await shop.push({ [PLAN]: planText(SHOP) });

  const theirs = shop.tracking().body.split("<!-- /stepsync -->")[1];
  expect([occurrences(theirs, "waits for the bank"), occurrences(theirs, "Due in June.")]).toEqual([1, 1]);
  await shop.expectSettled();
});

const CLEAN_UPS = {
  "every label is deleted": (shop) => {
    for (const { name } of shop.repo.labels()) shop.maintainer.deleteLabel(name);
  },
  "every label is deleted and the plan renamed": (shop) => {
    CLEAN_UPS["every label is deleted"](shop);
    renamed(shop);
  },
  "the tracking issue is deleted and the plan renamed": (shop) => {
    shop.repo.as("admin-owner").deleteIssue(shop.tracking().number);
    renamed(shop);
  },
};

test.each(Object.keys(CLEAN_UPS))("behind 250 newer issues, no twin is made after %s", async (accident) => {
  const shop = await synced(SHOP);
  const steps = shop.steps().map(({ number }) => number);
  bury(shop);
  CLEAN_UPS[accident](shop);

  await shop.sync();

  expect(shop.steps().map(({ number }) => number)).toEqual(steps);
  expect(shop.tracking().subIssues).toEqual(steps);
  await shop.expectSettled();
});

test.each([false, true])(
  "a plan that is renamed while a group is deleted keeps its steps' issues (labels deleted too: %s)",
  async (withLabels) => {
    const files = { ".github/stepsync.yml": "writes_per_minute: 5000\nwrites_per_hour: 5000\n" };
    const shop = await synced(many(102), { limits: false, files });
    bury(shop, 120);
    shop.repo.as("admin-owner").deleteIssue(shop.groups()[0].number);
    if (withLabels) shop.maintainer.deleteLabel("plan:shop");
    renamed(shop);

    await shop.sync();

    expect(shop.steps()).toHaveLength(102);
    expect(shop.groups("store").flatMap(({ subIssues }) => subIssues)).toHaveLength(102);
    await shop.expectSettled();
  },
);

test("issues from before the first plan are not gone through", async () => {
  const shop = hub();
  bury(shop, 900);
  await shop.github.clock.sleep(60_000);

  await shop.push({ [PLAN]: planText(SHOP) });

  expect(shop.github.requests.filter(({ query }) => /nodes \{ number body/.test(query))).toHaveLength(3);
});

test("the issues of a plan that is removed close although the tracking label is gone", async () => {
  const shop = await synced(SHOP, { files: { ".claude/projects/blog.yaml": planText([{ id: "post" }]) } });
  shop.maintainer.deleteLabel("project:tracking");

  await shop.push({ [PLAN]: null });

  expect([shop.tracking("shop"), ...shop.steps("shop")].map(({ state }) => state)).toEqual(
    Array(4).fill("closed"),
  );
});

test("the replacement of a transferred tracking issue gets the sub-issues, but an epic elsewhere keeps its own", async () => {
  const shop = await synced(SHOP);
  shop.github.addRepo("acme/other");
  const admin = shop.repo.as("admin-owner");
  const epic = admin.openIssue({ title: "Payments" });
  admin.attach(epic.number, shop.step("pay").number);
  for (const number of [epic.number, 1]) admin.transfer(number, "acme/other");

  await shop.sync();

  expect(shop.tracking().subIssues).toEqual([shop.step("cart").number, shop.step("launch").number]);
  await shop.expectSettled();
});

test.each([
  ["API", "api"],
  ["Api", "API"],
  ["café", "cafe"],
  ["ａ", "a"],
])("the ids %s and %s get a label each", async (first, second) => {
  const shop = await synced([
    { id: first, name: "One" },
    { id: second, name: "Two" },
    { id: "all", deps: [first, second] },
  ]);
  const needs = () => shop.step("all").labels.filter((name) => name.startsWith("needs:"));
  expect(needs()).toHaveLength(2);

  await shop.say(shop.step(first).number, "/project complete");

  expect(needs()).toEqual([expect.stringContaining(`needs:${second}`)]);
  await shop.expectSettled();
});
