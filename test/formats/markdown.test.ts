import { describe, expect, test } from "vitest";
import { project } from "../support/project.ts";
import { imported, SAMPLES, withSource } from "./samples.ts";

const rows = ({ steps }) => steps.map(({ id, status, name }) => `${id} ${status} ${name}`);

describe("marks", () => {
  test("[-] is in progress, so the plan is not finished", async () => {
    const repo = withSource("TODO.md", "- [x] 1. Mix\n- [-] 2. Bake\n");
    expect((await repo.run("status")).out).toContain("1/2 done");
    expect(await repo.json("next")).toMatchObject({ step: { name: "Bake", state: "in_progress" } });
  });

  test.each([
    ["[/]", "in_progress"],
    ["[WIP]", "in_progress"],
    ["[ x]", "done"],
    ["[✔️]", "done"],
    ["[!]", "pending"],
    ["[>]", "pending"],
    ["[o]", "pending"],
  ])("%s is %s, and can be ticked and cleared", async (box, status) => {
    const text = `- [ ] Mix\n- ${box} Bake [slowly]\n`;
    const repo = withSource("TODO.md", text);
    expect((await repo.json("export")).steps[1]).toMatchObject({ name: "Bake [slowly]", status });
    await repo.run(status === "done" ? "reopen" : "complete", "2");
    expect(repo.read("TODO.md")).toBe(text.replace(box, status === "done" ? "[ ]" : "[x]"));
  });

  test("a line pasted from a terminal, colours and all, is a step", async () => {
    const text = "- [ ] Mix\n\u001B[32m- [ ] Bake\u001B[0m\n";
    const repo = withSource("TODO.md", text);
    await repo.run("complete", "bake");
    expect(repo.read("TODO.md")).toBe(text.replace("[ ] Bake", "[x] Bake"));
  });

  test("links, references and tags in a list of their own are no boxes", async () => {
    const text = "- [ ] Mix\n- [x](https://example.com)\n- [1] A book\n\nSee:\n\n- [docs] Recipes\n";
    expect((await imported("TODO.md", text)).report).toMatchObject({ steps: 1, problems: [] });
  });

  test("an optional step is not offered, keeps nothing waiting, and can be done", async () => {
    const text = "- [ ] 1. Mix\n- [ ]* 1.1 Test\n";
    const repo = withSource("tasks.md", text);
    expect((await repo.json("ready")).plans[0].steps).toMatchObject([{ name: "Mix" }]);
    expect((await repo.run("status")).out).toContain("1.1. Test [1.1] · optional");
    await repo.run("complete", "1.1");
    expect(repo.read("tasks.md")).toBe(text.replace("[ ]*", "[x]*"));
  });
});

describe("the file's own numbers", () => {
  test.each([
    ["- [ ] 1. Mix\n- [ ] 1.1 Sift\n- [ ] 2. Bake\n", "2", "Bake"],
    ["- [ ] 1. Mix\n- [ ] 1.1 Sift\n- [ ] 2. Bake\n", "1.1", "Sift"],
    ["- [ ] **1.9** Mix\n- [ ] **1.1** Sift\n- [ ] **1.10** Bake\n", "1.10", "Bake"],
    ["1. [ ] Mix\n   - [ ] Sift\n2. [ ] Bake\n", "2", "Bake"],
    ["- [ ] T001 Mix\n- [ ] T001a Sift\n- [ ] T002 Bake\n", "2", "Bake"],
    ["- [ ] Mix\n- [ ] 2.5 kg of flour\n- [ ] Bake\n", "2", "2.5 kg of flour"],
  ])("in %j, step %s is %s", async (text, word, name) => {
    const repo = withSource("tasks.md", text);
    expect(await repo.json("complete", word)).toMatchObject({ step: { name, status: "done" } });
  });

  test("a position names nothing there, and the numbers outlast an import", async () => {
    const { repo } = await imported("tasks.md", "- [ ] 1. Mix\n- [ ] 1.1 Sift\n- [ ] 2. Bake\n");
    expect((await repo.run("complete", "3")).code).toBe(2);
    expect((await repo.json("status")).plans[0].steps.map(({ number }) => number)).toEqual([1, "1.1", 2]);
    expect(await repo.json("complete", "2")).toMatchObject({ step: { name: "Bake" } });
  });
});

