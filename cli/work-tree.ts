import { existsSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import type { Files } from "../shared/plan/files.ts";
import { PLANS_FOLDER } from "../shared/plan/project-file.ts";
import { filesOf } from "../shared/plan/tree.ts";
import { asCommitted, diskTree } from "./disk-tree.ts";
import { diskIds, gitIn } from "./git.ts";
import { gitHistory } from "./git-history.ts";
import { rememberingGit } from "./git-memory.ts";
import { gitView } from "./git-view.ts";

/** The work tree around `cwd`. Outside git, the nearest folder that has plans, or else `cwd`. */
export function findRoot(cwd: string): string {
  let withPlans: string | undefined;
  for (let folder = resolve(cwd); ; folder = dirname(folder)) {
    if (existsSync(join(folder, ".git"))) return folder;
    // Claude Code keeps its transcripts under the same name in the home folder.
    if (existsSync(join(folder, PLANS_FOLDER)) && folder !== homedir()) withPlans ??= folder;
    if (folder === dirname(folder)) return withPlans ?? resolve(cwd);
  }
}

export function gitFolderOf(root: string): string | undefined {
  const dotGit = join(root, ".git");
  const stats = statSync(dotGit, { throwIfNoEntry: false });
  if (!stats?.isFile()) return stats && dotGit;
  const linked = readFileSync(dotGit, "utf8").replace(/^gitdir:/, "");
  return resolve(root, linked.trim());
}

/** Where this work tree's private state goes: inside its own git folder, which is never published. */
export function stateFolder(root: string): string | undefined {
  const gitFolder = gitFolderOf(root);
  return gitFolder && join(gitFolder, "stepsync");
}

/**
 * The work tree's files. `kind` and `walk` see only what a commit would hold, unless `ignored` is set.
 * `read` and `list` see everything, so that a plan which is kept out of git still works in a terminal.
 */
export function diskFiles(root: string, { ignored = false } = {}): Files {
  const disk = diskTree(root);
  const all = filesOf(disk);
  const gitFolder = ignored ? undefined : gitFolderOf(root);
  const committed = asCommitted(disk, gitFolder ? gitView(root, gitFolder) : undefined);
  const held = filesOf({ ...committed, ids: diskIds(gitIn(root)) });
  return {
    ...all,
    // What is not on disk at all needs no question to git.
    kind: (path) => all.kind(path) && held.kind(path),
    walk: held.walk,
    ids: held.ids,
    history: gitFolder ? gitHistory(gitIn(root), "HEAD", rememberingGit(root, gitFolder)) : undefined,
    whyAbsent(path, matches) {
      const [match] = matches ? all.walk(path, matches) : [];
      return match ? held.whyAbsent(match) : held.whyAbsent(path, matches);
    },
  };
}
