import { expect, test } from "vitest";
import { PLAN, project } from "../support/project.ts";

const shop = (field, files = {}) => project({ [PLAN]: `steps:\n- id: a\n  ${field}\n`, ...files });

test.each([
  ["name: Fix #12 rounding", 3],
  ["name: Fix  #12", 3],
  ["name: #12 rounding", 3],
  ["name: Fix issue # 12", 3],
  ["notes: Post it in #general", 3],
  ["notes: Escape the # sign", 3],
  ["hold: #88", 3],
  ["checkpoint:\n    done: Merged #4\r", 4],
  ["comments:\n  - text: See #4", 4],
  ["deps:\n  - #88", 4],
  ["outputs: docs/issue #12.md", 3],
  ['verify: grep -q "Step # one" notes.md', 3],
  ["status: pending\ncontext: Close #7 by June", 4],
  ["status: pending\nsessions:\n- summary: Merged #7", 5],
])("%j gets a warning to quote it", async (field, line) => {
  const { code, out } = await shop(field).run("check");
  expect(code).toBe(0);
  expect(out).toMatch(
    new RegExp(`^${PLAN}:${line}: warning: .* is read as a comment.* in quotes.*\n.*1 warning`),
  );
});

test.each([
  'name: "Fix #12 rounding"',
  "name: Sign in # the login page",
  "name: Cart # 2 days",
  "name: Cart    #first",
  "name: Cart #TODO rename",
  "name: Port to C#",
  "notes: |\n    Fix #12",
  "status: done #12",
  "verify: npm test #slow",
  "outputs: #later\n  - a.ts #new",
  "ticket: See #12",
  "name: Cart\n  #owner: ben",
])("%j gets none", async (field) => {
  expect((await shop(field).run("check")).out).toContain("0 errors, 0 warnings");
});

test.each([
  ["a.ts, b.ts", ["a.ts", "b.ts"]],
  ["a.ts，docs/", ["a.ts", "docs/"]],
  ["src/{a,b}.ts, c.ts", ["src/{a,b}.ts", "c.ts"]],
  ["|\n    a.ts\n    README", ["a.ts", "README"]],
  ["Diaz, Ana.pdf", ["Diaz, Ana.pdf"]],
  ['["v1.2,v1.3.diff"]', ["v1.2,v1.3.diff"]],
])("outputs: %j is %j", async (written, outputs) => {
  expect((await shop(`outputs: ${written}`).json("show", "a")).step.outputs).toEqual(outputs);
});

test.each(["README, LICENSE", "a.ts b.ts", "a.ts; b.ts", "\n  - a.ts, b.ts"])(
  "complete says why outputs: %j is missing",
  async (written) => {
    const repo = shop(`outputs: ${written}`, { "a.ts": "a", "b.ts": "b", README: "r", LICENSE: "l" });
    expect((await repo.run("complete", "a")).err).toContain("is read as one path");
  },
);

test.each([
  ["verify: |\n    false\n    echo linted", 1],
  ["verify:\n  - cd nowhere\n  - |\n    true\n    true", 1],
  ["verify: |\n    false || true\n    grep -q TODO a.ts", 0],
  ["verify: ! grep -q TODO a.ts", 1],
  ["verify: ! grep -q FIXME a.ts", 0],
  ["verify: !!str true", 0],
])("check --verify on %j exits with %i", async (field, code) => {
  const repo = shop(`status: done\n  ${field}`, { "a.ts": "TODO" });
  expect((await repo.run("check", "--verify")).code).toBe(code);
});

test("text that starts with ! is read and replaced whole", async () => {
  const repo = shop("name: !urgent Cart\n  hold: !legal");
  expect((await repo.json("show", "a")).step).toMatchObject({ name: "!urgent Cart", hold: "!legal" });
  await repo.run("rename", "a", "Basket");
  expect(repo.read(PLAN)).toContain("name: Basket\n  hold: !legal\n");
});

test.each(["verfy: exit 1", "depends_on: [b]", "deps:\n  - #88", "name: Cart\nverify: exit 1"])(
  "complete says that %j was not checked",
  async (field) => {
    expect((await shop(field).run("complete", "a")).out).toMatch(/shop\.yaml:\d: warning: /);
  },
);

test("complete says nothing of another step's warning", async () => {
  expect((await shop("name: Cart\n- id: b\n  verfy: exit 1").run("complete", "a")).out).not.toContain(
    "warning",
  );
});

test.each([
  ["- id: a\n  hold: Legal # ask Dana\n", "- id: a\n  # ask Dana\n"],
  ['- hold: "No #1" # ask Dana\n  id: a\n', "- # ask Dana\n  id: a\n"],
  ["- id: a\n  hold: | # ask Dana\n    # Legal\n  name: A\n", "- id: a\n  # ask Dana\n  name: A\n"],
])("the comment on a field that is removed from %j stays", async (before, after) => {
  const repo = project({ [PLAN]: `steps:\n${before}` });
  await repo.run("release", "a");
  expect(repo.read(PLAN)).toBe(`steps:\n${after}`);
});