describe("lists of boxes", () => {
  test("Kiro: numbers nest without indentation, and work in progress gets its own mark", async () => {
    const { plan, column } = await imported(...SAMPLES.kiro);
    expect(rows(plan).slice(1, 4)).toEqual([
      "2 pending Shape the loaves",
      "2.1 in_progress Weigh them",
      "2.2 pending Photograph them",
    ]);
    expect([column("parent")["2.2"], column("optional")["2.2"]]).toEqual(["2", true]);
    const [path] = SAMPLES.kiro;
    const repo = withSource(path, "- [ ] 1. Mix\n");
    await repo.run("start", "1");
    expect(repo.read(path)).toBe("- [-] 1. Mix\n");
  });

  test("OpenSpec would lose a task with a third mark, so none is written", async () => {
    const repo = withSource(...SAMPLES.openspec);
    expect((await repo.run("start", "1.2")).err).toContain("only whether a task is done");
  });

  test("Conductor: commits are no part of a name, and tasks go in order", async () => {
    const { plan, repo } = await imported(...SAMPLES.conductor);
    expect(plan.steps[0]).toMatchObject({
      id: "feed-the-starter",
      phase: "Phase 1: Dough",
      summary: "Commit 9c01d2e",
    });
    expect(await repo.states()).toMatchObject({
      "weigh-the-flour": "done",
      "add-water": "ready",
      "add-salt": "blocked",
      bake: "blocked",
    });
    expect(await repo.json("next")).toMatchObject({ step: { id: "add-water" } });
  });

  test.each(["kiro", "openspec", "conductor", "cursor", "headings", "ralph"])(
    "%s is told by its text, wherever it lies",
    async (format) => {
      expect((await imported("elsewhere.txt", SAMPLES[format][1])).report.format).toBe(format);
    },
  );
});

describe("numbered headings", () => {
  test("tasks have their files as outputs and their instructions as notes", async () => {
    const { plan, report } = await imported(...SAMPLES.headings);
    expect(report.problems).toEqual([]);
    expect(rows(plan)).toEqual(["1 pending Parser", "2 pending Manual"]);
    expect(plan.steps[0].outputs).toEqual(["src/parse.js", "src/index.js", "test/parse.test.js"]);
    expect(plan.steps[1].notes).toMatch(/^Add this.*Nor this.*Then read it aloud.$/s);
  });

  test("a Status line is written back, in the file's own word", async () => {
    const stage = (number, word) =>
      `## Stage ${number}: Bake\r\n**Goal**: Bread\r\n**Status**: ${word}\r\n\r\n`;
    const text = (...words) => words.map((word, index) => stage(index + 1, word)).join("");
    const repo = withSource("plan.md", text("Complete ✓", "In Progress", "Not Started"));
    await repo.run("complete", "2");
    await repo.run("reopen", "1");
    expect(repo.read("plan.md")).toBe(text("Not Started", "Complete", "Not Started"));
  });

  test("completing checks the outputs, and ticks the boxes or else the heading", async () => {
    const [path, clean] = SAMPLES.headings;
    const text = clean.replaceAll("\n", "\r\n");
    const repo = withSource(path, text);
    expect((await repo.run("complete", "1")).err).toContain("Outputs are missing");
    repo.write({ "src/parse.js": "work", "src/index.js": "work", "test/parse.test.js": "work" });
    for (const number of "12") await repo.run("complete", number);
    expect(repo.read(path)).toBe(text.replaceAll("[ ] **Step", "[x] **Step").replace("2: Manual", "$& ✅"));
    for (const number of "12") await repo.run("reopen", number);
    expect(repo.read(path)).toBe(text);
  });

  test.each([
    ["## Task 1: Mix ✅", "done"],
    ["## ~~Task 1: Mix~~", "done"],
    ["## [x] Task 1 - Mix", "done"],
    ["## Task 1: Mix (DONE)", "done"],
    ["## **Task 1:** Mix\n\n**Status:** Completed", "done"],
    ["## Task 1: Mix\n- [x] Sift\n- [ ] Stir", "in_progress"],
    ["## Task 1: Mix\n\n```\nStatus: done\n```", "pending"],
  ])("%j is %s", async (text, status) => {
    expect(rows((await imported("plan.md", `# Bread\n\n${text}\n`)).plan)).toEqual([`1 ${status} Mix`]);
  });

  test.each([
    ["## Phase 1: Mix\n### Done when\n- [ ] Smooth\n## Phase 2: Bake\nHot.", "headings", ["1", "2"]],
    ["## Phase 1: A\n### Task 1: Mix\n## Phase 2: B\n### Task 1: Bake", "headings", ["1.1", "2.1"]],
    ["## Phase 1: A\n### Task 1: Mix\n#### Step 1: Sift\n## Phase 2: Bake", "headings", ["1", "2"]],
    ["## Changes\n### 1. Mix\n### 2. Bake", "headings", ["1", "2"]],
    ["## Phase 1: A\n- [ ] Mix\n## Phase 2: B\n- [ ] Bake", "checklist", ["mix", "bake"]],
    ["## 1. Overview\nBread.\n## 2. Work\n- [ ] Mix", "checklist", ["mix"]],
  ])("%j is read as %s", async (text, format, ids) => {
    const { report, column } = await imported("plan.md", `# Bread\n${text}\n`);
    expect([report.format, Object.keys(column("id"))]).toEqual([format, ids]);
  });

  test.each([
    ["## Task 1: Mix\n```sh\nstir\n## Task 2: Bake\n", /Task 2 stands inside code/],
    ["## Task 1: Mix\n## Later\n- [ ] Bake\n", /outside the numbered tasks/],
    ["- [ ] Mix\n\n<details>\n- [ ] Bake\n</details>\n", /part of HTML/],
    ["- [ ] Mix\n\n        - [ ] Bake\n", /indented code/],
    ["---\nstatus: completed\n---\n## Task 1: Mix\n", /front matter says "completed"/],
  ])("%j has a warning", async (text, warning) => {
    expect((await imported("plan.md", text)).warnings).toEqual([expect.stringMatching(warning)]);
  });
});

