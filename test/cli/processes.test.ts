import { chmodSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { CLI, PLAN, planText, project, runProcess, scratchFolder } from "../support/project.ts";

const numbered = (length) => Array.from({ length }, (_, at) => ({ id: `s${at}` }));

test("twenty processes that change one plan at once lose no change, and leave nothing behind", async () => {
  const steps = numbered(10);
  const repo = project({ [PLAN]: planText(steps) });
  const runs = steps.flatMap(({ id }) => [
    repo.spawn(["start", id]),
    repo.spawn(["set-notes", id, `On ${id}`]),
  ]);
  expect((await Promise.all(runs)).map(({ code }) => code)).toEqual(Array(20).fill(0));
  expect(parse(repo.read()).steps).toMatchObject(
    steps.map(({ id }) => ({ status: "in_progress", notes: `On ${id}` })),
  );
  expect(readdirSync(repo.root).sort()).toEqual([".claude", ".git"]);
});

test("ten owners who claim the next step at once get ten different steps", async () => {
  const repo = project({ [PLAN]: planText(numbered(12)) });
  const runs = numbered(10).map(({ id }) =>
    repo.spawn(["next", "--start", "--owner", `agent-${id}`, "--json"]),
  );
  const claims = (await Promise.all(runs)).map(({ out }) => JSON.parse(out));
  const owners = new Map(parse(repo.read()).steps.map(({ id, owner }) => [id, owner]));
  expect(claims.map(({ step }) => owners.get(step.id))).toEqual(numbered(10).map(({ id }) => `agent-${id}`));
});

/** Loaded before the CLI: it kills its own process at one moment of the write. */
const CRASH = `
  const fs = require("node:fs");
  const { writeFileSync, renameSync } = fs;
  const dieAt = (moment) => moment === process.env.MOMENT && process.kill(process.pid, "SIGKILL");
  fs.writeFileSync = (path, text, options) => {
    if (text.includes("steps")) (writeFileSync(path, text.slice(0, 9)), dieAt("half written"));
    writeFileSync(path, text, options);
  };
  fs.renameSync = (from, to) => (dieAt("written"), renameSync(from, to), dieAt("in place"));
`;

test.each([
  ["half written", "ready"],
  ["written", "ready"],
  ["in place", "done"],
])("a process killed with its file %s leaves a whole plan, and no lock in the way", async (moment, state) => {
  const repo = project({ [PLAN]: planText(numbered(2)), "crash.cjs": CRASH });
  repo.commit();
  const argv = ["--require", "./crash.cjs", CLI, "complete", "s0"];
  expect((await runProcess(argv, { cwd: repo.root, env: { MOMENT: moment } })).code).toBeNull();
  expect(repo.git("ls-files", "--others", "--exclude-standard")).toBe("");
  expect((await repo.run("start", "s1")).code).toBe(0);
  expect(await repo.states()).toEqual({ s0: state, s1: "in_progress" });
  expect(readdirSync(repo.root)).not.toContain(".stepsync-lock");
});

test("a command in a linked worktree's subfolder changes that worktree's plan only", async () => {
  const repo = project({ [PLAN]: planText(numbered(1)), "src/a.ts": "" });
  repo.commit();
  const linked = join(scratchFolder(), "linked");
  repo.git("worktree", "add", "-q", linked);
  await repo.runWith({ cwd: join(linked, "src") }, "complete", "1");
  expect((await repo.runWith({ cwd: linked })).out).toContain("1/1 done");
  expect(await repo.states()).toEqual({ s0: "ready" });
});

test("Chinese names stay intact whatever the locale, and the file keeps its mode", async () => {
  const path = ".claude/projects/后台重构.yaml";
  const repo = project({ [path]: planText([{ id: "a", name: "用户页面" }]) });
  chmodSync(join(repo.root, path), 0o600);
  const { out } = await repo.spawn(["完成", "1", "做完了"], { env: { LC_ALL: "zh_CN.GBK" } });
  expect(out).toContain("用户页面");
  expect(parse(repo.read(path)).steps[0].summary).toBe("做完了");
  expect(readdirSync(join(repo.root, ".claude/projects"))).toEqual(["后台重构.yaml"]);
  expect(statSync(join(repo.root, path)).mode & 0o777).toBe(0o600);
});
