import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { hub, synced } from "../support/hub.ts";
import { PLAN, planText } from "../support/project.ts";

const API = ".claude/projects/api.yaml";
const STEPS = [{ id: "design", status: "done" }, { id: "cart" }, { id: "pay", deps: ["cart"] }];
const fixture = (name) => readFileSync(new URL(`../formats/fixtures/${name}`, import.meta.url), "utf8");

test("a step can wait on another plan's, also once that plan is archived", async () => {
  const shop = await synced([{ id: "cart", deps: ["api/orders"] }], {
    files: { [API]: planText([{ id: "orders" }]) },
  });
  expect(shop.step("cart")).toMatchObject({
    blockedBy: [shop.step("orders").number],
    labels: expect.arrayContaining(["needs:api/orders"]),
  });

  expect(await shop.say(shop.step("orders").number, "/project complete")).toEqual([
    expect.stringContaining('of "shop"'),
  ]);
  await shop.say(shop.tracking("api").number, "/project archive");

  expect(shop.step("cart").labels).toEqual(["plan:shop", "project:ready"]);
  expect(shop.step("cart").comments).toHaveLength(1);
  await shop.expectSettled();
});

test("where several plans could be meant, the reply lists them", async () => {
  const shop = await synced(STEPS, { files: { [API]: planText([{ id: "orders" }]) } });
  const { number } = shop.maintainer.openIssue({ title: "Chat" });

  expect(await shop.say(number, "/project complete 1")).toEqual([expect.stringMatching(/`api`, `shop`/)]);
  await shop.say(number, "/project complete 1 --plan api");

  expect(shop.step("orders").state).toBe("closed");
});

test("an invalid plan does not stop the others", async () => {
  const shop = hub({ [PLAN]: planText(STEPS), [API]: "steps:\n  - id: a\n    owner: @dev\n" });

  await shop.sync();

  expect(shop.steps("shop")).toHaveLength(3);
  expect(shop.tracking("api").body).toContain("api.yaml:3:");
  await shop.expectSettled();
  await shop.push({ [API]: planText([{ id: "a" }]) });
  expect(shop.repo.issues()).toHaveLength(6);
  expect(shop.tracking("api").body).not.toContain("is invalid");
});

test("archiving closes a plan's issues, and restoring brings the same ones back", async () => {
  const shop = await synced(STEPS);
  const states = () =>
    shop.repo.issues().map(({ number, state, labels, subIssues }) => ({ number, state, labels, subIssues }));
  const before = states();

  expect(await shop.say(1, "/project archive")).toEqual([expect.stringContaining("2 unfinished steps")]);
  await shop.say(1, "/project archive --force");
  expect(shop.repo.paths()).toContain(".claude/projects/archive/shop.yaml");
  expect(shop.repo.issues().map(({ stateReason }) => stateReason)).toEqual([
    "not_planned",
    "completed",
    "not_planned",
    "not_planned",
  ]);
  await shop.expectSettled();

  await shop.say(1, "/project restore");
  expect(states()).toEqual(before);
  await shop.expectSettled();
});

test("a renamed plan file keeps its issues", async () => {
  const shop = await synced(STEPS);

  await shop.push({ [PLAN]: null, ".claude/projects/store.yml": shop.plan() });

  expect(shop.repo.issues().map(({ labels }) => labels.filter((name) => name.startsWith("plan:")))).toEqual(
    Array(4).fill(["plan:store"]),
  );
  expect(shop.step("cart", "store").state).toBe("open");
  await shop.expectSettled();
});

test("a step added after the last was removed gets an issue of its own", async () => {
  const shop = await synced(STEPS);

  await shop.say(1, "/project remove 3");
  await shop.say(1, "/project add Gift cards");

  expect(shop.repo.issue(4)).toMatchObject({ title: "Build pay", stateReason: "not_planned" });
  expect(shop.tracking().subIssues).toEqual([2, 3, 5]);
});

const inPlace = (path, text) => hub({ [path]: text, ".github/stepsync.yml": `sources: [${path}]\n` });