describe("what waits in Kiro", () => {
  const path = ".kiro/specs/bread/tasks.md";
  const tasks =
    "- [ ] 1. Dough\n  - [ ] 1.1 Weigh\n  - [ ] 1.2 Mix\n  - [ ]* 1.3 Taste\n- [ ] 2. Checkpoint\n- [ ] 3. Heat\n- [ ] 4. Bake\n";
  const graph = (json) =>
    `${tasks}\n## Task Dependency Graph\n\n\`\`\`json\n{\n  "waves": ${json}\n}\n\`\`\`\n`;

  test("a wave waits on the one before, and a checkpoint on the tasks above", async () => {
    const waves = [["1.1", "3"], ["1.2"], ["1.3"], ["4"]].map((tasks, id) => ({ id, tasks }));
    const repo = withSource(path, graph(JSON.stringify(waves)));
    expect(await repo.states()).toMatchObject({ 1.1: "ready", 1.2: "blocked", 2: "blocked", 3: "ready" });
    await repo.run("complete", "1.1");
    expect((await repo.json("complete", "3")).freed).toEqual(["1.2"]);
    expect((await repo.json("complete", "1.2")).freed).toEqual(["4", "1"]);
    expect((await repo.json("complete", "1")).freed).toEqual(["2"]);
  });

  test("waves that cannot be read are named", async () => {
    expect((await imported(path, graph("[…]"))).report.problems).toMatchObject([
      { line: 11, cause: expect.stringContaining("not valid JSON") },
    ]);
  });

  test("_Depends:_ gates, and _Blocked:_ holds", async () => {
    const text = "- [ ] 1. Mix\n- [ ] 2. Heat\n  - _Blocked: no gas_\n- [ ] 3. Bake\n  - _Depends: 1, 2_\n";
    const { repo, column } = await imported(path, text);
    expect(await repo.states()).toEqual({ 1: "ready", 2: "held", 3: "blocked" });
    expect(column("deps")[3]).toEqual(["1", "2"]);
  });
});

describe("headings in groups", () => {
  test.each([
    "# Plan\n## Task 1: A\n## Task 2: B\n### Task 2a: C\n## Task 3: D\n",
    "# Plan\n## Work\n### Task 1: A\n### Task 2: B\n#### Task 2a: C\n### Task 3: D\n",
    "# Plan\n## Phase 0: A\n## Phase 1: B\n### Task 1.1: C\n## Phase 2: D\n",
  ])("are worked from top to bottom (%#)", async (text) => {
    const repo = withSource("plan.md", text);
    const [first, second, third] = (await repo.json("export")).steps.map(({ id }) => id);
    expect(await repo.states()).toEqual({ [first]: "ready", [second]: "blocked", [third]: "blocked" });
    expect((await repo.json("complete", first)).freed).toEqual([second]);
    expect((await repo.json("complete", second)).freed).toEqual([third]);
  });

  test("a phase whose criteria are all ticked has its changes done", async () => {
    const phase = (title, mark) =>
      `## ${title}\n### Changes Required:\n#### 1. Edit\n### Success Criteria:\n- [x] Builds\n- [${mark}] Tastes good\n`;
    const { plan } = await imported(
      "plan.md",
      `# Plan\n${phase("Phase 1: Mix", "x")}${phase("Phase 2: Bake", " ")}`,
    );
    expect(plan.steps).toMatchObject([
      { id: "1.1", status: "done", phase: "Phase 1: Mix" },
      { id: "2.1", status: "pending", phase: "Phase 2: Bake" },
    ]);
  });

  test("an opening that calls the plan complete is doubted aloud", async () => {
    const text =
      "# Plan\n\n**Status**: COMPLETE\n\n## Step 1: Mix 🔄 IN PROGRESS\n## Step 2: Bake ⏳ PENDING\n";
    const { plan, warnings } = await imported("plan.md", text);
    expect(rows(plan)).toEqual(["1 in_progress Mix", "2 pending Bake"]);
    expect(warnings).toEqual([expect.stringContaining('The opening says "COMPLETE"')]);
  });
});

