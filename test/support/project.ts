import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";
import { runCli } from "../../cli/program.ts";

export const PLAN = ".claude/projects/shop.yaml";
export const BUILD = process.env.STEPSYNC_TEST_BUILD;
export const CLI = join(BUILD ?? "", "dist/stepsync.cjs");

/** No token, and an API address on loopback where nothing listens. */
export const ENV = {
  PATH: process.env.PATH,
  GITHUB_API_URL: "http://127.0.0.1:9",
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
};

/** A plan's text, from steps that need only an id. */
export const planText = (steps, rest = {}) =>
  stringify({ ...rest, steps: steps.map((step) => ({ id: step.id, name: `Build ${step.id}`, ...step })) });

export function scratchFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "stepsync-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Runs a program to its end. `child` is there for a test that wants to signal it. */
export function runProcess(args, { cwd, env = {}, input = "" }) {
  const child = spawn(process.execPath, args, { cwd, env: { ...ENV, ...env } });
  const result = { code: null, out: "", err: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => (result.out += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (result.err += text));
  child.stdin.on("error", () => {}).end(input);
  return Object.assign(new Promise((resolve) => child.on("close", (code) => resolve({ ...result, code }))), {
    child,
  });
}

/** A git repository on disk, with the CLI to hand. */
export function project(files = {}, root = scratchFolder()) {
  const git = (...args) =>
    execFileSync("git", args, { cwd: root, env: ENV, encoding: "utf8", stdio: "pipe" }).trim();
  const write = (more) => {
    for (const [path, text] of Object.entries(more)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), text);
    }
  };
  /** In this process, which is quick. */
  async function runWith({ cwd = root, env = {} }, ...argv) {
    const result = { out: "", err: "" };
    const stdout = { write: (text) => (result.out += text) };
    const stderr = { write: (text) => (result.err += text) };
    const code = await runCli(argv, { cwd, env: { ...ENV, ...env }, stdout, stderr });
    return { code, ...result };
  }
  const run = (...argv) => runWith({}, ...argv);
  const json = async (...argv) => JSON.parse((await run(...argv, "--json")).out);

  git("init", "-q", "-b", "main");
  git("config", "user.name", "maintainer");
  git("config", "user.email", "maintainer@example.com");
  write(files);
  return {
    root,
    git,
    write,
    run,
    runWith,
    json,
    read: (path = PLAN) => readFileSync(join(root, path), "utf8"),
    commit(message = "Work") {
      git("add", "-A");
      git("commit", "-q", "--allow-empty", "-m", message);
    },
    /** As the built bundle, in a process of its own. */
    spawn: (argv, options = {}) => runProcess([CLI, ...argv], { cwd: root, ...options }),
    /** Each step's state, by id. */
    states: async (...argv) =>
      Object.fromEntries((await json("status", ...argv)).plans[0].steps.map((step) => [step.id, step.state])),
  };
}
