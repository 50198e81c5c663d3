import { describe, expect, test } from "vitest";
import { project } from "../support/project.ts";
import { fixture, imported, jsonLines, SAMPLES } from "./samples.ts";

describe("st", () => {
  test("keeps long text, typed dependencies, notes and comments", async () => {
    const { plan } = await imported(...SAMPLES.st);
    expect(plan.steps.map(({ status }) => status)).toEqual(["done", "pending", "pending", "deferred"]);
    expect(plan.steps[0]).toMatchObject({
      notes: "Keep it flat.",
      comments: [{ date: "2026-02-28T10:00:00Z", author: "maintainer", text: "Agreed in review." }],
    });
    expect(plan.steps[1].name).toBe("Add @Override to the totals, as #34 asks");
    expect(plan.steps[2].name).toMatch(/^Describe.{600,}refund rules$/);
    expect(plan.steps[2].deps).toEqual([{ id: "st-002", type: "requires" }]);
  });

  test("a v4 parent groups, and links add no dependency", async () => {
    const { plan, report } = await imported("plan.jsonl", fixture("st-v4.jsonl"));
    expect(plan.steps.map(({ phase }) => phase)).toEqual(["Checkout", "Checkout", "Checkout"]);
    expect(plan.steps[1].notes).toContain("Acceptance:\n- A declined card shows why");
    expect(report).toMatchObject({ edges: 0, leftOut: expect.arrayContaining(["graph", "links"]) });
  });

  test("replays the events after the last checkpoint", async () => {
    const item = (id) => ({ id, step: `Do ${id}`, status: "pending" });
    const event = (seq, op, rest) => ({ v: 3, lane: "event", seq, op, ...rest });
    const log = jsonLines([
      event(1, "init"),
      event(2, "upsert", { item: item("early") }),
      { v: 3, lane: "checkpoint", seq: 2, items: [item("a"), item("b"), item("c")] },
      event(2, "remove", { id: "a" }),
      event(3, "set_status", { id: "a", status: "completed" }),
      event(4, "upsert_item", { item: { ...item("b"), step: "Redo b" } }),
      event(5, "upsert", { item: item("d") }),
      event(6, "set_deps", { id: "d", deps: [{ id: "b" }] }),
      event(7, "set_notes", { id: "d", notes: "Last." }),
      event(8, "add_comment", { id: "a", comment: { ts: "today", author: "maintainer", text: "Fine." } }),
      event(9, "remove", { id: "c" }),
    ]);
    expect((await imported("plan.jsonl", log)).plan.steps).toEqual([
      {
        id: "a",
        name: "Do a",
        status: "done",
        comments: [{ date: "today", author: "maintainer", text: "Fine." }],
      },
      { id: "b", name: "Redo b", status: "pending" },
      { id: "d", name: "Do d", status: "pending", deps: ["b"], notes: "Last." },
    ]);
  });

  test("reads a snapshot of 600 items", async () => {
    const items = Array.from({ length: 600 }, (_, n) => ({
      id: `st-${n}`,
      step: `Do ${n}`,
      status: "completed",
    }));
    const { report } = await imported("snapshot.json", JSON.stringify({ items }));
    expect(report).toMatchObject({ format: "st", steps: 600, done: 600 });
  });
});

describe("autonomous", () => {
  test("trusts the boxes and not the totals, and takes sessions from progress.md", async () => {
    const progress = { ".autonomous/shop/progress.md": fixture("autonomous/progress.md") };
    const { plan, report, column } = await imported(...SAMPLES.autonomous, [], progress);
    expect(report).toMatchObject({ plan: "shop", steps: 4, done: 2 });
    expect(column("name")["task-2"]).toBe("整理商品目录");
    expect(column("phase")["task-3"]).toBe("Phase 2: Checkout");
    expect(plan.sessions).toEqual([
      { date: "2026-03-01 09:00", summary: expect.stringMatching(/Initializer.*Wrote the task list$/s) },
      { date: "2026-03-02 14:30", summary: expect.stringMatching(/^Session 3.*Start with Task 3$/s) },
    ]);
  });

  test("needs neither totals nor progress.md", async () => {
    const { plan } = await imported("task_list.md", "- [x] **Task 1:** Set up\n");
    expect(plan.steps).toEqual([{ id: "task-1", name: "Set up", status: "done" }]);
  });
});

