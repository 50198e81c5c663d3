import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { findPlaces } from "../../shared/formats/discover.ts";
import { openWorkspace } from "../../shared/formats/open-workspace.ts";
import { listedFiles } from "../../shared/plan/listed-files.ts";
import { PLAN, planText, project, scratchFolder } from "../support/project.ts";
import { fixture, jsonLines, SAMPLES, withSource } from "./samples.ts";

const SETTINGS = ".github/stepsync.yml";

async function expectRefusal(repo, path, argv, message) {
  const before = repo.read(path);
  expect(await repo.run(...argv)).toEqual({ code: 1, out: "", err: expect.stringMatching(message) });
  expect(repo.read(path)).toBe(before);
}

describe("sources", () => {
  test("every format is a plan where it lies, in the built CLI too", async () => {
    const files = Object.fromEntries(Object.values(SAMPLES));
    const repo = project({ ...files, [SETTINGS]: `sources: [${Object.keys(files)}]` });
    const { plans } = JSON.parse((await repo.spawn(["status", "--json"])).out);
    expect(plans.map(({ name, done, total }) => `${name} ${done}/${total}`)).toEqual([
      "st-plan 1/4",
      "shop 2/4",
      "feature_list 1/3",
      "001-shop 2/7",
      "TODO 1/6",
      "taskmaster 2/8",
      "beads 1/5",
      "bread 1/5",
      "add-oven 1/3",
      "rye 2/6",
      "checkout 1/2",
      "importer 0/2",
      "prd 1/3",
    ]);
    expect((await repo.run("check")).code).toBe(0);
    expect((await repo.run("brief", "--plan", "beads")).out).toContain("Charge the card");
    expect((await repo.run("brief", "--plan", "shop")).out).toContain("stepsync complete task-3 --plan shop");
  });

  test("the usual places are found", () => {
    const paths = [...Object.values(SAMPLES).map(([path]) => path), ".ralph/fix_plan.md"];
    const found = findPlaces(listedFiles([...paths, "specs/001-shop/old/tasks.md"], () => "")).flatMap(
      ([, each]) => each,
    );
    expect(found.sort()).toEqual(paths.filter((path) => path !== "TODO.md").sort());
  });

  test("a source takes a name and a tag, and other plans can wait on it", async () => {
    const repo = project({
      [SETTINGS]: "sources: [{path: ./tasks.json, name: find, tag: search}]",
      "tasks.json": SAMPLES.taskmaster[1],
      [PLAN]: planText([{ id: "launch", deps: ["find/1"] }]),
    });
    expect(await repo.states("--plan", "shop")).toEqual({ launch: "blocked" });
  });

  test.each([
    ["gone.md", /stepsync.yml:1 lists this file as a source, but it is missing/],
    ["../gone.md", /outside the repository/],
    ["{path: notes.md, name: gone}", /not a plan in a known format/],
    ["{path: notes.md, name: gone, format: jira}", /"jira" is not a format/],
  ])("%s is an invalid plan, and stops no other", async (source, cause) => {
    const files = {
      [SETTINGS]: `sources: [${source}]`,
      "notes.md": "Words.",
      [PLAN]: planText([{ id: "a" }]),
    };
    const workspace = await openWorkspace(listedFiles(Object.keys(files), (path) => files[path]));
    expect(workspace.plans.map(({ name }) => name)).toEqual(["shop"]);
    expect(workspace.invalid).toMatchObject([
      { name: "gone", problems: [{ cause: expect.stringMatching(cause) }] },
    ]);
  });

  test.each(["task_list.md", "progress.md"])(
    "a failure to fetch %s is not taken for a bad file",
    async (name) => {
      const files = {
        [SETTINGS]: "sources: task_list.md",
        "task_list.md": "- [ ] Task 1: Go",
        "progress.md": "",
      };
      const read = (path) => {
        if (path === name) throw new Error("not loaded yet");
        return files[path];
      };
      await expect(openWorkspace(listedFiles(Object.keys(files), read))).rejects.toThrow("not loaded yet");
    },
  );

  test("a cycle in a source only warns", async () => {
    const repo = withSource("tasks.json", fixture("taskmaster-tangled.json"));
    expect(await repo.run("check")).toMatchObject({
      code: 0,
      out: expect.stringContaining("0 errors, 3 warnings"),
    });
  });
});

