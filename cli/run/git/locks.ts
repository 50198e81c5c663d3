import { execFileSync } from "node:child_process";
import { readlinkSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "../../../shared/commands/refusal.ts";
import type { Loop } from "../loop.ts";
import type { Checkout } from "./checkout.ts";
import { entryAt } from "./disk.ts";

const PATIENCE_MS = 2000;

/**
 * Waits until git's locks are free. An agent that is killed while it runs git leaves one behind, so a
 * lock is removed if it appeared while an agent or a check ran here, and no git is alive that could own it.
 */
export async function awaitGitLocks(loop: Loop, checkout: Checkout): Promise<void> {
  const { home, signal } = loop.setup;
  const names = ["index", "HEAD", `refs/heads/${loop.journal.branch}`];
  const ownSince = checkout.folder === home.folder ? loop.journal.busySince : 0;
  for (const lock of names.map((name) => checkout.gitPath(`${name}.lock`))) {
    for (let waits = 0; await outlasts(lock); waits++) {
      if (gitIsRunningIn(home.folder)) {
        if (waits === 0) loop.say(`Waiting for another git command, which holds ${lock}.`);
        signal.throwIfAborted();
      } else if (ownSince !== undefined && (entryAt(lock)?.mtimeMs ?? ownSince) >= ownSince) {
        rmSync(lock, { force: true });
      } else if (entryAt(lock)) {
        throw new Refusal(
          `${lock} is not the agent's. If nothing is using it, delete it and run this again.`,
        );
      }
    }
  }
}

async function outlasts(lock: string): Promise<boolean> {
  for (let waited = 0; entryAt(lock); waited += 50) {
    if (waited >= PATIENCE_MS) return true;
    await sleep(50);
  }
  return false;
}

/** git works from the top of its work tree. Where a process's folder cannot be seen, it may be this one. */
function gitIsRunningIn(folder: string): boolean {
  const table = execFileSync("ps", ["-A", "-o", "pid=", "-o", "stat=", "-o", "comm="], { encoding: "utf8" });
  return [...table.matchAll(/^ *(\d+) +[^Z ]\S* +(?:.*\/)?git$/gm)].some(([, pid]) => {
    try {
      return `${readlinkSync(`/proc/${pid}/cwd`)}/`.startsWith(`${folder}/`);
    } catch {
      return true;
    }
  });
}
