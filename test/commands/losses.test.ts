import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { synced } from "../support/hub.ts";
import { PLAN, planText, project } from "../support/project.ts";

const shop = (fields) => project({ [PLAN]: planText([{ id: "cart", ...fields }]) });
const stored = (repo) => parse(repo.read()).steps[0];

test.each([
  ["pending", "defer 1"],
  ["in_progress", "defer 1"],
  ["in_progress", "hold 1 legal"],
  ["deferred", "hold 1 legal"],
  ["in_progress", "cancel 1"],
  ["in_progress", "complete 1"],
  ["in_progress", "set-status 1 pending"],
  ["pending", "set-status 1 blocked"],
  ["done", "reopen 1"],
  ["canceled", "reopen 1"],
])("a step that is %s keeps its owner and text after %s", async (status, words) => {
  const kept = { owner: "ben", summary: "So far", notes: "By card", comments: ["Soon"] };
  const repo = shop({ status, ...kept });
  expect((await repo.run(...words.split(" "))).code).toBe(0);
  expect(stored(repo)).toMatchObject(kept);
});

test("set-status gives a step to another owner, or to nobody", async () => {
  const repo = shop({ status: "in_progress", owner: "ben" });
  expect((await repo.run("set-status", "1", "pending", "--owner", "ana")).out).toContain("belongs to ana");
  expect((await repo.run("set-status", "1", "pending", "--owner", "")).out).toContain("Its owner was: ana");
  expect(stored(repo)).toEqual({ id: "cart", name: "Build cart", status: "pending" });
});

test.each([
  ["pending", "complete 1"],
  ["pending", "set-status 1 done"],
  ["in_progress", "complete 1"],
  ["deferred", "complete 1"],
])("a held step that is %s refuses %s", async (status, words) => {
  const repo = shop({ status, hold: "Legal" });
  const before = repo.read();
  const { code, err } = await repo.run(...words.split(" "));
  expect([code, repo.read()]).toEqual([1, before]);
  expect(err).toMatch(/It is held: Legal\n.*stepsync release cart/);
});

test("resuming a step leaves its hold", async () => {
  const repo = shop({ status: "in_progress", hold: "Legal" });
  expect((await repo.run("start", "1")).out).toContain("It is held: Legal");
  expect(stored(repo).hold).toBe("Legal");
});

test.each([
  [{ hold: "Legal" }, "start 1 --force", "Its hold was: Legal"],
  [{ owner: "ben" }, "start 1 --force", "Its owner was: ben"],
  [{ hold: "Legal" }, "complete 1 --force", "Its hold was: Legal"],
  [{ hold: "Legal" }, "hold 1 Budget", "Its hold was: Legal"],
  [{ summary: "First try" }, "complete 1 Again", "Its summary was: First try"],
  [{ checkpoint: { remaining: "Tax" } }, "complete 1", `Its checkpoint's "remaining" was: Tax`],
  [{ status: "done", waived: ["a.ts"] }, "reopen 1", "Its waiver was: a.ts"],
  [{ status: "done" }, "complete 1 More words", "This summary is not saved"],
])("on %j, %s says what is not kept", async (fields, words, said) => {
  expect(await shop(fields).run(...words.split(" "))).toMatchObject({
    code: 0,
    out: expect.stringContaining(said),
  });
});

test("a checkpoint's notes outlast it, and reach the next step's brief", async () => {
  const checkpoint = { notes: "Empty cells are skipped\n[loop] The agent did not mark it done." };
  const repo = project({
    [PLAN]: planText([
      { id: "cart", checkpoint },
      { id: "pay", deps: ["cart"] },
    ]),
  });

  await repo.run("complete", "1", "Reads rows");

  expect(stored(repo).summary).toBe("Reads rows\nEmpty cells are skipped");
  expect((await repo.run("brief")).out).toContain("Empty cells are skipped");
});

test.each([
  "checkpoint: {done: a, risks: Tax, remaining: b}",
  "checkpoint: {done: a, remaining: b, risks: Tax}",
  "checkpoint:\n    done: a\n    remaining: b\n    risks: Tax",
  "checkpoint:\n    risks: Tax\n    done: a\n    remaining: b",
])("complete leaves a person's own key in %j", async (checkpoint) => {
  const repo = project({ [PLAN]: `steps:\n- id: cart\n  ${checkpoint}\n` });
  await repo.run("complete", "1");
  expect(stored(repo)).toEqual({
    id: "cart",
    status: "done",
    finished: expect.any(String),
    checkpoint: { risks: "Tax" },
  });
});

