import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, lstatSync, readdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { ENV, PLAN, planText, project, scratchFolder } from "../support/project.ts";
import { link, repository, workTree } from "./trees.ts";

test("complete, check and show say why an output that is on disk does not count", async () => {
  const steps = [
    { id: "a", outputs: ["dist/a.js"] },
    { id: "b", status: "done", outputs: ["loop"] },
  ];
  const repo = workTree({
    [PLAN]: planText(steps),
    ".gitignore": "dist\n",
    "dist/a.js": "built",
    loop: link("loop"),
  });
  expect(await repo.run("complete", "a")).toMatchObject({
    code: 1,
    err: expect.stringContaining("(dist is ignored by git)"),
  });
  expect((await repo.run("show", "a")).out).toContain("(missing: dist is ignored by git)");
  expect((await repo.run("check")).out).toContain("loop (the link loop leads round in a circle) is missing");
  repo.git("add", "--force", "dist/a.js");
  expect((await repo.run("complete", "a")).code).toBe(0);
});

test("git lists the files only for an output that an ignore rule comes near, and then once", async () => {
  const outputs = ["src/checkout.ts", "src", "src/*.ts"];
  const repo = project({
    [PLAN]: planText([
      { id: "a", outputs },
      { id: "b", deps: ["a"], outputs: ["out/absent.js"] },
      { id: "c", deps: ["b"], outputs: ["out/a.js", "out/b.js"] },
    ]),
    ".gitignore": "out\n*.log\nlogs/*\n",
    ...{ "src/checkout.ts": "checkout", "out/a.js": "", "out/b.js": "" },
  });
  const bin = scratchFolder();
  const git = execFileSync("sh", ["-c", "command -v git"], { env: ENV, encoding: "utf8" }).trim();
  writeFileSync(join(bin, "git"), `#!/bin/sh\necho "$1" >> "${repo.root}/calls"\nexec "${git}" "$@"\n`, {
    mode: 0o755,
  });
  const env = { PATH: bin + delimiter + ENV.PATH, HOME: bin, GIT_CONFIG_SYSTEM: "/dev/null" };

  const listings = () => repo.read("calls").match(/^ls-files$/gm) ?? [];
  expect((await repo.spawn(["show", "a"], { env })).out.match(/\(found\)/g)).toHaveLength(3);
  expect((await repo.spawn(["complete", "a"], { env })).code).toBe(0);
  expect(listings()).toEqual([]);
  expect((await repo.spawn(["complete", "c"], { env })).err).toContain("ignored by git");
  expect(listings()).toEqual(["ls-files"]);
});

test("show --outputs prints no ignored file, and nothing from outside the repository", async () => {
  const outside = scratchFolder();
  writeFileSync(join(outside, "key"), "hidden");
  const repo = workTree({
    [PLAN]: planText([{ id: "a", outputs: [".env", "app", "*", "away/key"] }]),
    ...{ ".gitignore": ".env", ".env": "hidden", "app/.env": "hidden", "app/a.ts": "shown" },
    ...{ away: link(outside), alias: link(".env"), remote: link(".git/config") },
  });
  const { out } = await repo.run("show", "a", "--outputs");
  expect(out).toContain("shown");
  expect(out).not.toMatch(/hidden|\[core]/);
});

test("rules in a file that git's settings name count too", async () => {
  const repo = project({ [PLAN]: planText([{ id: "a", outputs: ["a.txt"] }]), "a.txt": "", rules: "*.txt" });
  repo.git("config", "core.excludesFile", join(repo.root, "rules"));
  expect((await repo.run("complete", "a")).err).toContain("a.txt is ignored by git");
});

test.each([
  [PLAN, link("shop.yaml"), "round in a circle"],
  [PLAN, link("gone.yaml"), "leads nowhere"],
  [".claude/projects", link("../gone"), "leads nowhere"],
  [".claude", link(".."), "outside the repository"],
])("where %s is %j, commands name the link and write nothing", async (path, entry, cause) => {
  const repo = workTree({ [path]: entry });
  repo.commit();
  const { code, out, err } = await repo.run("add", "Cart");
  expect([code > 0, out + err]).toEqual([true, expect.stringContaining(cause)]);
  expect(repo.git("status", "--porcelain")).toBe("");
});

