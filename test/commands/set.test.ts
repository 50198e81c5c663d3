import { expect, test } from "vitest";
import { parse } from "yaml";
import { PLAN, planText, project } from "../support/project.ts";

const B = { id: "b", name: "Pay", owner: "ben", notes: "Use cents", labels: ["api"], priority: "low" };
const shop = (top = "") => project({ [PLAN]: top + planText([{ id: "a" }, B]) });
const stepB = (repo) => parse(repo.read()).steps[1];

test.each([
  [["set", "b", "priority", "High"], { priority: "high" }],
  [["set", "b", "Title:", "Take", "payment"], { name: "Take payment" }],
  [
    ["set", "b", "--labels", "ui, needs review", "--phase", "Launch"],
    { labels: ["ui", "needs review"], phase: "Launch" },
  ],
  [["set", "b", "parent", "1"], { parent: "a" }],
  [["set", "b", "deps", "1"], { deps: ["a"] }],
  [["set", "b", "optional", "yes"], { optional: true }],
  [["set", "b", "--status", "doing", "--owner", "ana"], { status: "in_progress", owner: "ana" }],
  [["rename", "b", "Take", "payment"], { id: "b", name: "Take payment" }],
  [["assign", "b", "ana"], { owner: "ana" }],
])("%j", async (words, fields) => {
  const repo = shop();
  expect((await repo.run(...words)).code).toBe(0);
  expect(stepB(repo)).toMatchObject(fields);
});

test.each(["owner", "notes", "labels", "priority"])(
  "an empty value clears %s, and the reply quotes it",
  async (field) => {
    const repo = shop();
    expect((await repo.run("set", "b", field, "")).out).toContain(String(B[field]));
    expect(stepB(repo)).not.toHaveProperty(field);
  },
);

test.each([
  [["set", "b"], "FIELD is missing"],
  [["set", "b", "notes"], "VALUE is missing"],
  [["set", "b", "priorty", "high"], "Did you mean `priority`?"],
  [["set", "b", "priority", "soon"], "critical, high, normal, low"],
  [["set", "b", "waived", "a.ts"], "no field `waived`"],
  [["set", "b", "--outputs", "a.ts", "--status", "done"], "Outputs are missing"],
  [["rename", "b", ""], "NAME is empty"],
])("%j is refused", async (words, said) => {
  const repo = shop();
  const before = repo.read();
  expect((await repo.run(...words)).err).toContain(said);
  expect(repo.read()).toBe(before);
});

test("a locked plan takes an owner, and no rewording", async () => {
  const repo = shop("locked: true\n");
  expect((await repo.run("assign", "b", "ana")).code).toBe(0);
  expect((await repo.run("rename", "b", "Less")).err).toContain("is locked");
  expect((await repo.run("set", "b", "optional", "true")).err).toContain("is locked");
});

test("add takes the same fields", async () => {
  const repo = shop();
  await repo.run("add", "Ship", "--priority", "high", "--labels", "ops,ui", "--owner", "ana");
  expect(parse(repo.read()).steps[2]).toMatchObject({
    priority: "high",
    labels: ["ops", "ui"],
    owner: "ana",
  });
});