describe("--file", () => {
  test("works on a file outside any repository, and its hints name the file", async () => {
    const folder = scratchFolder();
    const path = join(folder, "list.txt");
    writeFileSync(path, "- [ ] Pack\n- [ ] Go\n");
    const repo = project({ [PLAN]: planText([{ id: "a" }]) });
    expect((await repo.run("status", "--file", path)).out).toContain(`stepsync complete pack --file ${path}`);
    await repo.run("complete", "2", "--file", path);
    expect(readFileSync(path, "utf8")).toBe("- [ ] Pack\n- [x] Go\n");
  });

  test("suggests no command for a file that only its own tool writes", async () => {
    const repo = project({ "issues.jsonl": SAMPLES.beads[1] });
    expect((await repo.run("status", "--file", "issues.jsonl")).out).toMatch(
      /Next is step 4 \(Totals round twice\).\n$/,
    );
  });

  test("--from overrides what the text suggests", async () => {
    const repo = project({ "robots.md": "- [ ] T800 needs oil\n" });
    expect(await repo.states("--file", "robots.md")).toEqual({ T800: "ready" });
    expect(await repo.states("--file", "robots.md", "--from", "checklist")).toEqual({
      "t800-needs-oil": "ready",
    });
  });

  test.each([
    [["status", "--file", "gone.md"], /does not exist/],
    [["status", "--tag", "search"], /goes with `--file FILE`/],
    [["status", "--file", "TODO.md", "--tag", "search"], /Only Taskmaster/],
    [["status", "--file", "TODO.md", "--from", "beads"], /not valid/],
    [["archive", "--file", "TODO.md"], /takes no --file/],
    [["check", "--file", "TODO.md"], /takes no --file/],
  ])("%j is wrong usage", async (argv, message) => {
    const repo = project({ "TODO.md": "- [ ] Pack\n" });
    expect(await repo.run(...argv)).toMatchObject({ code: 2, err: expect.stringMatching(message) });
  });
});

describe("writing back", () => {
  test("a tick changes one byte, in the file's own letter case", async () => {
    const [path, clean] = SAMPLES["spec-kit"];
    const text = `\uFEFF${clean.replace("[~]", "[X]").replaceAll("\n", "\r\n")}`;
    const repo = withSource(path, text);
    await repo.run("start", "T003");
    expect(repo.read(path)).toBe(text.replace("[ ] T003", "[~] T003"));
    expect((await repo.run("complete", "T003", "Wrote it")).out).toContain("The summary is not saved");
    expect(repo.read(path)).toBe(text.replace("[ ] T003", "[X] T003"));
    await repo.run("reopen", "T003");
    expect(repo.read(path)).toBe(text);
  });

  test("passes changes, and escapes and inline lists stay", async () => {
    const [path, text] = SAMPLES["feature-list"];
    const repo = withSource(path, `\uFEFF${text}`);
    await repo.run("complete", "2");
    expect(repo.read(path)).toBe(`\uFEFF${text.replace('"passes": false', '"passes": true')}`);
  });

  test("a feature's status takes the file's own word", async () => {
    const text = fixture("feature-statuses.json");
    const repo = withSource("feature_list.json", text);
    await repo.run("complete", "2");
    expect(repo.read("feature_list.json")).toBe(text.replace('"pending"', '"completed"'));
  });

  test("a feature with no field gets the one that the others have", async () => {
    const repo = withSource("feature_list.json", '[{"name":"a","passes":false},{"name":"b"}]');
    await repo.run("complete", "b");
    expect(JSON.parse(repo.read("feature_list.json"))[1]).toEqual({ name: "b", passes: true });
  });

  test.each([
    ["checklist", ["defer", "2"], /cannot hold the status deferred/],
    ["checklist", ["hold", "2", "rain"], /writes only statuses/],
    ["checklist", ["add", "Rest"], /writes only statuses/],
    ["spec-kit", ["save", "T2b", "--done", "half"], /writes only statuses/],
    ["spec-kit", ["set-notes", "T003", ""], /writes only statuses/],
    ["autonomous", ["start", "3"], /only whether a task is done/],
    ["feature-list", ["start", "2"], /only whether a feature passes/],
    ["taskmaster", ["complete", "1.2"], /task-master set-status/],
    ["beads", ["complete", "shop-b7"], /bd close/],
    ["st", ["complete", "st-003", "--force"], /"st-003" is completed while its dependency "st-002" is not/],
    ["st", ["cancel", "st-002"], /"st-003" is selected while its dependency "st-002" is not/],
  ])("%s refuses %j, which it could not keep", async (format, argv, message) => {
    await expectRefusal(withSource(...SAMPLES[format]), SAMPLES[format][0], argv, message);
  });
});

