import { existsSync, readdirSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { UsageError } from "../../shared/commands/refusal.ts";
import { commonFolder } from "../git-folder.ts";
import { findRoot, gitFolderOf } from "../work-tree.ts";

const repositoryOf = (root: string): string => realpathSync.native(commonFolder(gitFolderOf(root) ?? root));

/**
 * The work tree that a call is about. An agent that moves into a linked worktree leaves its servers
 * where they started, so a change is not made in the main checkout on a guess.
 */
export function workTreeOf(started: string, cwd: unknown, writes: boolean): string {
  const home = findRoot(started);
  if (cwd === undefined || cwd === null || cwd === "") {
    const linked = join(home, ".git/worktrees");
    if (writes && existsSync(linked) && readdirSync(linked).length > 0)
      throw new UsageError(
        "This repository has several work trees. Call again with cwd, your working directory.",
      );
    return home;
  }
  if (typeof cwd !== "string" || !existsSync(resolve(started, cwd)))
    throw new UsageError("cwd must be the path of a folder that exists.");
  const root = findRoot(resolve(started, cwd));
  // A server started outside any repository, as desktop clients do, has none to keep to.
  if (gitFolderOf(home) && repositoryOf(root) !== repositoryOf(home))
    throw new UsageError(`cwd is not in a work tree of the repository at ${home}, which this server is for.`);
  return root;
}
