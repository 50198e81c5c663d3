import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PLAN, planText, project } from "../support/project.ts";

test("a plan as people type it reads like a tidy one", async () => {
  const repo = project({
    [PLAN]: [
      "\uFEFFSteps:",
      "- {id: 1.1, Status: Completed}",
      "- {id: 1.10, status: In-Progress, deps: 1.1, outputs: }",
      '- {id: 2, status: todo, deps: ["1.10"], estimate: 3}',
      "-",
      '- {id: last, deps: "2"}',
    ].join("\r\n"),
    ".claude/projects/.draft.yaml": "not: [a plan",
    ".claude/projects/archive/old.yaml": "not: [a plan",
  });
  expect(await repo.states()).toEqual({ 1.1: "done", "1.10": "in_progress", 2: "blocked", last: "blocked" });
  expect(await repo.run("check")).toMatchObject({ code: 0, out: "Checked 1 plan: 0 errors, 0 warnings.\n" });
});

test("a list may close right under its key", async () => {
  const step = "- id: a\n  outputs: [\n    x,\n  ]\n  notes: |\n    ]\n    [\n    ]\n";
  const repo = project({ [PLAN]: `steps:\n${step}` });
  expect((await repo.json("show", "a")).step).toMatchObject({ outputs: ["x"], notes: "]\n[\n]" });
  repo.write({ [PLAN]: `steps:\n${step}  owner: @dev\n` });
  expect((await repo.run("check")).out).toContain(`${PLAN}:10: This is not valid YAML`);
});

test("all mistakes are reported at once, by file and line", async () => {
  const steps = [
    "id: cart",
    "id: cart",
    "{id: pay, deps: crat}",
    "{id: self, deps: self}",
    "{id: x, deps: y}",
    "{id: y, deps: x}",
    "{id: out, outputs: ../secret}",
    "{id: word, status: pendng}",
    "name: No id",
    "{id: typo, depends: cart}",
  ];
  const repo = project({ [PLAN]: `steps:\n${steps.map((step) => `- ${step}\n`).join("")}` });
  const { code, out } = await repo.run("check");
  expect(code).toBe(1);
  expect(out.replaceAll(PLAN, "").split("\n")).toEqual([
    ':3: The id "cart" is also used on line 2. Give one of the two steps another id.',
    ':4: "pay" depends on "crat", which is not in this plan. Change it to "cart".',
    ':5: "self" depends on itself. Remove it from deps.',
    ":6: These steps wait on each other: x → y → x. Remove one of those dependencies.",
    ':8: The output "../secret" is absolute, or outside the repository. Write it as a path from the repository\'s root.',
    ':9: "pendng" is not a status. Change it to "pending".',
    ':10: This step has no id. Give it one, such as "id: cart".',
    ':11: warning: "depends" is ignored. Did you mean "deps"?',
    "Checked 1 plan: 7 errors, 1 warning.",
    "",
  ]);
});

const bomb = [..."bcdefghij"].map((name, at) => `${name}: &${name} [${`*${"abcdefghi"[at]},`.repeat(9)}]`);

