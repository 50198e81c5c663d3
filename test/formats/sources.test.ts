import { join } from "node:path";
import { expect, test } from "vitest";
import { PLAN, planText, project } from "../support/project.ts";
import { SAMPLES, withSource } from "./samples.ts";

const SETTINGS = ".github/stepsync.yml";
const BOX = "- [x] 1.1 Mix\n";
const listing = (sources, files) =>
  project({ [SETTINGS]: `sources: ${JSON.stringify(sources)}\n`, ...files });
const names = async (repo) => (await repo.json("status")).plans.map(({ name }) => name);

test.each([
  [
    ["conductor/tracks/a/plan.md", "conductor/tracks/b/plan.md"],
    ["a", "b"],
  ],
  [["conductor/tracks/*/plan.md"], ["a", "b"]],
  [["*/TODO.md"], ["api", "web"]],
  [[{ path: "conductor/**/plan.md", name: "track" }], ["track-a", "track-b"]],
  [
    ["conductor/tracks/*/plan.md", { path: "conductor/tracks/a/plan.md", name: "first" }],
    ["b", "first"],
  ],
])("the sources %j are the plans %j", async (sources, expected) => {
  const paths = ["conductor/tracks/a/plan.md", "conductor/tracks/b/plan.md", "api/TODO.md", "web/TODO.md"];
  const repo = listing(sources, Object.fromEntries(paths.map((path) => [path, BOX])));
  expect(await names(repo)).toEqual(expected);
});

test("a pattern says what it left out or did not find, and a damaged match is invalid", async () => {
  const repo = listing(["docs/*.md", "specs/*/tasks.md"], { "docs/a.md": BOX, "docs/README.md": "Words.\n" });
  const { plans, warnings } = await repo.json("status");
  expect([plans.length, warnings.map(({ file }) => file)]).toEqual([1, [SETTINGS, "docs/README.md"]]);
  expect((await repo.run("check")).code).toBe(0);
  repo.write({ "specs/pay/tasks.md": "Words.\n" });
  expect((await repo.run("check")).code).toBe(1);
});

test.each([
  ["openspec/changes/oven/tasks.md", "openspec/changes/archive/2026-05-01-oven/tasks.md"],
  ["openspec/changes/**/tasks.md", "openspec/changes/archive/2026-05-01-oven/tasks.md"],
  ["web/conductor/tracks/oven/plan.md", "web/conductor/archive/oven/plan.md"],
])("%s is archived at %s, and can still be depended on", async (source, archived) => {
  const text = archived.includes("conductor") ? "- [x] Task 1.1: Mix\n" : BOX;
  const repo = listing([source], { [archived]: text, [PLAN]: planText([{ id: "a", deps: ["oven/1.1"] }]) });
  expect(await repo.run("check")).toMatchObject({ code: 0, out: expect.not.stringContaining("warning:") });
  expect([await names(repo), await repo.states()]).toEqual([["shop"], { a: "ready" }]);
  expect((await repo.json("list")).archived).toEqual(["oven"]);
  expect((await repo.run("restore", "oven")).err).toContain("archived by its own tool");
});

test("init offers every tool's plans, as a pattern where there are several, and no other document", async () => {
  const more = { ".kiro/specs/cake/tasks.md": BOX, "docs/plans/design.md": "Words.\n" };
  const { out } = await project({ ...Object.fromEntries(Object.values(SAMPLES)), ...more }).spawn(["init"]);
  const offered = JSON.parse(/sources: (\[.*\])/.exec(out)[1]);
  const paths = Object.values(SAMPLES).map(([path]) => path.replace("specs/bread", "specs/*"));
  expect(offered.sort()).toEqual(paths.filter((path) => path !== "TODO.md").sort());
});

test.each(["status", "ready", "blocked", "next", "show", "show 1", "graph", "brief", "list"])(
  "a warning shows in %s, and in its JSON",
  async (command) => {
    const repo = withSource("TODO.md", "- [ ] Mix\n- [?] Bake\n");
    expect((await repo.run(...command.split(" "))).out).toContain("The mark [?] is not known");
    expect((await repo.json(...command.split(" "))).warnings).toMatchObject([{ file: "TODO.md", line: 2 }]);
  },
);

test("a plan in a package's own folder is named, with the way to have it read", async () => {
  const path = "apps/web/.claude/projects/web.yaml";
  const repo = project({ [path]: planText([{ id: "a" }]), "apps/web/src/a.ts": "" });
  const run = (command) => repo.runWith({ cwd: join(repo.root, "apps/web/src") }, command);
  expect((await run("status")).out).toMatch(/web.yaml:1: .*repository's root.*"sources"/);
  expect((await run("next")).err).toContain(path);
  repo.write({ [SETTINGS]: 'sources: ["apps/*/.claude/projects/*.yaml"]' });
  expect((await run("status")).out).toMatch(/^web: 0\/1 done(?!.*warning)/s);
});