describe("progress that is kept apart from the tasks", () => {
  const TASKS = "# Bread\n## Task 1: Mix\nWell.\n## Task 2: Bake\nHot.\n";
  const PHASES =
    "# Bread\n## Phase 1: Mix\n### Success criteria\n- Smooth\n## Phase 2: Bake\n### Success criteria\n- Brown\n";

  test.each([
    [TASKS, "## Progress\n- [x] Task 1: Dough\n- [_] Task 2: Oven\n"],
    [TASKS, "## Status\n- [x] Task 1 complete\n- [_] **Task 2**\n- [ ] Task 1 reviewed\n"],
    [TASKS, "## What is left\n- [x] 1. Mix\n- [_] 2. Bake\n"],
    [TASKS, "## Overview\n1. [x] Mix\n2. [_] Bake\n"],
    [TASKS, "## Progress log\n### Task 1: Mix ✅\n### Task 2: Bake\n- [_] Tried\n"],
    [
      PHASES,
      "## Progress\n### Phase 1: Mix\n#### Manual\n- [x] 1.1 Smooth\n### Phase 2: Bake\n#### Manual\n- [_] 2.1 Brown\n",
    ],
  ])("is read, and written back there (%#)", async (tasks, progress) => {
    const text = (mark) => tasks + progress.replace("_", mark);
    const repo = withSource("plan.md", text(" "));
    expect(rows(await repo.json("export"))).toEqual(["1 done Mix", "2 pending Bake"]);
    await repo.run("complete", "2");
    expect(repo.read("plan.md")).toBe(text("x"));
    await repo.run("reopen", "2");
    expect(repo.read("plan.md")).toBe(text(" "));
  });

  test.each([
    "## Progress\n- ✅ Task 1: Mix\n- 🔄 Task 2: Bake\n",
    "## Progress\n| Task | State |\n| --- | --- |\n| Task 1 | Done |\n| Task 2 | In progress |\n",
    "## Progress\n| # | Task | State |\n| --- | --- | --- |\n| 1 | Mix | ✅ |\n| 2 | Bake | 🚧 |\n",
    "## Progress\n### Task 1\nStatus: done\n### Task 2\n- [x] Heat\n- [ ] Wait\n",
  ])("is read from %j", async (progress) => {
    const { plan, warnings } = await imported("plan.md", TASKS + progress);
    expect([rows(plan), warnings]).toEqual([["1 done Mix", "2 in_progress Bake"], []]);
  });

  test("a phase's tick is its tasks', and a number in another list is no task's", async () => {
    const tasks = "## Phase 1: A\n### Step 1: Mix\n## Phase 2: B\n### Step 2: Bake\n";
    const lists =
      "## Progress\n- [x] Phase 1: A\n- [ ] Phase 2: B\n## Release\n- [x] Step 2: Tell the town\n";
    expect(rows((await imported("plan.md", tasks + lists)).plan)).toEqual(["1 done Mix", "2 pending Bake"]);
  });

  test("steps that only share their numbers are other steps", async () => {
    const part = (name, ...steps) =>
      `## ${name}\n${steps.map((each, at) => `### Step ${at + 1}: ${each}\n`).join("")}`;
    const text = part("Bread", "Weigh", "Knead", "Bake") + part("Soup", "Weigh", "Chop", "Boil");
    expect((await imported("plan.md", text)).plan.steps).toHaveLength(6);
  });
});