describe("feature lists", () => {
  test("a bare list groups by phase, else by category, and its checks are notes", async () => {
    const { plan } = await imported(...SAMPLES["feature-list"]);
    expect(plan.steps).toMatchObject([
      { id: "a-visitor-can-list-the-products", status: "done", phase: "catalogue" },
      { name: expect.stringContaining("@Entity"), status: "pending", notes: "Checks:\n- Save a café table" },
      { phase: "Phase 2" },
    ]);
  });

  test("takes the title before the slug, and ids as numbers or text", async () => {
    const { plan } = await imported("features.json", fixture("feature-statuses.json"));
    expect(plan).toMatchObject({ name: "shop", context: "A small shop" });
    expect(plan.steps).toMatchObject([
      { id: "1", name: "List the products", status: "done" },
      { id: "2", name: "Build the cart", deps: ["1"] },
      { id: "pay", name: "Charge the card", deps: ["2"] },
    ]);
  });

  test("passes outranks status, and an invented status warns", async () => {
    const features = [
      { id: "a", passes: false, status: "done" },
      { id: "b", passes: true, status: "pending" },
      { id: "c", status: "spec_ready" },
    ];
    const { column, warnings } = await imported("feature_list.json", JSON.stringify(features));
    expect(column("status")).toEqual({ a: "pending", b: "done", c: "pending" });
    expect(warnings).toEqual([expect.stringContaining('"spec_ready"')]);
  });
});

describe("Taskmaster", () => {
  test("reads subtasks, every status word and every way to name a dependency", async () => {
    const { plan, column, warnings } = await imported(...SAMPLES.taskmaster);
    expect(plan.steps.map(({ id, status, deps = [] }) => [id, status, ...deps].join(" "))).toEqual([
      "1 done",
      "1.1 done",
      "1.2 pending 1.1",
      "2 in_progress 1",
      "2.1 in_progress 1.1 1.2",
      "2.2 pending 2.1 3",
      "3 pending 1",
      "4 canceled",
      "5 canceled",
      "6 deferred",
    ]);
    expect(column("phase")["2.2"]).toBe("Build the cart");
    expect(column("notes")[1]).toMatch(/^An empty shop.*Pin the versions.*Open the front page.$/s);
    expect(warnings).toEqual([expect.stringMatching(/"master".*search/)]);
  });

  test("a tag is a plan of its own, and the only one needs no naming", async () => {
    const tagged = await imported(...SAMPLES.taskmaster, ["--tag", "search"]);
    expect(tagged.report).toMatchObject({ plan: "taskmaster-search", steps: 1, problems: [] });
    const only = await imported("tasks.json", JSON.stringify({ next: { tasks: [{ id: 1, title: "Go" }] } }));
    expect(only.report.steps).toBe(1);
    const { code, err } = await only.repo.run("import", "tasks.json", "--tag", "last");
    expect([code, err]).toEqual([2, expect.stringContaining('no tag "last". The tags are next.')]);
  });

  test("drops only the edge of a cycle or a missing task, and keeps a repeated id's step", async () => {
    const { repo, report, plan, warnings } = await imported("tasks.json", fixture("taskmaster-tangled.json"));
    expect(plan.steps.map(({ id, deps = [] }) => [id, ...deps].join(" "))).toEqual([
      "1",
      "1.1",
      "1.2 1.1",
      "1.2-2",
      "2 1",
    ]);
    expect(report.dropped).toEqual([
      { step: "1", dependency: "9" },
      { step: "1.1", dependency: "1.2" },
    ]);
    expect(warnings.join()).toMatch(/no such step.*1\.2 → 1\.1 → 1\.2.*also used on line 19/);
    expect((await repo.run("check")).code).toBe(0);
  });

  test("5.10 is not 5.1, even without quotes", async () => {
    const text =
      '{"tasks": [{"id": 5, "subtasks": [{"id": 1}, {"id": 10}]}, {"id": 6, "dependencies": [5.10]}]}';
    expect((await imported("tasks.json", text)).column("deps")[6]).toEqual(["5.10"]);
  });

  test("reads a file of 1.5 MB", async () => {
    const details = "Do this, then that.\n".repeat(750);
    const tasks = Array.from({ length: 100 }, (_, id) => ({ id, title: `Task ${id}`, details }));
    const { plan } = await imported("tasks.json", JSON.stringify({ master: { tasks } }));
    expect(plan.steps[99].notes).toBe(`Details:\n${details.trim()}`);
  });
});

describe("Beads", () => {
  test("only blocks gates; a parent waits on its children, and a tombstone is gone", async () => {
    const { repo, column } = await imported(...SAMPLES.beads);
    expect(await repo.states()).toEqual({
      "shop-a1": "blocked",
      "shop-a1.1": "done",
      "shop-a1.2": "held",
      "shop-b7": "ready",
      "shop-c3": "blocked",
    });
    expect(column("deps")["shop-b7"]).toEqual([{ id: "shop-a1.2", type: "related" }]);
    expect(column("phase")["shop-a1.2"]).toBe("Checkout");
    expect(column("summary")["shop-a1.1"]).toBe("Now on version 3.");
    expect(column("comments")["shop-a1.1"]).toMatchObject([{ text: "Mind the lock file." }]);
    expect(repo.read(".claude/projects/beads.yaml")).not.toContain("example.com");
  });

  test("an empty file is a plan with no steps", async () => {
    expect((await imported(".beads/issues.jsonl", "")).report).toMatchObject({ format: "beads", steps: 0 });
  });
});

