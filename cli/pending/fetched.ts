import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { BRANCH_FOLDER } from "../../shared/pending/branch-name.ts";
import type { Progress } from "../../shared/pending/overlay.ts";
import { commonFolder, textOf } from "../git-folder.ts";
import { gitFolderOf } from "../work-tree.ts";

/**
 * The progress that is pending on GitHub, as of this clone's last fetch. Most clones have no branch
 * of commands, and learn that without starting git.
 */
export async function fetchedProgress(root: string): Promise<Progress> {
  const gitFolder = gitFolderOf(root);
  if (!gitFolder) return new Map();
  const common = commonFolder(gitFolder);
  const fetched = lastFetch([gitFolder, common]);
  if (!(fetched ? fetched.includes(`'${BRANCH_FOLDER}`) : hasCommandRefs(common))) return new Map();
  // A fetch that does not prune leaves a deleted branch behind, so only those that it saw count.
  const isThere = (branch: string): boolean => !fetched || fetched.includes(`'${branch}'`);
  return (await import("./progress.ts")).readProgress(root, isThere);
}

/** Git's list of what the latest fetch saw. It is empty before the first, and after one that failed. */
function lastFetch(gitFolders: string[]): string {
  const time = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const [latest = ""] = gitFolders
    .map((folder) => join(folder, "FETCH_HEAD"))
    .sort((a, b) => time(b) - time(a));
  return textOf(latest);
}

function hasCommandRefs(common: string): boolean {
  const remotes = join(common, "refs/remotes");
  const isLoose =
    existsSync(remotes) &&
    readdirSync(remotes).some((name) => existsSync(join(remotes, name, BRANCH_FOLDER)));
  return isLoose || textOf(join(common, "packed-refs")).includes(`/${BRANCH_FOLDER}`);
}