describe("Cursor", () => {
  test("the todos are the plan, and the body's box is not", async () => {
    const { plan } = await imported(...SAMPLES.cursor);
    expect(plan.steps).toEqual([
      { id: "cart", name: "Build cart", status: "done" },
      { id: "pay", name: "Phase 2: Take payment, as #12 asks", status: "pending", deps: ["cart"] },
    ]);
  });

  test.each([
    SAMPLES.cursor[1],
    "---\ntodos: [{id: cart, content: Build cart, status: completed}, {id: pay, content: Take payment, status: pending, dependencies: [cart]}]\n---\n",
  ])("a status is written back in Cursor's word (%#)", async (text) => {
    const repo = withSource("a.plan.md", text);
    expect(await repo.states()).toEqual({ cart: "done", pay: "ready" });
    await repo.run("complete", "pay");
    expect(repo.read("a.plan.md")).toBe(text.replace("pending", "completed"));
  });

  test.each(["[]", "\n  - id: mix\n    content: Mix\n    status: pending"])(
    "todos in phases are steps, once each, and every copy is written (%#)",
    async (top) => {
      const phase = (name, id) =>
        `  - name: ${name}\n    todos:\n      - id: ${id}\n        content: Do\n        status: pending\n`;
      const text = `---\ntodos: ${top}\nphases:\n${phase("Dough", "mix")}${phase("Oven", "bake")}---\n## Step 1: A\n## Step 2: B\n`;
      const repo = withSource("a.plan.md", text);
      expect((await repo.json("export")).steps).toMatchObject([
        { id: "mix", phase: "Dough" },
        { id: "bake", phase: "Oven" },
      ]);
      await repo.run("complete", "mix");
      expect(repo.read("a.plan.md")).toBe(text.replace(/pending(?=.*Oven)/gs, "completed"));
    },
  );

  test("with no todos, the body has the tasks", async () => {
    const { report } = await imported("a.plan.md", "---\ntodos: []\n---\n## Step 1: Mix\n## Step 2: Bake\n");
    expect(report).toMatchObject({ format: "headings", steps: 2 });
  });
});

const BOXES = "## Acceptance Criteria\n- [ ] One\n- [ ] Two\n";

test.each([
  ["task.md", `---\nstatus: Done\ndependencies: [T-3]\n---\n${BOXES}`, /Backlog.md or CCPM/],
  ["backlog/tasks/task-4.md", `---\nid: task-4\nstatus: To Do\n---\n${BOXES}`, /of Backlog.md,/],
  ["001.md", `\uFEFF---\r\nstatus: open\r\nconflicts_with: []\r\n---\r\n${BOXES}`, /of CCPM/],
  ["ROADMAP.md", "- [ ] **Phase 2: Match**\n\n### Phase 2: Match\n**Depends on**: Phase 1\n", /of GSD/],
  ["01-01-PLAN.md", `---\nphase: 01-setup\nwave: 1\n---\n${BOXES}`, /of GSD/],
  ["sprint-status.yaml", "development_status:\n  epic-1: backlog\n", /of BMAD/],
  ["1.2.story.md", "# Story 1.2: Pay\n\n## Tasks / Subtasks\n- [ ] One\n", /of BMAD/],
  ["story.md", "# Pay\n\n## Tasks / Subtasks\n- [ ] One\n\n## Dev Agent Record\n", /of BMAD/],
  ["1.1.md", "# Story 1.1: Pay\n\n**Tasks / Subtasks**\n\n- [ ] One\n", /of BMAD/],
  [
    "epics.md",
    "## Epic 1: Shop\n### Story 1.1: Pay\n**Acceptance Criteria:**\n\n**Given** a cart\n",
    /of BMAD/,
  ],
  ["epic-1.md", `# Epic 1: Shop\n## Story 1.1: Pay\n#${BOXES}`, /of BMAD/],
  [
    "plan.md",
    "## Step 1: Mix\n## Step 2: Bake\n## Work\n### Step 1: Mix ✅\n### Step 2: Bake\n",
    /plan.md:4: .*listed twice.*line 1/,
  ],
  [
    "plan.md",
    "## Task 1: Mix\n## Task 2: Bake\n## Progress\n- [x] Made dough\n- [ ] Oven\n",
    /plan.md:4: .*name none of the/,
  ],
  ["design.md", `# Design\n\n## Approach\nWords.\n\n${BOXES}`, /only boxes in this file are criteria/],
  ["plan.md", "# Plan\n\n## Findings\n### 1. Flour\n### 2. Ovens\n", /not a plan/],
  ["plan.md", "# Plan\n\n## 1. Overview\nWords.\n\n## 2. Storage\nMore.\n", /not a plan/],
])("%s is refused, and not taken for a checklist (%#)", async (path, text, message) => {
  const repo = project({ [path]: text });
  expect(await repo.run("import", path)).toEqual({ code: 2, out: "", err: expect.stringMatching(message) });
  if (text.includes("- [ ]")) expect((await repo.run("import", path, "--from", "checklist")).code).toBe(0);
});
