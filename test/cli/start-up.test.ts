import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BUILD, CLI, ENV, PLAN, planText, project, runProcess, scratchFolder } from "../support/project.ts";

/** A copy of the built CLI that has never run. */
function installed() {
  const folder = scratchFolder();
  for (const name of ["stepsync.cjs", "program.cjs"]) cpSync(join(BUILD, "dist", name), join(folder, name));
  const { root } = project({ [PLAN]: planText([{ id: "cart" }]) });
  return {
    program: join(folder, "program.cjs"),
    files: () => readdirSync(folder).map((name) => join(folder, name)),
    run: (...argv) => runProcess([join(folder, "stepsync.cjs"), ...argv], { cwd: root }),
  };
}

const cacheOf = (cli) => cli.files().find((path) => path.endsWith(".cache"));

test("compiled code is kept after a command's first run, and never outlives a change to the program", async () => {
  const cli = installed();
  const first = await cli.run("blocked");
  const kept = readFileSync(cacheOf(cli));
  expect(await cli.run("blocked")).toEqual(first);
  expect(readFileSync(cacheOf(cli)).equals(kept)).toBe(true);

  writeFileSync(cli.program, readFileSync(cli.program, "utf8").replaceAll("No step is ", "No STEP is "));
  expect((await cli.run("blocked")).out).toContain("No STEP is blocked.");
});

test("a cache that is cut short, or cannot be written, changes nothing", async () => {
  const cli = installed();
  const first = await cli.run("ready");
  const cache = cacheOf(cli);
  writeFileSync(cache, readFileSync(cache).subarray(0, -1000));
  expect(await cli.run("ready")).toEqual(first);

  rmSync(cache);
  mkdirSync(cache);
  expect(await cli.run("ready")).toEqual(first);
  expect(cli.files()).toHaveLength(3);
});

test("long output arrives whole, and a reader that leaves early causes no error", async () => {
  const repo = project({ [PLAN]: planText(Array.from({ length: 3000 }, (_, at) => ({ id: `s${at}` }))) });
  expect((await repo.spawn(["status"])).out).toBe((await repo.run("status")).out);
  const script = '"$0" "$1" status 2>errors | head -n 1';
  execFileSync("bash", ["--norc", "-o", "pipefail", "-c", script, process.execPath, CLI], {
    cwd: repo.root,
    env: ENV,
  });
  expect(repo.read("errors")).toBe("");
});