test.each(["remove b --force", "set-deps c a"])(
  "%s leaves a person's own key in a dependency",
  async (words) => {
    const repo = project({
      [PLAN]: planText([{ id: "c", deps: [{ id: "a", why: "Schema" }, "b"] }, { id: "a" }, { id: "b" }]),
    });
    await repo.run(...words.split(" "));
    expect(stored(repo).deps).toEqual([{ id: "a", why: "Schema" }]);
  },
);

test("move refuses two places", async () => {
  expect((await shop({}).run("move", "1", "1", "--after", "1")).code).toBe(2);
});

test("a command cannot grow a plan past what can be read", async () => {
  const repo = project({ [PLAN]: `# ${"x".repeat(10 * 1024 * 1024 - 100)}\nsteps: [{id: cart}]\n` });
  const refused = await repo.run("set-notes", "1", "y".repeat(200));
  expect(refused).toMatchObject({ code: 1, err: expect.stringContaining("past the limit") });
  expect((await repo.run("check")).code).toBe(0);
});

describe("in a comment", () => {
  const STEPS = [{ id: "cart", status: "in_progress" }, { id: "docs" }];
  async function say(body) {
    const repo = await synced(STEPS);
    const [reply] = await repo.say(repo.step("cart").number, body);
    return { reply, repo, ...parse(repo.plan()) };
  }

  test.each([
    ["complete\nTotals work.\n\n- Tax too", 0, { status: "done", summary: "Totals work.\n\n- Tax too" }],
    ["complete shop/docs Written\r\nAnd read\r\n", 1, { summary: "Written\nAnd read" }],
    ["add Ship it\nBy post.", 2, { name: "Ship it", notes: "By post." }],
    ["add Ship --notes Soon\nBy post.", 2, { notes: "Soon\nBy post." }],
    ["hold\nLegal review", 0, { hold: "Legal review" }],
    ["hold 2\nLegal review", 1, { hold: "Legal review" }],
    ["set-notes docs\n```sql\n--\n> 1\n\n\nend\n```", 1, { notes: "```sql\n--\n> 1\n\n\nend\n```" }],
    ["add-comment Mind\nthe tax", 0, { comments: [{ text: "Mind\nthe tax" }] }],
    [
      "complete\n> Is tax in?\n\nYes.\n\n<blockquote>\nOld\n</blockquote>\nAll of it.",
      0,
      { summary: "Yes.\n\nAll of it." },
    ],
    [
      "save --done List\nDone: Totals\n> Tax?\nRemaining: Tax",
      0,
      { checkpoint: { done: "List\nTotals", remaining: "Tax" } },
    ],
  ])("the lines below are used in %j", async (body, index, fields) => {
    const { steps, reply } = await say(`/project ${body}`);
    expect(steps[index]).toMatchObject(fields);
    expect(reply).not.toContain("not used");
  });

  test("they are a new plan's context, and above a checkpoint's headings the session's summary", async () => {
    const { repo, sessions } = await say(
      "/project save\nA slow day.\nDone: List\n/project new blog\nWrite weekly.",
    );
    expect(sessions[0].summary).toBe("A slow day.");
    expect(parse(repo.plan(".claude/projects/blog.yaml")).context).toBe("Write weekly.");
  });

  test.each(["move 1 2", "start 2", "status", "set-outputs a.md"])(
    "%s says that it did not use them",
    async (words) => {
      expect((await say(`/project ${words}\nAs we agreed.`)).reply).toContain("were not used");
    },
  );

  test.each([
    "-- \nAna",
    "Sent from my iPhone",
    "> They said\n/project cancel",
    "On Fri, 1 Jan 2027 at 09:00, stepsync wrote:\n\n> Build cart",
    "On Fri, 1 Jan 2027 at 09:00, stepsync <notifications@example.com>\nwrote:\n> Build cart",
    "On Fri, 1 Jan 2027 at 09:00, stepsync <\nnotifications@example.com> wrote:\nBuild cart",
    "在 2027年1月1日，stepsync 写道：\n> Build cart",
  ])("%j is nobody's text", async (rest) => {
    const { steps, reply } = await say(`/project complete\n\n${rest}\n\n/project status\n\n${rest}`);
    expect(steps[0]).toEqual({ id: "cart", name: "Build cart", status: "done", finished: "2026-01-01" });
    expect(reply).not.toContain("not used");
  });
});
