import { expect, test } from "vitest";
import { runShell } from "../../shared/verify/shell.ts";
import { PLAN, planText, project } from "../support/project.ts";
import { isRunning, until } from "./night.ts";

const withVerify = (verify) =>
  project({ [PLAN]: planText([{ id: "cart", status: "done", verify }]), pid: "" });

test("check --verify keeps only the end of a flood of output", async () => {
  const repo = withVerify("yes | head -c 50000000; echo the cause; exit 3");
  const { code, out } = await repo.run("check", "--verify");
  expect([code, out]).toEqual([1, expect.stringMatching(/exit code 3.*the cause/s)]);
  expect(out.length).toBeLessThan(2000);
});

test("a server that a verify command leaves running is ended", async () => {
  const repo = withVerify("sleep 600 & echo $! > pid");
  expect((await repo.run("check", "--verify")).code).toBe(0);
  expect(isRunning(repo.read("pid").trim())).toBe(false);
});

test("an interrupted check ends its verify command's children", async () => {
  const repo = withVerify("sleep 600 & echo $! > pid; wait");
  const check = repo.spawn(["check", "--verify"]);
  const pid = await until(() => repo.read("pid").trim());
  check.child.kill("SIGINT");
  expect((await check).code).not.toBe(0);
  await expect.poll(() => isRunning(pid), { timeout: 30_000 }).toBe(false);
});

test("an interruption that comes while a command is starting ends it", async () => {
  const interruption = new AbortController();
  const shell = { cwd: project().root, env: process.env, signal: interruption.signal };
  const ending = runShell({ command: "sleep 600", timeoutMs: 10_000 }, shell);
  interruption.abort();
  expect((await ending).failure).toBe("was interrupted");
});
