import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { openWorkspace } from "../../shared/formats/open-workspace.ts";
import { listedFiles } from "../../shared/plan/listed-files.ts";
import { activeSteps } from "../../shared/plan/next.ts";
import { imported, jsonLines, SAMPLES, withSource } from "./samples.ts";

/** Each step's state and the next step, which must be the same in place and after an import. */
async function offered(path, text) {
  const look = async (repo) => ({ ...(await repo.states()), next: (await repo.json("next")).step?.id });
  const inPlace = await look(withSource(path, text));
  expect(await look((await imported(path, text)).repo)).toEqual(inPlace);
  return inPlace;
}

describe("Taskmaster", () => {
  const task = (id, more = {}) => ({ id, title: `Task ${id}`, status: "pending", ...more });
  const tasks = (...all) => offered("tasks.json", JSON.stringify({ master: { tasks: all } }));

  test("a subtask waits on what its task waits on, and a task on its subtasks", async () => {
    const states = await tasks(task(1), task(2, { dependencies: [1], subtasks: [task(1)] }));
    expect(states).toEqual({ 1: "ready", 2: "blocked", 2.1: "blocked", next: "1" });
  });

  test.each([
    ["cancelled", "canceled"],
    ["deferred", "deferred"],
    ["blocked", "held"],
    ["review", "held"],
    ["done", "held"],
    ["on-ice", "held"],
  ])("the subtask of a task that is %s is %s", async (status, state) => {
    expect(await tasks(task(1, { status, subtasks: [task(1)] }))).toMatchObject({
      1.1: state,
      next: undefined,
    });
  });

  test("a started task that still waits is not next", async () => {
    const text = JSON.stringify({ tasks: [task(1), task(2, { status: "in-progress", dependencies: [1] })] });
    expect(await withSource("tasks.json", text).json("next")).toMatchObject({ step: { id: "1" } });
  });

  test("priority leads, and a subtask has its task's", async () => {
    const states = await tasks(
      task(1, { priority: "medium" }),
      task(2, { priority: "high", subtasks: [task(1)] }),
    );
    expect(states.next).toBe("2.1");
  });

  test("a subtask's wait on its own task, which could never end, is dropped", async () => {
    const text = JSON.stringify({ tasks: [task(7, { subtasks: [task(1, { dependencies: [7] })] })] });
    const { report, repo } = await imported("tasks.json", text);
    expect(report.dropped).toEqual([{ step: "7.1", dependency: "7" }]);
    expect(await repo.states()).toEqual({ 7: "blocked", 7.1: "ready" });
  });

  /** Taskmaster picks among the free subtasks of started tasks or, if there are none, among the free tasks. */
  function candidates(all) {
    const isFree = (item, among) =>
      ["pending", "in-progress"].includes(item.status) &&
      item.dependencies.every((id) => among[id - 1].status === "done");
    const subtasks = all
      .filter(({ status }) => status === "in-progress")
      .flatMap(({ id, subtasks }) =>
        subtasks.filter((each) => isFree(each, subtasks)).map((each) => `${id}.${each.id}`),
      );
    return subtasks.length > 0 ? subtasks : all.filter((each) => isFree(each, all)).map(({ id }) => `${id}`);
  }

  test("whatever it could name as next is offered, or waits only on its own subtasks", async () => {
    const status = fc.constantFrom(
      "pending",
      "pending",
      "done",
      "in-progress",
      "review",
      "blocked",
      "deferred",
      "cancelled",
    );
    const list = (more) =>
      fc
        .array(fc.record({ status, needs: fc.array(fc.nat(), { maxLength: 2 }), ...more }), { maxLength: 5 })
        .map((items) =>
          items.map(({ needs, ...item }, index) =>
            task(index + 1, {
              ...item,
              dependencies: index > 0 ? needs.map((each) => (each % index) + 1) : [],
            }),
          ),
        );
    const agrees = async (all) => {
      const files = { ".github/stepsync.yml": "sources: t.json", "t.json": JSON.stringify({ tasks: all }) };
      const [plan] = (await openWorkspace(listedFiles(Object.keys(files), (path) => files[path]))).plans;
      const active = activeSteps(plan);
      for (const step of candidates(all).map((id) => plan.byId.get(id))) {
        expect(step.waitsOn.filter(({ through }) => through !== "child")).toEqual([]);
        expect(active.includes(step)).toBe(step.waitsOn.length === 0);
      }
    };
    await fc.assert(fc.asyncProperty(list({ subtasks: list({}) }), agrees), { seed: 1, numRuns: 300 });
  });
});

