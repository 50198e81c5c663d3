import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { PLAN, planText, project } from "../support/project.ts";

const shop = (steps, rest = {}) => project({ [PLAN]: planText(steps, rest) });
const stored = (repo) => parse(repo.read());

describe("start", () => {
  test("records the owner, and shows the checkpoint on resuming", async () => {
    const repo = shop([{ id: "cart" }]);
    await repo.run("start", "1");
    expect(stored(repo).steps[0]).toMatchObject({ status: "in_progress", owner: "maintainer" });
    await repo.run("save", "cart", "--remaining", "totals");
    expect((await repo.run("continue", "1")).out).toBe("Resumed step 1 (Build cart).\nRemaining: totals\n");
  });

  test.each([
    [{ deps: ["cart"] }, {}, "It waits on step 1 (Build cart)."],
    [{ hold: "legal" }, {}, "It is held: legal"],
    [{ status: "in_progress", owner: "reviewer" }, {}, "It belongs to reviewer."],
    [{ status: "canceled" }, {}, "It is canceled."],
    [{}, { max_in_progress: 1 }, "The plan allows 1 in progress"],
  ])("needs --force for %j in %j", async (fields, rest, cause) => {
    const repo = shop(
      [
        { id: "cart", status: "in_progress" },
        { id: "pay", ...fields },
      ],
      rest,
    );
    const before = repo.read();
    expect(await repo.run("start", "pay")).toMatchObject({ code: 1, err: expect.stringContaining(cause) });
    expect(repo.read()).toBe(before);
    await repo.run("start", "pay", "--force");
    expect(stored(repo).steps[1]).toMatchObject({ status: "in_progress", owner: "maintainer" });
  });

  test("never restarts a done step", async () => {
    const result = await shop([{ id: "cart", status: "done" }]).run("start", "1", "--force");
    expect(result).toMatchObject({ code: 1, err: expect.stringContaining("stepsync reopen cart") });
  });
});

describe("complete", () => {
  test("writes the summary, clears the checkpoint and frees what waited; twice is a no-op", async () => {
    const repo = shop([
      { id: "cart", status: "in_progress", checkpoint: { done: "half" } },
      { id: "pay", status: "blocked", deps: ["cart"] },
      { id: "ship", status: "blocked", deps: ["cart", "pay"] },
    ]);
    expect((await repo.run("done", "1", "Cart", "works")).out).toContain("Now ready: step 2 (Build pay).");
    const once = repo.read();
    expect(parse(once).steps).toMatchObject([{}, { status: "pending" }, { status: "blocked" }]);
    expect(parse(once).steps[0]).toEqual({
      id: "cart",
      name: "Build cart",
      status: "done",
      finished: expect.stringMatching(/^\d{4}-\d\d-\d\d$/),
      summary: "Cart works",
    });
    expect((await repo.run("complete", "1", "Other words")).code).toBe(0);
    expect(repo.read()).toBe(once);
  });

  test.each(["--force", "--confirm", "confirm", "确认"])(
    "waives missing outputs only with %s",
    async (word) => {
      const repo = shop([{ id: "cart", outputs: ["here.ts", "gone.ts"] }]);
      repo.write({ "here.ts": "here" });
      expect(await repo.run("complete", "1")).toMatchObject({
        code: 1,
        err: expect.stringContaining("gone.ts"),
      });
      expect((await repo.run("complete", "1", word)).out).toContain("🎉");
      expect(stored(repo).steps[0].waived).toEqual(["gone.ts"]);
      await repo.run("reopen", "1");
      expect(stored(repo).steps[0].waived).toBeUndefined();
    },
  );

  test("says when it waits on a canceled step", async () => {
    const repo = shop([
      { id: "cart", status: "canceled" },
      { id: "pay", deps: ["cart"] },
    ]);
    expect(await repo.run("complete", "2")).toMatchObject({
      code: 1,
      err: expect.stringContaining("canceled"),
    });
  });

  test("frees a step of another plan", async () => {
    const repo = shop([{ id: "cart" }]);
    repo.write({ ".claude/projects/blog.yml": planText([{ id: "post", deps: ["shop/cart"] }]) });
    expect((await repo.json("complete", "shop/cart")).freed).toEqual(["blog/post"]);
  });
});

