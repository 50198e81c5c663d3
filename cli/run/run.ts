import { setMaxListeners } from "node:events";
import { accessSync, constants, utimes } from "node:fs";
import { dirname, join } from "node:path";
import type { Report } from "../../shared/commands/command.ts";
import { Refusal } from "../../shared/commands/refusal.ts";
import { withoutSecrets } from "../../shared/verify/secrets.ts";
import { tryLock } from "../lock.ts";
import type { Terminal } from "../terminal.ts";
import { findRoot, stateFolder } from "../work-tree.ts";
import { account } from "./account.ts";
import { withOwnCommand } from "./agents/agent.ts";
import { writeFirstPlan } from "./agents/initializer.ts";
import { finishLanding, push } from "./git/branch.ts";
import { Checkout } from "./git/checkout.ts";
import type { Loop } from "./loop.ts";
import { type RunArgs, readOptions } from "./options.ts";
import { type Stop, scheduleRuns } from "./scheduler.ts";
import { startLoop } from "./start.ts";
import { keepWhatChecksWrote } from "./verdict/last-check.ts";
import { judgeRun } from "./verdict/verdict.ts";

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
  try {
    accessSync(dirname(state), constants.W_OK);
  } catch {
    throw new Refusal(
      "The loop has to commit, and the git folder is read-only. Run it outside the agent's sandbox.",
    );
  }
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
    const home = new Checkout(root, withoutSecrets(env, options.passEnv));
    const loop = await startLoop(
      { home, folder, options, terminal: progress, signal: interruption.signal, stopAgents },
      args,
    );
    const stop = await drive(loop).catch((thrown): Stop => {
      if (thrown?.name === "AbortError") return "interrupted";
      for (const notice of loop.notices) loop.say(notice);
      throw thrown;
    });
    return await account(loop, stop);
  } finally {
    for (const name of SIGNALS) process.off(name, stopAgents);
    clearInterval(heartbeat);
    lock.release();
  }
}

/** Finishes what an earlier loop left open, then works. */
async function drive(loop: Loop): Promise<Stop> {
  const { journal, setup } = loop;
  await finishLanding(loop);
  const halt = journal.goal === undefined ? undefined : await writeFirstPlan(loop, journal.goal);
  if (halt) return halt;
  for (const open of journal.runs) await judgeRun(loop, open);
  if (journal.busySince !== undefined) await keepWhatChecksWrote(loop);
  const stop = await scheduleRuns(loop);
  const failure = setup.options.push && stop !== "interrupted" && (await push(loop));
  if (failure) loop.notices.add(failure);
  return stop;
}
