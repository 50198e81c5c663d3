import { expect, test } from "vitest";
import { parse } from "yaml";
import { isProgressOnly } from "../../shared/plan/field-changes.ts";
import { parseProjectFile } from "../../shared/plan/project-file.ts";
import { FIELDS } from "../../shared/plan/step-fields.ts";
import { PLAN, planText, project } from "../support/project.ts";

const PROGRESS = {
  status: "in_progress",
  owner: "ana",
  started: "2026-01-02",
  finished: "2026-01-05",
  hold: "Legal",
  met: ["#88"],
  summary: "Half",
  evidence: { level: "outputs", since: "1234567", changed: ["pay.ts +2 -1 @abcdef0"], more: 3 },
  checkpoint: { done: "Form" },
  comments: [{ author: "ben", text: "Soon" }],
};
const WORK = {
  id: "payment",
  name: "Take payment",
  phase: "Two",
  parent: "docs",
  priority: "high",
  labels: ["backend"],
  issue: 12,
  optional: true,
  parallel: true,
  deps: ["cart", { id: "docs", type: "related" }],
  outputs: ["pay.ts", { path: "a.ts", contains: ["pay"] }, { path: "b.ts", absent: true }],
  waived: ["pay.ts"],
  verify: ["npm test", "npm run lint"],
  notes: "By card",
};
const steps = (fields = {}) => [{ id: "cart" }, { id: "docs" }, { id: "pay", ...fields }];
const read = (text) => parseProjectFile(PLAN, text).plan;
const BEFORE = planText(steps());

test("every field survives export and import", async () => {
  const full = { ...WORK, ...PROGRESS };
  expect(Object.keys(full).sort()).toEqual(FIELDS.map(({ name }) => name).sort());
  const repo = project({ [PLAN]: planText(steps(full)) });

  // Two plans of one repository cannot name the same issue.
  const other = project({ "out.json": (await repo.run("export", "--to", "json")).out });
  await other.run("import", "out.json", "--plan", "copy");

  expect(parse(other.read(".claude/projects/copy.yaml")).steps[2]).toEqual(full);
});

test.each([
  ...Object.entries(PROGRESS).map(([name, value]) => [name, true, planText(steps({ [name]: value }))]),
  ["a session", true, `${BEFORE}sessions: [Began]\n`],
  ["the layout", true, `# Ours\n${BEFORE}`],
  ...Object.entries(WORK).map(([name, value]) => [name, false, planText(steps({ [name]: value }))]),
  ["the order", false, planText(steps().reverse())],
  ["the number of steps", false, planText(steps().slice(0, 2))],
  ["the lock", false, `${BEFORE}locked: true\n`],
  ["the limit", false, `${BEFORE}max_in_progress: 2\n`],
  ["the context", false, `${BEFORE}context: Other\n`],
])("a change to %s is progress only: %s", (_, expected, after) => {
  expect(isProgressOnly(read(BEFORE), read(after))).toBe(expected);
  expect(isProgressOnly(read(after), read(BEFORE))).toBe(expected);
});

test("making or removing a plan is more than progress", () => {
  expect([isProgressOnly(undefined, read(BEFORE)), isProgressOnly(read(BEFORE), undefined)]).toEqual([
    false,
    false,
  ]);
});

test.each([
  [["false", "echo lint || true"], 1],
  [["false", "echo a; echo b"], 1],
  [["true # fine", "false"], 1],
  [["exit 0", "false"], 1],
  [["cd nowhere", "echo lint || true"], 1],
  [["cd web", "export PAGE=index.html", "test -f $PAGE"], 0],
  [["cd web && test -f index.html", "test -d web"], 0],
])("with verify: %j, check --verify exits %i", async (verify, code) => {
  const repo = project({ [PLAN]: planText([{ id: "a", status: "done", verify }]), "web/index.html": "" });
  expect((await repo.run("check", "--verify")).code).toBe(code);
});

test("the verify command that fails is named, and show --json gives a command that fails too", async () => {
  const verify = ["true", "test -f gone", "echo lint || true"];
  const repo = project({ [PLAN]: planText([{ id: "a", status: "done", verify }]) });

  expect((await repo.run("check", "--verify")).out).toContain("`test -f gone` ended with exit code 1");
  expect((await repo.json("show", "a")).step.verify).toBe("true && test -f gone && (echo lint || true)");
});