describe("save", () => {
  test("replaces the parts given, adds with --merge, and logs each session", async () => {
    const repo = shop([{ id: "cart", status: "in_progress", checkpoint: "mind the tax" }]);
    await repo.run("save", "1", "--done", "- list", "--remaining", "- totals");
    await repo.run("checkpoint", "1", "--done", "- list\n- badge", "--merge");
    await repo.run("保存", "1", "--remaining", "- tests", "--summary", "Nearly there");
    const { steps, sessions } = stored(repo);
    expect(steps[0].checkpoint).toEqual({
      done: "- list\n- badge",
      remaining: "- tests",
      notes: "mind the tax",
    });
    expect(sessions.map(({ summary }) => summary)).toEqual([
      "Build cart: list",
      "Build cart: list; badge",
      "Nearly there",
    ]);
  });

  test("needs a step that is ready or in progress, and something to save", async () => {
    const repo = shop([
      { id: "cart", deps: ["pay"] },
      { id: "pay", status: "in_progress" },
    ]);
    expect((await repo.run("save", "1", "--done", "x")).code).toBe(1);
    expect((await repo.run("save", "2")).code).toBe(2);
  });
});

test.each([
  ["done", ["reopen", "1"], 0, "ready"],
  ["canceled", ["reopen", "1"], 0, "ready"],
  ["in_progress", ["reopen", "1"], 0, "in_progress"],
  ["in_progress", ["hold", "1", "legal", "review"], 0, "held"],
  ["done", ["hold", "1", "legal"], 1, "done"],
  ["pending", ["hold", "1", "no"], 2, "ready"],
  ["pending", ["release", "1"], 0, "ready"],
  ["pending", ["defer", "1"], 0, "deferred"],
  ["done", ["defer", "1"], 1, "done"],
  ["pending", ["cancel", "1"], 0, "canceled"],
  ["done", ["cancel", "1"], 1, "done"],
  ["pending", ["set-status", "1", "In", "Progress"], 0, "in_progress"],
  ["pending", ["set-status", "1", "closed"], 0, "done"],
  ["done", ["set-status", "1", "queued"], 0, "ready"],
  ["pending", ["set-status", "1", "dnoe"], 2, "ready"],
  ["pending", ["开始第1步"], 0, "in_progress"],
  ["pending", ["继续", "１"], 0, "in_progress"],
  ["pending", ["第一步完成了"], 0, "done"],
  ["pending", ["Complete", "CART"], 0, "done"],
])("a %s step, after %j, gives exit %i and is %s", async (status, argv, code, state) => {
  const repo = shop([{ id: "cart", status }]);
  expect((await repo.run(...argv)).code).toBe(code);
  expect(await repo.states()).toEqual({ cart: state });
});

test.each([
  [["cancel", "2"]],
  [["remove", "2"]],
  [["set-deps", "2", ""]],
  [["set-deps", "2", "cart:related"]],
  [["set-outputs", "2", ""]],
  [["complete", "2", "--force"]],
  [["archive", "--force"]],
])("a locked plan refuses %j", async (argv) => {
  const repo = shop([{ id: "cart" }, { id: "pay", deps: ["cart"], outputs: ["pay.ts"] }], { locked: true });
  const before = repo.read();
  expect(await repo.run(...argv)).toMatchObject({ code: 1, err: expect.stringContaining("is locked") });
  expect(repo.read()).toBe(before);
  expect((await repo.run("add", "More")).code).toBe(0);
});

test("complete --verify runs the command of a step that is done, and records that it passed", async () => {
  const repo = project({ [PLAN]: planText([{ id: "cart", outputs: ["cart.ts"], verify: "test -f ok" }]) });
  repo.commit();
  repo.write({ "cart.ts": "export {};\n" });
  await repo.run("complete", "cart", "Totals", "--no-verify");
  const before = repo.read();

  expect(await repo.run("complete", "cart", "--verify")).toMatchObject({
    code: 1,
    err: expect.stringContaining("still marked done"),
  });
  expect(repo.read()).toBe(before);

  repo.write({ ok: "" });
  expect((await repo.run("complete", "cart", "--verify")).out).toContain("Evidence: verified.");
  const [[old], [now]] = [before, repo.read()].map((text) => parse(text).steps);
  expect(now).toEqual({ ...old, evidence: { ...old.evidence, level: "verified", ran: "test -f ok" } });
  expect((await repo.run("status")).out).not.toContain("not verified");
});

test("a forced step stays forced when its command passes later", async () => {
  const repo = project({ [PLAN]: planText([{ id: "cart", verify: "test -f ok" }]) });
  await repo.run("complete", "cart", "--verify", "--force");
  repo.write({ ok: "" });
  expect((await repo.run("complete", "cart", "--verify")).out).toContain(
    "Evidence: forced. Ran `test -f ok`.\n",
  );
});
