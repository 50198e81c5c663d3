import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";

/** Runs Node at the head of a process group of its own. */
export function startDetached(words, { cwd, env }) {
  const child = spawn(process.execPath, words, { cwd, env: { ...process.env, ...env }, detached: true });
  const ended = Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]).then(
    ([stdout, stderr, [exitCode]]) => ({ exitCode, stdout, all: stdout + stderr }),
  );
  return { pid: child.pid, ended };
}
