import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { UsageError } from "../../shared/commands/refusal.ts";
import { findRoot, stateFolder } from "../work-tree.ts";

/** The git folder that all of a repository's work trees share. */
function repositoryOf(root: string): string {
  const own = dirname(stateFolder(root) ?? join(root, ".git"));
  const pointer = join(own, "commondir");
  return realpathSync.native(existsSync(pointer) ? resolve(own, readFileSync(pointer, "utf8").trim()) : own);
}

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
  if (stateFolder(home) && repositoryOf(root) !== repositoryOf(home))
    throw new UsageError(`cwd is not in a work tree of the repository at ${home}, which this server is for.`);
  return root;
}
