import fc from "fast-check";
import { expect, test } from "vitest";
import { hub, markerOf, synced } from "../support/hub.ts";
import { PLAN, planText } from "../support/project.ts";

const SETTINGS = ".github/stepsync.yml";
const FAMILY = [{ id: "pay" }, { id: "card", parent: "pay" }, { id: "cvc", parent: "card" }, { id: "ship" }];
const chain = (ids) => ids.map((id, index) => ({ id, ...(index > 0 && { parent: ids[index - 1] }) }));

/** The id in the marker of the issue above each step's. The tracking issue's is empty. */
const parents = (shop) =>
  Object.fromEntries(
    shop
      .steps()
      .flatMap(({ body, parent }) =>
        parent ? [[markerOf(body).id, markerOf(shop.repo.issue(parent).body).id]] : [],
      ),
  );

async function settle(shop) {
  for (let runs = 0; runs < 12; runs++) {
    const before = shop.github.writes.length;
    await shop.sync();
    if (shop.github.writes.length === before) return;
    await shop.github.clock.sleep(3_600_000);
  }
  throw new Error("The mirror never settles.");
}

test("a parent's issue is its children's parent issue, and follows the plan", async () => {
  const shop = await synced(FAMILY);
  expect(parents(shop)).toEqual({ pay: "", card: "pay", cvc: "card", ship: "" });
  await shop.expectSettled();

  await shop.say(shop.step("cvc").number, "/project complete");
  expect(shop.step("card").labels).toContain("project:ready");

  await shop.push({ [PLAN]: planText([{ id: "ship" }, { id: "cvc" }, { id: "card", parent: "cvc" }]) });
  expect(parents(shop)).toEqual({ ship: "", cvc: "", card: "cvc" });
  expect(shop.steps()).toHaveLength(4);
  await shop.expectSettled();
});

test("canceling a parent closes the issues below it, and reopening it opens them", async () => {
  const shop = await synced(FAMILY);
  await shop.say(shop.step("pay").number, "/project cancel");
  expect(shop.step("cvc")).toMatchObject({ state: "closed", stateReason: "not_planned" });
  await shop.say(shop.step("pay").number, "/project reopen");
  expect(shop.step("cvc").state).toBe("open");
});

test.each([2, 3, 4, 5, 6])(
  "a last child's removal that is cut after %i writes is finished",
  async (after) => {
    const shop = await synced(FAMILY);
    shop.maintainer.push({ [PLAN]: planText(FAMILY.filter(({ id }) => id !== "cvc")) });
    shop.github.faults.next("partial-batch", { match: "removeSubIssue", after });

    await shop.sync();

    expect(shop.github.faults.struck).toHaveLength(1);
    expect(shop.step("cvc")).toMatchObject({ stateReason: "not_planned", parent: undefined });
    await shop.expectSettled();
  },
);

test("a finished last child is retired, though its parent's marker was erased as it was removed", async () => {
  const shop = await synced(FAMILY);
  await shop.say(shop.step("cvc").number, "/project complete");
  shop.maintainer.edit(shop.step("card").number, { body: "Gone" });

  await shop.push({ [PLAN]: planText(FAMILY.filter(({ id }) => id !== "cvc")) });

  expect([markerOf(shop.step("cvc").body).retired, shop.step("cvc").parent]).toEqual(["gone", undefined]);
  await shop.expectSettled();
});

test("a deleted parent issue is made again, and its children keep theirs", async () => {
  const shop = await synced(FAMILY);
  shop.repo.as("admin-owner").deleteIssue(shop.step("pay").number);
  await shop.catchUp();
  expect(parents(shop)).toEqual({ pay: "", card: "pay", cvc: "card", ship: "" });
  expect(shop.steps()).toHaveLength(4);
});

test("more than 100 children go into groups below their parent", async () => {
  const children = Array.from({ length: 101 }, (_, n) => ({ id: `s${n}`, parent: "pay" }));
  const shop = await synced([{ id: "pay" }, ...children]);
  await settle(shop);
  expect(shop.groups().map(({ title, parent }) => [title, parent])).toEqual(
    [1, 2].map((part) => [`Build pay, part ${part}`, shop.step("pay").number]),
  );
  expect(Object.keys(parents(shop))).toHaveLength(102);
});

test("past eight levels steps stand side by side, and any rearrangement keeps within GitHub's limits", async () => {
  const ids = [..."abcdefghij"];
  const shop = await synced(chain(ids));
  expect(parents(shop)).toMatchObject({ f: "e", g: "f", h: "f", j: "f" });
  for (const order of [
    ids.toReversed(),
    ...fc.sample(fc.shuffledSubarray(ids, { minLength: 10 }), { seed: 1, numRuns: 6 }),
  ]) {
    shop.maintainer.push({ [PLAN]: planText(chain(order)) });
    await settle(shop);
    expect(parents(shop)).toEqual(
      Object.fromEntries(order.map((id, n) => [id, order[Math.min(n - 1, 5)] ?? ""])),
    );
  }
  expect(shop.steps()).toHaveLength(10);
});