test("doctor says that GitHub cannot see plans in a submodule", async () => {
  const repo = workTree({ ".claude": repository("submodule") });
  repo.write({ [PLAN]: planText([{ id: "a" }]) });
  expect(await repo.states()).toEqual({ a: "ready" });
  expect((await repo.run("doctor")).out).toContain(
    `GitHub never sees ${PLAN} (.claude is a separate repository`,
  );
});

test.runIf(process.getuid?.() === 0)(
  "root leaves every file and folder to the work tree's owner",
  async () => {
    const repo = project({ [PLAN]: planText([{ id: "a" }]), "own/.gitconfig": "[safe]\ndirectory = *\n" });
    chmodSync(join(repo.root, PLAN), 0o640);
    execFileSync("chown", ["-R", "1234:5678", repo.root]);
    const env = { GIT_CONFIG_GLOBAL: join(repo.root, "own/.gitconfig") };
    for (const command of [
      "start a",
      "save a --done x",
      "new other",
      "archive other",
      "init --agent claude,codex",
    ])
      expect(await repo.spawn(command.split(" "), { env })).toMatchObject({ code: 0 });

    const paths = readdirSync(repo.root, { recursive: true });
    const owner = (path) => `${lstatSync(join(repo.root, path)).uid}:${lstatSync(join(repo.root, path)).gid}`;
    expect(paths).toContain(".git/stepsync/plan");
    expect(repo.read(".git/config")).toContain("merge-driver");
    expect(paths.filter((path) => owner(path) !== "1234:5678")).toEqual([]);
    expect(lstatSync(join(repo.root, PLAN)).mode & 0o777).toBe(0o640);
  },
);

describe("st's lock", () => {
  const FILE = ".step/st-plan.jsonl";
  const LOCK = `${FILE}.lock`;
  const stPlan = (...ids) => {
    const items = ids.map((id) => ({ id, step: id, status: "pending", deps: [] }));
    return `${JSON.stringify({ v: 3, ts: "2026-01-01T00:00:00Z", seq: 1, lane: "event", op: "replace", items })}\n`;
  };

  /** While `release` has not been called, st adds an item. */
  async function completeBeside(repo, release) {
    const command = repo.run("complete", "a", "--file", FILE);
    await setTimeout(400);
    expect(repo.read(FILE)).toBe(stPlan("a"));
    repo.write({ [FILE]: stPlan("a", "b") });
    release();
    expect((await command).code).toBe(0);
    expect(await repo.states("--file", FILE)).toEqual({ a: "done", b: "ready" });
  }

  test("a write waits for the lock file to go, and keeps what st wrote meanwhile", async () => {
    const repo = project({ [FILE]: stPlan("a"), [LOCK]: "" });
    await completeBeside(repo, () => rmSync(join(repo.root, LOCK)));
    expect(readdirSync(join(repo.root, ".step"))).toEqual(["st-plan.jsonl"]);
  });

  test.runIf(process.platform === "linux")(
    "it waits for an flock on an old lock file, and leaves that",
    async () => {
      const repo = project({ [FILE]: stPlan("a"), [LOCK]: "" });
      utimesSync(join(repo.root, LOCK), 0, 0);
      const holder = spawn("flock", [LOCK, "sh", "-c", "echo held; cat"], { cwd: repo.root });
      await once(holder.stdout, "data");
      await completeBeside(repo, () => holder.stdin.end());
      expect(existsSync(join(repo.root, LOCK))).toBe(true);
    },
  );

  test("a lock that stays is named, and nothing is written", { timeout: 30_000 }, async () => {
    const repo = project({ [FILE]: stPlan("a"), [LOCK]: "", ".github/stepsync.yml": `sources: [${FILE}]` });
    expect(await repo.run("complete", "a")).toMatchObject({ code: 1, err: expect.stringContaining(LOCK) });
    expect(repo.read(FILE)).toBe(stPlan("a"));
  });
});
