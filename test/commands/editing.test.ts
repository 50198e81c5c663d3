import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { PLAN, planText, project } from "../support/project.ts";

const shop = () => project({ [PLAN]: planText([{ id: "a" }, { id: "b", deps: ["a"] }, { id: "c" }]) });
const steps = (repo) => parse(repo.read()).steps;

test("add takes a place, typed dependencies and outputs", async () => {
  const repo = shop();
  await repo.run(
    "add",
    "Take",
    "payment",
    "--after",
    "a",
    "--deps",
    "1,c:related",
    "--outputs",
    "x/{a,b}.ts, y/",
  );
  expect(steps(repo)[1]).toEqual({
    id: "take-payment",
    name: "Take payment",
    status: "pending",
    deps: ["a", { id: "c", type: "related" }],
    outputs: ["x/{a,b}.ts", "y/"],
  });
});

test("a step added after a removal does not take the removed step's id", async () => {
  const repo = shop();
  const first = await repo.json("add", "Support C++");
  await repo.run("remove", "4");
  expect((await repo.json("add", "Support C#")).step.id).not.toBe(first.step.id);
});

test.each([
  [["add", "x", "--id", "a"], 1, "belongs to step 1"],
  [["add", "x", "--deps", "nothing"], 2, "no step `nothing`"],
  [["add", "x", "--outputs", "../x"], 1, "outside the repository"],
  [["add", " "], 2, "NAME is empty"],
  [["remove", "a"], 1, "dependency of step 2"],
  [["set-deps", "a", "b"], 1, "a → b → a"],
  [["set-deps", "a", "a"], 1, "depends on itself"],
  [["set-deps", "c", "a:"], 2, "not a dependency type"],
  [["move", "a", "4"], 2, "from 1 to 3"],
  [["add-comment", "a", ""], 2, "TEXT is empty"],
  [["new", "shop"], 1, "exists already"],
  [["new", "../up"], 2, "cannot name a plan"],
  [["archive"], 1, "3 unfinished steps"],
  [["restore"], 2, "No plan is archived"],
  [["start", "9"], 2, "It has 3 steps"],
  [["start", "#4"], 2, "--remote"],
  [["start"], 2, "STEP is missing"],
  [["start", "1", "now"], 2, "one word too many"],
  [["start", "1", "--froce"], 2, "Did you mean --force?"],
  [["start", "1", "--owner"], 2, "needs a value"],
  [["compleet", "1"], 2, "stepsync complete"],
  [["status", "--plan", "blog"], 2, 'no plan "blog"'],
])("%j is refused with exit %i, and changes nothing", async (argv, code, cause) => {
  const repo = shop();
  const before = repo.read();
  expect(await repo.run(...argv)).toEqual({ code, out: "", err: expect.stringContaining(cause) });
  expect((await repo.json(...argv)).error).toContain(cause);
  expect(repo.read()).toBe(before);
});

test.each([
  [["move", "a", "3"], "bca"],
  [["move", "c", "--before", "a"], "cab"],
  [["move", "a", "--after", "b"], "bac"],
  [["move", "b", "--after", "b"], "abc"],
  [["remove", "a", "--force"], "bc"],
])("%j leaves the order %s", async (argv, order) => {
  const repo = shop();
  await repo.run(...argv);
  expect(Object.keys(await repo.states()).join("")).toBe(order);
});

test("notes and comments are set, and notes can be cleared", async () => {
  const repo = shop();
  await repo.run("set-notes", "c", "--", "--force", "is", "text");
  await repo.run("add-comment", "c", "Paused", "--author", "reviewer");
  expect(steps(repo)[2]).toMatchObject({ notes: "--force is text", comments: [{ author: "reviewer" }] });
  await repo.run("set-notes", "c", "");
  expect(steps(repo)[2].notes).toBeUndefined();
});

test("an id names only its own step, however many others start with it", async () => {
  const repo = project({ [PLAN]: "steps:\n- id: api\n- id: api.1\n- id: api.10\n" });
  await repo.run("complete", "api");
  expect(await repo.states()).toEqual({ api: "done", "api.1": "ready", "api.10": "ready" });
});

test("a number that is one step's position and another's id is refused, with a way to name each", async () => {
  const repo = project({ [PLAN]: "steps:\n- id: 2\n- id: 1\n" });
  expect((await repo.run("complete", "1")).err).toContain("Write `shop/2` or `shop/1`.");
  await repo.run("complete", "shop/1");
  expect(await repo.states()).toEqual({ 1: "done", 2: "ready" });
});

test("plans are made, chosen, archived and restored", async () => {
  const repo = shop();
  repo.write({ ".claude/projects/blog.yaml": planText([{ id: "post", deps: ["shop/c"] }]) });
  expect(await repo.run("start", "1")).toMatchObject({
    code: 2,
    err: expect.stringContaining("`blog`, `shop`"),
  });
  await repo.run("switch", "shop");
  await repo.run("complete", "c");
  await repo.run("start", "1");
  expect((await repo.run("换项目", "blog")).out).toContain('Still in progress in "shop": step 1');

  const text = repo.read();
  await repo.run("archive", "shop", "--force");
  expect(existsSync(join(repo.root, PLAN))).toBe(false);
  expect(await repo.json("list")).toMatchObject({ plans: [{ name: "blog" }], archived: ["shop"] });
  expect(await repo.states()).toEqual({ post: "ready" });
  expect((await repo.run("new", "shop")).err).toContain("restore shop");
  await repo.run("restore");
  expect(repo.read()).toBe(text);

  await repo.run("新建", "后台重构", "--context", "目标：迁移");
  expect(await repo.json("add", "用户页面")).toMatchObject({ plan: "后台重构", step: { id: "用户页面" } });
  expect(parse(repo.read(".claude/projects/后台重构.yaml")).context).toBe("目标：迁移");
});
