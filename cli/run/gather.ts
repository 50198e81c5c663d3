import { existsSync, rmSync } from "node:fs";
import { posix, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ARCHIVE_FOLDER, isPlanFileName, PLANS_FOLDER } from "../../shared/plan/project-file.ts";
import { SETTINGS_PATH } from "../../shared/plan/settings.ts";
import type { Workspace } from "../../shared/plan/workspace.ts";
import { records } from "../git.ts";
import type { Checkout } from "./checkout.ts";

/** Whether a file says what the plans are. Only the loop's own edits to these are ever committed. */
export const definesPlans = ({ planFiles }: Workspace, path: string): boolean =>
  path === SETTINGS_PATH ||
  planFiles.some((file) => file.path === path) ||
  ([PLANS_FOLDER, ARCHIVE_FOLDER].includes(posix.dirname(path)) && isPlanFileName(posix.basename(path)));

/** A commit, on no branch, of all that is in the work tree. It is left staged. */
export const snapshot = (checkout: Checkout): string =>
  checkout.commit(checkout.stageAll(), checkout.commitOf("HEAD"), "Keep the work tree as it was left");

/** `tree` with the plans as `commit` has them. */
export const withPlansOf = (checkout: Checkout, workspace: Workspace, commit: string, tree: string): string =>
  checkout.withPathsOf(tree, commit, (path) => definesPlans(workspace, path));

/**
 * The tree of `onto` with the work of the snapshot `left`, and its own plans. If `left` does not
 * descend from `onto`, because other steps have landed or the agent went back in history, they are merged.
 */
export function gather(
  checkout: Checkout,
  workspace: Workspace,
  left: string,
  onto: string,
): { tree: string } | { conflicts: string[] } {
  const tree = withPlansOf(checkout, workspace, onto, left);
  if (checkout.contains(left, onto)) return { tree };
  const work = checkout.commit(tree, left, "Put the plans back");
  const flags = ["--write-tree", "--name-only", "--no-messages", "-z"];
  const { status, stdout } = checkout.attempt(["merge-tree", ...flags, onto, work]);
  const [merged = "", ...conflicts] = records(stdout);
  return status === 0 ? { tree: merged } : { conflicts };
}

/** Keeps a commit from being pruned, and returns a name for it. */
export function keep(checkout: Checkout, commit: string): string {
  const ref = `refs/stepsync/kept/${commit.slice(0, 10)}`;
  checkout.git("update-ref", ref, commit);
  return ref;
}

const LOCK_WAIT_MS = 2000;

/** An agent that is killed while it runs git leaves git's locks behind. A living holder has time to finish. */
export async function clearGitLocks(checkout: Checkout, branch: string): Promise<void> {
  const names = ["index", "HEAD", `refs/heads/${branch}`].flatMap((name) => ["--git-path", `${name}.lock`]);
  const locks = checkout
    .git("rev-parse", ...names)
    .split("\n")
    .map((path) => resolve(checkout.folder, path));
  for (let waited = 0; locks.some(existsSync); waited += 50) {
    if (waited < LOCK_WAIT_MS) await sleep(50);
    else for (const lock of locks) rmSync(lock, { force: true });
  }
}