describe("Beads", () => {
  const issue = (id, more = {}) => ({ id, title: `Issue ${id}`, status: "open", ...more });
  const link = (type, id, more = {}) => ({ dependencies: [{ type, depends_on_id: id, ...more }] });
  const child = issue("c", link("parent-child", "e"));
  const issues = (...all) => offered("issues.jsonl", jsonLines(all));

  test.each([
    [{}, "ready"],
    [{ status: "in_progress" }, "ready"],
    [{ status: "closed" }, "ready"],
    [{ issue_type: "molecule" }, "ready"],
    [link("blocks", "c"), "ready"],
    [{ status: "deferred" }, "deferred"],
    [{ defer_until: "2999-01-01T00:00:00Z" }, "deferred"],
    [{ status: "blocked" }, "held"],
    [link("blocks", "x"), "blocked"],
  ])("the child of an epic with %j is %s, and the epic is not next", async (epic, state) => {
    const states = await issues(issue("e", epic), child, issue("x", { priority: 4 }));
    expect(states).toMatchObject({ c: state, next: state === "ready" ? "c" : "x" });
  });

  test.each([
    [{ status: "blocked" }, "held"],
    [{ status: "pinned" }, "held"],
    [{ status: "needs-qa" }, "held"],
    [{ pinned: true }, "held"],
    [{ ephemeral: true }, "held"],
    [{ issue_type: "gate" }, "held"],
    [{ defer_until: "2001-01-01T00:00:00Z" }, "ready"],
    [link("blocks", "p"), "ready"],
    [link("waits-for", "p"), "ready"],
    [link("waits-for", "e"), "blocked"],
    [link("waits-for", "e", { metadata: '{"gate":"any-children"}' }), "ready"],
  ])("an issue with %j is %s", async (fields, state) => {
    const closed = { ...child, id: "d", status: "closed" };
    const states = await issues(
      issue("a", fields),
      issue("p", { status: "pinned" }),
      issue("e"),
      child,
      closed,
    );
    expect(states.a).toBe(state);
  });

  test("priority 0 comes before priority 4, and labels and the assignee carry over", async () => {
    const all = [issue("a", { priority: 4 }), issue("b", { priority: 0, labels: ["ui"], assignee: "ana" })];
    expect((await issues(...all)).next).toBe("b");
    const { plan } = await imported("issues.jsonl", jsonLines(all));
    expect(plan.steps[1]).toMatchObject({ priority: "critical", labels: ["ui"], owner: "ana" });
  });

  test("of two lines with one id, the later update counts", async () => {
    const stale = issue("a", { updated_at: "2026-03-02T01:00:00+09:00" });
    const fresh = issue("a", { status: "closed", updated_at: "2026-03-01T20:00:00Z" });
    for (const lines of [
      [stale, fresh],
      [fresh, stale],
    ])
      expect(await issues(...lines)).toEqual({ a: "done" });
  });
});

test("st offers pending items of the plan whose dependencies, of any type, are completed", async () => {
  const items = [
    { id: "a", status: "blocked" },
    { id: "b", in_plan: false },
    { id: "c", deps: [{ id: "d", type: "related" }] },
    { id: "d", priority: "low" },
    { id: "e", priority: "high" },
  ].map((item) => ({ step: item.id, status: "pending", ...item }));
  const states = await offered("snapshot.json", JSON.stringify({ items }));
  expect(states).toEqual({ a: "held", b: "held", c: "blocked", d: "ready", e: "ready", next: "e" });
});

describe("spec-kit", () => {
  test("a phase waits on the one before", async () => {
    const text = "## Phase 1\n- [ ] T001 [P] Mix\n## Phase 2\n- [ ] T002 [P] Bake\n";
    expect(await offered("tasks.md", text)).toEqual({ T001: "ready", T002: "blocked", next: "T001" });
  });

  test("within a phase, only neighbours marked [P] go together", async () => {
    const text = "- [x] T001 Shop\n- [ ] T002 [P] Sift\n- [ ] T003 [P] Whisk\n- [ ] T004 Bake\n";
    expect(await offered("tasks.md", text)).toMatchObject({ T002: "ready", T003: "ready", T004: "blocked" });
  });

  test("a dependency on a later task outranks the order", async () => {
    const text = "- [ ] T001 Bake (depends on T002)\n- [ ] T002 Mix\n";
    expect(await offered("tasks.md", text)).toMatchObject({ T001: "blocked", next: "T002" });
    expect((await imported("tasks.md", text)).warnings).toEqual([expect.stringContaining("later work")]);
  });
});

test("Ralph takes the failing story with the lowest priority number, and passes is written back", async () => {
  expect(await offered(...SAMPLES.ralph)).toMatchObject({ "US-001": "done", next: "US-003" });
  const repo = withSource(...SAMPLES.ralph);
  await repo.run("complete", "3");
  expect(repo.read("prd.json")).toBe(SAMPLES.ralph[1].replace('4, "passes": false', '4, "passes": true'));
  const one = await imported("a.json", '{"userStories": [{"id": "US-1", "title": "Cart", "passes": true}]}');
  expect(one.report).toMatchObject({ steps: 1, done: 1 });
});
