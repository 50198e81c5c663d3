import { rmSync } from "node:fs";
import { join } from "node:path";
import { WORKTREES_FOLDER } from "../../../shared/loop/schedule.ts";
import { asScripts } from "../../../shared/plan/verify-commands.ts";
import { runCheck } from "../../../shared/verify/shell.ts";
import { records } from "../../git.ts";
import type { OpenRun } from "../journal.ts";
import type { Loop } from "../loop.ts";
import { takeSnapshot } from "./snapshot.ts";
import { addWorktree, tidyWorktreesFolder } from "./worktrees.ts";

/** Runs a plan's `setup` in a fresh worktree, with the rights of a `verify` command. Returns whether it passed. */
async function runSetup(loop: Loop, folder: string, setup: string[]): Promise<boolean> {
  const shell = loop.checkShell(folder, { STEPSYNC_MAIN: loop.setup.home.folder });
  for (const script of asScripts(setup)) {
    const failure = await runCheck(script, shell);
    if (!failure) continue;
    loop.notices.add(`The setup command \`${script}\` ${failure.trim()}`);
    loop.setupFailed = true;
    return false;
  }
  return true;
}

/** Returns a commit of the worktree as `setup` left it, or nothing if that failed or was interrupted. */
export async function prepareWorktree(
  loop: Loop,
  run: OpenRun,
  setup: string[],
): Promise<string | undefined> {
  const worktree = loop.setup.home.at(run.folder);
  const passed = await runSetup(loop, run.folder, setup).catch((thrown) => {
    if (!loop.setup.signal.aborted) throw thrown;
  });
  const { commit, leftOut } = takeSnapshot(loop, worktree);
  const ignored = records(
    worktree.git("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"),
  );
  // Git also lists a folder whose files are all ignored, and the agent may yet put its work in that.
  const own = worktree.ignoredOf(ignored);
  const installed = [...leftOut].flatMap(([path, reason]) =>
    ["ignored", "dependencies", "secret"].includes(reason) ? path : [],
  );
  run.prepared = [...own.map((path) => path.replace(/\/$/, "")), ...installed];
  loop.save();
  return passed ? commit : undefined;
}

/** Runs `check` in a worktree of the loop's tip that `setup` has prepared. Gives nothing if that fails. */
export async function inPreparedWorktree<T>(
  loop: Loop,
  setup: string[],
  check: (folder: string) => Promise<T>,
): Promise<T | undefined> {
  const { home } = loop.setup;
  const folder = join(home.folder, WORKTREES_FOLDER, "last-check");
  // Only commands have written there, and they can do so again.
  const remove = (): void => {
    rmSync(folder, { recursive: true, force: true });
    home.ask("worktree", "remove", "--force", folder);
    tidyWorktreesFolder(home);
  };
  remove();
  addWorktree(home, folder, loop.journal.plans);
  try {
    return (await runSetup(loop, folder, setup)) ? await check(folder) : undefined;
  } finally {
    remove();
  }
}
