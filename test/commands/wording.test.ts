import { expect, test } from "vitest";
import { parse } from "yaml";
import { synced } from "../support/hub.ts";
import { PLAN, planText, project } from "../support/project.ts";

const STEPS = [{ id: "cart" }, { id: "pay", deps: ["cart"] }, { id: "docs" }];
const stored = (shop) => parse(shop.plan()).steps;

test.each(["1, 2", "2,1", "1 and 2", "cart, pay", "1，2", "cart, and shop/pay"])(
  "complete %s finishes both",
  async (words) => {
    const repo = project({ [PLAN]: planText(STEPS) });
    expect((await repo.run("complete", ...words.split(" "))).code).toBe(0);
    expect(await repo.states()).toEqual({ cart: "done", pay: "done", docs: "ready" });
  },
);

test.each([
  ["remove 2, 3", [{ id: "cart" }]],
  ["assign 1, 3 ana", [{ owner: "ana" }, {}, { owner: "ana" }]],
  ["hold 1 and 3 No keys", [{ hold: "No keys" }, {}, { hold: "No keys" }]],
  ["hold 1 3 days to go", [{ hold: "3 days to go" }, {}, {}]],
  ["complete 1, all tests pass", [{ summary: "all tests pass" }, {}, {}]],
  ["defer 3 after launch", [{}, {}, { status: "deferred", comments: [{ text: "Deferred: after launch" }] }]],
])("%s", async (words, steps) => {
  const repo = project({ [PLAN]: planText(STEPS) });
  await repo.run(...words.split(" "));
  expect(parse(repo.read()).steps).toMatchObject(steps);
});

test.each([
  [
    "cancel not needed any more",
    { status: "canceled", comments: [{ text: "Canceled: not needed any more" }] },
  ],
  ["block waiting on legal", { hold: "waiting on legal" }],
  ["complete 1, 3", { status: "done", finished: "2026-01-01" }],
  ["set priority high", { priority: "high" }],
])("on a step's issue, /project %s", async (words, fields) => {
  const shop = await synced(STEPS);
  await shop.say(shop.step("docs").number, `/project ${words}`);
  expect(stored(shop)[2]).toMatchObject(fields);
});

async function onPull(ids, comment) {
  const shop = await synced(STEPS);
  shop.maintainer.push({ "a.md": "A\n" }, { branch: "work" });
  const body = ids.map((id) => `Closes #${shop.step(id).number}`).join("\n");
  const { number } = shop.maintainer.openPull({ head: "work", title: "Work", body });
  const [reply] = await shop.say(number, comment);
  const done = parse(shop.repo.file(PLAN, "work")).steps.filter(({ status }) => status === "done");
  return { reply, done: done.map(({ id }) => id) };
}

test.each([
  ["complete", ["docs"]],
  ["complete Wrote the guide", ["docs"]],
  ["complete 1 Line items", ["cart"]],
])("/project %s on a pull request that closes one step", async (words, done) => {
  expect((await onPull(["docs"], `/project ${words}`)).done).toEqual(done);
});

test("on a pull request that closes several steps, the reply names them", async () => {
  expect(await onPull(["cart", "docs"], "/project complete")).toEqual({
    done: [],
    reply: expect.stringContaining("`/project complete cart`, `/project complete docs`"),
  });
});

test("branches that complete a step on different days merge", async () => {
  const version = (fields) => planText([{ id: "cart", ...fields }]);
  const repo = project({
    base: version({}),
    ours: version({ status: "done", finished: "2026-01-02" }),
    theirs: version({ status: "done", finished: "2026-01-05" }),
  });
  expect((await repo.run("merge-driver", "base", "ours", "theirs")).code).toBe(0);
  expect(repo.read("ours")).toBe(repo.read("theirs"));
});

test.each([
  ["I'll take this one. /project start", "start"],
  ["Merged, thanks! /project complete cart.", "complete cart"],
  ["@ana /project hold waiting on legal", "hold waiting on legal"],
  ["On it 👍 /Project start", "start"],
  ["我来做。/project 开始", "开始"],
])("%j gets one hint, and changes nothing", async (body, words) => {
  const shop = await synced(STEPS);
  const { number } = shop.step("cart");
  expect(await shop.say(number, body)).toEqual([
    expect.stringContaining(`\`/project ${words}\` on a line of its own`),
  ]);
  await shop.handle(shop.github.webhooks.last("issue_comment"));
  expect([shop.plan(), shop.step("cart").comments.length]).toEqual([planText(STEPS), 2]);
});

test.each([
  "You can use /project start to claim it",
  "Just comment /project start.",
  "Run this: /project start",
  "Nice. /project start is what you want",
  "Odd. /project complete doesn't work",
  "Which one? /project start?",
  "Done. `/project complete`",
  "> I'll take it. /project start",
  "```\nMine. /project start\n```",
  "1. /project start",
  "Moved. /project files are elsewhere",
])("%j only mentions a command", async (body) => {
  const shop = await synced([{ id: "cart" }]);
  expect(await shop.say(1, body)).toEqual([]);
  expect(shop.github.requests).toEqual([]);
});

test.each([
  ["assignee", 'Did you mean "owner"?'],
  ["Due Date", "Projects board"],
  ["milestone", 'Did you mean "phase"?'],
  ["tags", 'Did you mean "labels"?'],
])("the key %s gets a warning", async (key, said) => {
  const repo = project({ [PLAN]: planText([{ id: "cart", [key]: "x", "x-due": "y" }]) });
  expect((await repo.json("status")).warnings).toEqual([
    expect.objectContaining({ fix: expect.stringContaining(said) }),
  ]);
});

test("an empty plan gets no issue until it has a step", async () => {
  const shop = await synced([]);
  expect(shop.repo.issues()).toEqual([]);
  await shop.expectSettled();
  await shop.push({ [PLAN]: planText([{ id: "cart" }]) });
  expect(shop.tracking().subIssues).toHaveLength(1);
});

test("needs_labels: false takes those labels away, and keeps the links", async () => {
  const shop = await synced(STEPS);
  await shop.push({ ".github/stepsync.yml": "needs_labels: false\n" });
  expect(shop.step("pay")).toMatchObject({
    labels: ["plan:shop", "project:blocked"],
    blockedBy: [shop.step("cart").number],
  });
  await shop.expectSettled();
});