test.each([
  [".step/st-plan.jsonl", "st-v4.jsonl"],
  ["plan.snapshot.json", "st.snapshot.json"],
  [".autonomous/api/task_list.md", "autonomous/task_list.md"],
  ["feature_list.json", "feature_list.json"],
  ["specs/001-cart/tasks.md", "spec-kit/tasks.md"],
  ["TODO.md", "checklist.md"],
  [".taskmaster/tasks/tasks.json", "taskmaster-tangled.json"],
  [".beads/issues.jsonl", "beads.jsonl"],
])("%s is mirrored where it lies, and notifies nobody", async (path, name) => {
  const shop = inPlace(path, fixture(name));

  const { reconciled } = await shop.sync();

  const [{ steps }] = reconciled.latest.main.workspace.plans;
  const statesBelow = ({ subIssues }) =>
    subIssues
      .map((number) => shop.repo.issue(number))
      .flatMap((issue) => [issue.state, ...statesBelow(issue)]);
  expect(statesBelow(shop.tracking())).toEqual(
    steps.map(({ status }) => (["done", "canceled"].includes(status) ? "closed" : "open")),
  );
  expect(shop.repo.texts().flatMap(({ mentions }) => mentions)).toEqual([]);
  await shop.expectSettled();
});

test("a checklist keeps its issues when lines are inserted, takes ticks from comments, and keeps long text whole", async () => {
  const long = `Move @Override handling out of #34 ${"and keep going ".repeat(30)}to the end`;
  const shop = inPlace("TODO.md", `- [ ] Write docs\n- [ ] ${long}\n`);
  await shop.sync();
  expect(shop.repo.issue(3).title.length).toBeLessThanOrEqual(256);
  expect(shop.repo.issue(3).body.replaceAll("\u200B", "")).toContain(long);

  await shop.push({ "TODO.md": `- [ ] Plan\n${shop.plan("TODO.md")}` });
  await shop.say(2, "/project complete");

  expect(shop.tracking().subIssues).toEqual([4, 2, 3]);
  expect(shop.plan("TODO.md")).toContain("- [x] Write docs");
  expect(shop.repo.texts().flatMap(({ mentions }) => mentions)).toEqual([]);
});

test("a file replaced by an unrelated plan with the same ids closes the old issues and rewrites none", async () => {
  const path = ".step/st-plan.jsonl";
  const shop = inPlace(path, fixture("st-v3.jsonl"));
  await shop.sync();
  const old = shop.steps();

  await shop.push({ [path]: fixture("st-replaced.jsonl") });

  expect(old.map(({ number }) => shop.repo.issue(number))).toMatchObject(
    old.map(({ title }) => ({ title, state: "closed" })),
  );
  expect(Math.min(...shop.tracking().subIssues)).toBeGreaterThan(old.length + 1);
  await shop.expectSettled();
});

test("a mistake in a plan that another depends on gets a notice, and the link between them stays", async () => {
  const steps = [{ id: "a", status: "done", outputs: ["src/a.ts"] }, { id: "b" }];
  const other = planText([{ id: "x", deps: ["shop/a", "shop/b"] }]);
  const shop = await synced(steps, { files: { "src/a.ts": "a", ".claude/projects/other.yaml": other } });
  const before = shop.step("x");

  await shop.push({ [PLAN]: planText([steps[0], { id: "b", deps: ["nope"] }]) });

  expect(shop.tracking("shop").body).toContain("nope");
  expect(shop.step("x")).toEqual(before);
  await shop.expectSettled();

  await shop.push({ ".claude/projects/other.yaml": other.replace("Build x", "Pay by card") });
  expect(shop.step("x")).toMatchObject({ title: "Pay by card", blockedBy: before.blockedBy });
  await shop.expectSettled();
});

test("a step can wait on an archived one that has outputs", async () => {
  const archived = planText([{ id: "a", status: "done", outputs: ["src/a.ts"] }]);
  const files = { "src/a.ts": "a", ".claude/projects/archive/api.yaml": archived };

  const shop = await synced([{ id: "x", deps: ["api/a"] }], { files });

  expect(shop.step("x").labels).toContain("project:ready");
});