async function mirrored(path, text, source = path) {
  const shop = hub({ [SETTINGS]: `sources: ${JSON.stringify([source])}`, [path]: text });
  await shop.sync();
  return shop;
}
const openTitles = (shop) => shop.steps().flatMap(({ state, title }) => (state === "open" ? title : []));

test.each([
  [
    "a typo is mended",
    "- [ ] Mix the duogh\n- [ ] Bkae\n",
    "- [ ] Mix the dough\n- [ ] Bake\n",
    ["Mix the dough", "Bake"],
  ],
  [
    "a remark is added",
    "- [ ] Mix the dough\n",
    "- [ ] Mix the dough (ask Ana first)\n",
    ["Mix the dough (ask Ana first)"],
  ],
  [
    "tasks are renumbered",
    "- [ ] 1. Mix\n- [ ] 2. Bake\n",
    "- [ ] 1. Shop\n- [ ] 2. Mix\n- [ ] 3. Bake\n",
    ["Mix", "Bake", "Shop"],
  ],
  [
    "both happen",
    "- [ ] T001 Mix\n- [ ] T002 Bake the laof\n",
    "- [ ] T001 Shop\n- [ ] T002 Mix\n- [ ] T003 Bake the loaf\n",
    ["Mix", "Bake the loaf", "Shop"],
  ],
  [
    "one is reworded",
    "- [ ] 1. Mix\n- [ ] 2. Bake\n- [ ] 3. Eat\n",
    "- [ ] 1. Mix\n- [ ] 2. Roast it\n- [ ] 3. Eat\n",
    ["Mix", "Roast it", "Eat"],
  ],
])("tasks keep their issues when %s", async (_, before, after, titles) => {
  const shop = await mirrored("TODO.md", before);
  await shop.push({ "TODO.md": after });
  expect([openTitles(shop), shop.steps().length]).toEqual([titles, titles.length]);
  await shop.expectSettled();
});

test("tasks with one text keep their order, and a task that differs in a number is another", async () => {
  const shop = await mirrored("TODO.md", "- [ ] 1. Test\n- [ ] 2. Test\n- [ ] 9. Move shard 3\n");
  const before = ["1", "2", "9"].map((id) => shop.step(id).number);
  await shop.push({ "TODO.md": "- [ ] 1. Move shard 4\n- [ ] 2. Test\n- [ ] 3. Test\n" });
  expect(["2", "3"].map((id) => shop.step(id).number)).toEqual(before.slice(0, 2));
  expect(shop.repo.issue(before[2]).state).toBe("closed");
});

test.each([
  [".kiro/specs/bread/tasks.md", "bread", "- [ ] 1. Mix\n- [ ]* 1.1 Test\n- [ ] 2. Bake\n- [ ] 2.1 Test\n"],
  [
    "conductor/tracks/rye/plan.md",
    "plan",
    "- [x] Task: Mix 9c01d2e\n- [ ] **Task:** Bake\n  - [ ] Heat the oven\n",
  ],
])("%s keeps the issues that 0.1.0 made of it as a plain checklist", async (path, name, text) => {
  // 0.1.0 named each step by all the text after its box, and nested none.
  const steps = [...text.matchAll(/\[(.)\] ?(.*)/g)].map(([, mark, all], n) => ({
    id: `from-text-${"abcd"[n]}`,
    name: all,
    status: mark === "x" ? "done" : "pending",
  }));
  const old = `.claude/projects/${name}.yaml`;
  const shop = hub({ [old]: planText(steps) });
  await shop.sync();
  await shop.push({ [old]: null, [SETTINGS]: `sources: [${path}]`, [path]: text });
  expect(shop.repo.issues()).toHaveLength(steps.length + 1);
  expect(shop.steps().map(({ title }) => title)).toEqual(
    steps.map(({ name }) => /(Mix|Test|Bake|Heat.*)/.exec(name)[1]),
  );
  await shop.expectSettled();
});

test.each(["openspec/changes/oven/tasks.md", "openspec/changes/*/tasks.md"])(
  "the source %s is archived when OpenSpec archives it",
  async (source) => {
    const path = "openspec/changes/oven/tasks.md";
    const shop = await mirrored(path, "- [x] 1.1 Heat\n", source);
    await shop.push({
      [path]: null,
      "openspec/changes/archive/2026-05-01-oven/tasks.md": "- [x] 1.1 Heat\n",
    });
    expect(shop.tracking()).toMatchObject({ state: "closed", body: expect.stringContaining("archived") });
    expect(shop.step("1.1").stateReason).toBe("completed");
    await shop.expectSettled();
  },
);

test("an id that names a step in a numbered file stays text", async () => {
  const features = [
    { id: 1, title: "A", dependencies: ["@write-maintainer"] },
    { id: "@write-maintainer", title: "B" },
  ];
  const shop = await mirrored("feature_list.json", JSON.stringify(features));
  const replies = await shop.say(shop.tracking().number, "/project next");
  for (const text of [shop.tracking().body.replace(/(`{3,}).*?\1|`.*?`/gs, ""), ...replies])
    expect(text).not.toContain("@write-maintainer");
});
