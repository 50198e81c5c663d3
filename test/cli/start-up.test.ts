import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import Module from "node:module";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BUILD, CLI, ENV, PLAN, planText, project, runProcess, scratchFolder } from "../support/project.ts";

const NAMES = readdirSync(join(BUILD, "dist")).filter((name) =>
  /^(program|rolldown-runtime|stepsync)\b/.test(name),
);

test("a run writes nothing into the installation, and a damaged cache of compiled code changes nothing", async () => {
  const [installation, temporary] = [scratchFolder(), scratchFolder()];
  for (const name of NAMES) cpSync(join(BUILD, "dist", name), join(installation, name));
  const { root } = project({ [PLAN]: planText([{ id: "cart" }]) });
  const run = () =>
    runProcess([join(installation, "stepsync.cjs"), "ready"], { cwd: root, env: { TMPDIR: temporary } });

  const first = await run();
  const cached = readdirSync(temporary, { recursive: true })
    .map((name) => join(temporary, name))
    .filter((path) => statSync(path).isFile());
  for (const path of cached) writeFileSync(path, readFileSync(path).fill(0xff, 1000));

  expect(cached).toHaveLength("enableCompileCache" in Module ? 2 : 0);
  expect(first).toMatchObject({ code: 0, out: expect.stringContaining("cart") });
  expect(await run()).toEqual(first);
  expect(readdirSync(installation)).toEqual(NAMES);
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

test("the plan commands load neither another part of the program nor a library outside it", async () => {
  const installation = scratchFolder();
  for (const name of NAMES) cpSync(join(BUILD, "dist", name), join(installation, name));
  const { root } = project({ [PLAN]: planText([{ id: "cart" }]) });
  for (const words of [["brief"], ["start", "cart"], ["complete", "cart"], ["status"]])
    expect(await runProcess([join(installation, "stepsync.cjs"), ...words], { cwd: root })).toMatchObject({
      code: 0,
    });
});