describe("writing back to st", () => {
  const PATH = SAMPLES.st[0];
  const records = (text) =>
    text
      .trim()
      .split("\n")
      .map((row) => JSON.parse(row));

  test("saves a replace and a checkpoint at the next seq, and keeps all else", async () => {
    const [, old] = records(fixture("st-v4.jsonl"));
    const repo = withSource(PATH, fixture("st-v4.jsonl"));
    await repo.run("complete", "st-shop-003");
    const items = old.items.with(2, { ...old.items[2], status: "completed", in_plan: false });
    const mutation = { allow_multiple_in_progress: false, actor: "stepsync" };
    const saved = { ...old, ts: expect.stringMatching(/^[\d-]{10}T[\d:]{8}Z$/), seq: 13, items, mutation };
    expect(records(repo.read(PATH))).toEqual([{ ...saved, lane: "event", op: "replace" }, saved]);
  });

  test("events after the checkpoint are not lost", async () => {
    const event = { v: 3, lane: "event", seq: 8, op: "set_notes", id: "st-004", notes: "Later." };
    const repo = withSource(PATH, SAMPLES.st[1] + jsonLines([event]));
    await repo.run("start", "st-002");
    expect(records(repo.read(PATH))[1]).toMatchObject({
      seq: 9,
      items: [{}, { status: "in_progress" }, {}, { notes: "Later." }],
    });
  });

  test("the policy asks for proof of a task, even with --force, and not of an epic", async () => {
    const repo = withSource(PATH, fixture("st-v4.jsonl"));
    await expectRefusal(
      repo,
      PATH,
      ["complete", "st-shop-002", "--force"],
      /asks for proof.*no passing proof/,
    );
    expect((await repo.run("complete", "st-shop-001")).code).toBe(0);
    repo.write({
      [PATH]: fixture("st-v4.jsonl").replaceAll('"pass","command":"npm test"', '"pass","command":"ls"'),
    });
    await expectRefusal(repo, PATH, ["complete", "st-shop-003"], /does not meet the obligation "unit"/);
  });

  test("only one item is in progress", async () => {
    const repo = withSource(PATH, fixture("st-v4.jsonl"));
    await repo.run("start", "st-shop-002");
    await expectRefusal(repo, PATH, ["start", "st-shop-003"], /not the only item in progress/);
  });

  test("a reopened item is selected again if a selected one needs it", async () => {
    const repo = withSource(...SAMPLES.st);
    await repo.run("reopen", "st-001");
    expect(records(repo.read(PATH))[1].items[0]).toMatchObject({ status: "pending", in_plan: true });
  });

  test("a snapshot stays a snapshot", async () => {
    const text = fixture("st.snapshot.json");
    const repo = withSource("snapshot.json", text);
    await repo.run("complete", "st-001");
    expect(repo.read("snapshot.json")).toBe(
      text.replace('"pending"', '"completed"').replace("true", "false"),
    );
  });
});