test.each([
  ["an unquoted @", "steps:\n- id: a\n  owner: @dev\n", ":3: This is not valid YAML"],
  ["conflict markers", "steps:\n<<<<<<< HEAD\n- id: a\n=======\n>>>>>>> b\n", ":2: A merge conflict"],
  ["a code fence", "```yaml\nsteps: []\n```\n", ":1: This line is a Markdown code fence"],
  ["a no-break space", "name:\u00A0shop\nsteps: []\n", ":1: This line has a no-break"],
  ["a full-width indent", "steps:\n- id: a\n\u3000status: done\n", ":3: This line has a no-break"],
  ["a key given twice", "steps:\n- id: a\n  id: b\n", ':3: "id" is given twice'],
  ["a second document", "steps: []\n---\nsteps: []\n", ":3: A second YAML document"],
  ["steps that are no list", "steps: soon\n", ':1: "steps" has the wrong form'],
  ["no text", "", ':1: The plan has no "steps"'],
  ["UTF-16", Buffer.from("\uFEFFsteps: []\n", "utf16le"), ":1: The file is not UTF-8"],
  ["too many bytes", `steps: []\n#${" ".repeat(10 * 2 ** 20)}`, ":1: The file is larger than the limit"],
  ["too many steps", `steps:\n${"- id: a\n".repeat(20_001)}`, ":20002: The plan has 20001 steps"],
  ["an alias bomb", `a: &a [x]\n${bomb.join("\n")}\n`, ":7: Aliases expand past the limit"],
  [
    "too many values",
    `steps:\n${"- id: a\n".repeat(700_000)}`,
    ":300001: The file holds more than the limit",
  ],
  [
    "a flood of wrong values",
    `steps:\n- id: a\n  deps: [${"[],".repeat(200_000)}]`,
    ':3: "deps" has the wrong form',
  ],
  [
    "a flood of unknown ids",
    `steps:\n- id: a\n  deps: [${[...Array(50_000).keys()]}]`,
    ':3: "a" depends on "0"',
  ],
  ["deep nesting", `steps: ${"[".repeat(100_000)}`, ":1: Values are nested past"],
])("a plan with %s is reported and never written, and other plans work", async (_, text, cause) => {
  const repo = project({ [PLAN]: text, ".claude/projects/blog.yaml": planText([{ id: "post" }]) });
  const before = repo.read();
  const refused = await repo.run("add", "x", "--plan", "shop");
  expect(refused).toMatchObject({ code: 2, err: expect.stringContaining(PLAN + cause) });
  expect(repo.read()).toBe(before);
  expect((await repo.run("complete", "1", "--plan", "blog")).code).toBe(0);
  const status = await repo.run("status", "--json");
  expect(status.code).toBe(2);
  const { plans, problems } = JSON.parse(status.out);
  expect([plans, problems[0]]).toMatchObject([[{ name: "blog" }], { file: PLAN }]);
  expect(problems.length).toBeLessThan(2000);
});

test("a chain of 20,000 steps works", async () => {
  const rows = Array.from({ length: 20_000 }, (_, at) => `- {id: s${at}, deps: ${at ? `s${at - 1}` : ""}}`);
  const repo = project({ [PLAN]: `steps:\n${rows.join("\n")}\n` });
  expect((await repo.json("next")).reason).toContain("20000 steps");
  expect((await repo.json("complete", "1")).freed).toEqual(["s1"]);
});

test("outputs are files, folders with something in them, and globs", async () => {
  const found = [
    "./src/a.ts",
    "src\\a.ts",
    "src",
    "src/",
    "**/*.ts",
    "s?c/{a,b}.ts",
    "s*",
    "app/(shop)/[id]/*.tsx",
  ];
  const missing = [
    "SRC/a.ts",
    "empty/",
    `${"a/".repeat(50_000)}b`,
    "*.ts",
    "src/*.js",
    "src/a.ts/*.ts",
    "src/[a].ts",
    `${"*a".repeat(40)}*b`,
  ];
  const repo = project({
    [PLAN]: planText([{ id: "a", outputs: [...found, ...missing] }]),
    "src/a.ts": "",
    "app/(shop)/[id]/page.tsx": "",
    ["a".repeat(200)]: "",
  });
  mkdirSync(join(repo.root, "empty/inner"), { recursive: true });
  expect((await repo.json("show", "a")).step.missingOutputs).toEqual(missing);
});

test("an empty setting is one left out", async () => {
  const repo = project({
    "TODO.md": "- [ ] Cart\n",
    ".github/stepsync.yml": "bots:\nsources:\n- path: TODO.md\n  name:\n",
  });
  expect(await repo.json("list")).toMatchObject({ plans: [{ path: "TODO.md", total: 1 }] });
});

test("invalid settings stop every command, and a misspelt one is pointed out", async () => {
  const repo = project({ [PLAN]: "steps: []\n", ".github/stepsync.yml": "bots: []\nwrites_per_hour: 5\n" });
  expect(await repo.run()).toMatchObject({
    code: 2,
    err: expect.stringContaining(".github/stepsync.yml:2:"),
  });
  repo.write({ ".github/stepsync.yml": "bot: helper\n" });
  expect(await repo.run("check")).toMatchObject({
    code: 2,
    err: expect.stringContaining('Did you mean "bots"?'),
  });
});
