import { setMaxListeners } from "node:events";
import { utimes } from "node:fs";
import { join } from "node:path";
import type { Report } from "../../shared/commands/command.ts";
import { Refusal } from "../../shared/commands/refusal.ts";
import { tryLock } from "../lock.ts";
import type { Terminal } from "../terminal.ts";
import { findRoot, stateFolder } from "../work-tree.ts";
import { account } from "./account.ts";
import { withOwnCommand } from "./agent.ts";
import { begin } from "./begin.ts";
import { Checkout } from "./checkout.ts";
import { clearGitLocks } from "./gather.ts";
import { initialize } from "./initialize.ts";
import { landBesideStrays, push } from "./land.ts";
import type { Loop } from "./loop.ts";
import { type RunArgs, readOptions } from "./options.ts";
import { settle } from "./settle.ts";
import { type Stop, workThrough } from "./work.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const HEARTBEAT_MS = 10_000;
const STALE_MS = 10 * 60_000;

export async function run(args: RunArgs, terminal: Terminal): Promise<Report> {
  const options = readOptions(args);
  if (process.platform === "win32") throw new Refusal("The loop needs a POSIX shell. Run it in WSL.");
  const root = findRoot(terminal.cwd);
  const state = stateFolder(root);
  if (!state) throw new Refusal("The loop keeps its work in git, and this is no repository. Run git init.");
  const folder = join(state, "run");
  const lock = tryLock(join(folder, "lock"), STALE_MS);
  if (!lock) throw new Refusal("Another loop is running in this work tree. Let it finish, or end it first.");

  const heartbeat = setInterval(() => utimes(lock.folder, new Date(), new Date(), () => {}), HEARTBEAT_MS);
  const interruption = new AbortController();
  const stopAgents = (): void => interruption.abort();
  setMaxListeners(0, interruption.signal);
  for (const name of SIGNALS) process.on(name, stopAgents);
  try {
    const env = withOwnCommand(folder, terminal.env);
    const progress = { ...terminal, env, stdout: args.json ? terminal.stderr : terminal.stdout };
    const home = new Checkout(root, env);
    const loop = await begin(
      { home, folder, options, terminal: progress, signal: interruption.signal, stopAgents },
      args,
    );
    const stop = await drive(loop).catch((thrown): Stop => {
      if (thrown?.name === "AbortError") return "interrupted";
      throw thrown;
    });
    const failure = options.push && stop !== "interrupted" && push(loop);
    if (failure) loop.notices.add(failure);
    return await account(loop, stop);
  } finally {
    for (const name of SIGNALS) process.off(name, stopAgents);
    clearInterval(heartbeat);
    lock.release();
  }
}

/** Finishes what an earlier loop left open, then works. */
async function drive(loop: Loop): Promise<Stop> {
  const { goal, runs, dirty, branch } = loop.journal;
  if (goal !== undefined) await initialize(loop, goal);
  await clearGitLocks(loop.setup.home, branch);
  for (const open of runs) await settle(loop, open);
  if (dirty) {
    landBesideStrays(loop, (await loop.draft()).workspace, loop.journal.tip);
    loop.save({ dirty: false });
  }
  return workThrough(loop);
}