describe("Markdown", () => {
  test("spec-kit: ids in any dress, phases, and dependencies as lists and ranges", async () => {
    const { plan, column } = await imported(...SAMPLES["spec-kit"]);
    expect(plan.steps.map(({ id, status, deps = [] }) => [id, status, ...deps].join(" "))).toEqual([
      "T001 done",
      "T002 done",
      "T2b in_progress",
      "T003 pending T001",
      "T004 pending T002 T003",
      "ask-the-bank-for-a-test-account pending",
      "T005 pending T001 T002 T2b T003 T004",
    ]);
    expect(column("name").T2b).toBe("Photograph the products, and crop the pictures");
    expect(column("notes").T003).toBe("May run in parallel. User story US1.\n\n- Cover the empty cart");
    expect(column("phase")).toMatchObject({ T001: "Phase 1: Setup", T003: "Phase 2: Checkout" });
  });

  test("a checklist groups by heading, and a nested box is a step and not a note", async () => {
    const { plan } = await imported(...SAMPLES.checklist);
    expect(plan).toMatchObject({ name: "Moving the shop", context: "We move on the first of May." });
    expect(plan.steps.map(({ phase, name, notes }) => [phase, name, notes])).toEqual([
      ["Packing", "Order boxes", undefined],
      ["Packing", "Pack the stock Glass goes last.", "Label each box."],
      ["Packing", "Count the shelves", undefined],
      ["Packing", "Sweep up", undefined],
      ["Unpacking", "Fill the shelves", undefined],
      ["Unpacking", "Sweep up", undefined],
    ]);
  });

  test("ids stay when lines are inserted above, even lines with the same text", async () => {
    const [path, text] = SAMPLES.checklist;
    const before = await imported(path, text);
    const after = await imported(
      path,
      text.replace("## Packing", "## Before\n- [ ] Sweep up\n- [ ] Rest\n\n$&"),
    );
    expect(after.plan.steps.slice(2)).toEqual(before.plan.steps);
  });

  test("a mark that is not known is unfinished work, and says so", async () => {
    const { report } = await imported(
      "TODO.md",
      "- [ ] One\n- [?] Two\n- [HELP] Three\n- [] Four\n- [P] means parallel\n",
    );
    expect(report).toMatchObject({ steps: 4, done: 0 });
    expect(report.problems.map(({ line }) => line)).toEqual([2, 3]);
  });
});

test("the project skill's template imports as it is, comments and all", async () => {
  const text = "# Fill this in\nname: draft\nsteps:\n  - id: step-1 # the first\n    name: TODO\nsessions:\n";
  expect((await imported("draft.yaml", text)).repo.read(".claude/projects/draft.yaml")).toBe(text);
});

test.each(Object.entries(SAMPLES))("%s reads the same however it was saved", async (format, [path, text]) => {
  const { repo, report, plan } = await imported(path, text);
  expect(report.format).toBe(format);
  const saved = [`\uFEFF${text.replaceAll("\n", "\r\n")}`, text.replaceAll("\n", "  \n"), `${text}\n\n`];
  if (path.endsWith(".md")) saved.push(text.replaceAll(" ", "\u00A0"));
  for (const variant of saved) {
    repo.write({ [path]: variant });
    expect(await repo.json("export", "--file", path)).toEqual(plan);
  }
});

test.each([
  ["notes.md", "# Notes\n\n- a bullet\n", /known formats are st .* beads/],
  ["package.json", '{"name": "shop"}', /known formats/],
  ["people.json", '[{"name": "maintainer"}]', /known formats/],
  ["log.jsonl", '{"level": "info"}\n', /known formats/],
  ["ci.yml", "on: push\n", /known formats/],
  ["st-plan.jsonl", "", /:1: The file is empty/],
  ["feature_list.json", Buffer.from('\uFEFF[{"passes": tru', "utf16le"), /:1: The file is not UTF-8/],
  ["feature_list.json", '[\n{"title": "a"}\n{"title": "b"}]', /:3: The JSON is not valid/],
  ["feature_list.json", '[\n{"title": "a"}, "b"]', /:2: "b" stands where an object should/],
  ["issues.jsonl", '{"id": "a", "title": "A"}\n{"id": \n', /:2: This line is not valid JSON/],
  ["plan.jsonl", '{"v": 3, "op": "set_status", "id": "a"}\n', /"a", which is not an item/],
  ["TODO.md", "- [ ] a\n<<<<<<< HEAD\n- [x] b\n=======\n- [ ] b\n>>>>>>> other\n", /:2: A merge conflict/],
  ["long.md", "- [ ] a\n".repeat(20_001), /limit is 20000/],
  ["deep.json", "[".repeat(50_000), /nested too deeply/],
])("%s is refused with its cause (%#)", async (path, text, message) => {
  const repo = project({ [path]: text });
  expect(await repo.run("import", path)).toEqual({ code: 2, out: "", err: expect.stringMatching(message) });
  expect(repo.git("status", "--porcelain")).toBe(`?? ${path}`);
});
