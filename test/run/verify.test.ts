import { generateKeyPairSync } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runCheck, runShell } from "../../shared/verify/shell.ts";
import { ENV, PLAN, planText, project, scratchFolder } from "../support/project.ts";
import { isRunning, night, step, TOKEN, until } from "./night.ts";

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

const KEY = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({
  type: "pkcs1",
  format: "pem",
});

test.each([
  ["a private key", KEY, []],
  ["a private key that is known", KEY, [KEY]],
  ["a token", TOKEN, []],
  [
    "a known value that holds another",
    "one-2-three-4-five-6-seven-8",
    ["one-2-three-4", "one-2-three-4-five-6-seven-8"],
  ],
])("no part of %s is left in a check's output, wherever that is cut", async (_, secret, secrets) => {
  const ending = secret
    .trim()
    .replace(/\n-----END.*/, "")
    .slice(-12, -2);
  for (const after of [0, 1480]) {
    const env = { PRINTED: `${secret}\n${"-".repeat(after)}` };
    const failure = await runCheck('printf %s "$PRINTED"; exit 1', {
      cwd: scratchFolder(),
      env: { ...ENV, ...env },
      secrets,
    });
    expect(failure).toContain("REDACTED");
    expect(failure).not.toContain(ending);
  }
});

test.each([
  ["a private key", KEY, KEY.split("\n").at(-4)],
  ["a token", `${TOKEN} ${"-".repeat(1480)}`, TOKEN.slice(-12)],
])("no part of %s in an agent's last words is committed", async (_, printed, part) => {
  const repo = night([step("cart")]);
  const file = join(repo.env.OUT, "printed");
  writeFileSync(file, printed);

  await repo.loop(`build; stepsync save cart --done Some >/dev/null; cat "${file}"; exit 1`, "--max-runs=1");

  expect(repo.step("cart").checkpoint.notes).toContain("REDACTED");
  expect(repo.git("log", "--patch")).not.toContain(part);
});
