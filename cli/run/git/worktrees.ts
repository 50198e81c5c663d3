import { randomBytes } from "node:crypto";
import { cpSync, existsSync, mkdirSync, readdirSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { WORKTREES_FOLDER } from "../../../shared/loop/schedule.ts";
import { foldersAbove } from "../../../shared/plan/files.ts";
import type { Step } from "../../../shared/plan/model.ts";
import { idFromName } from "../../../shared/plan/names.ts";
import { outputFiles } from "../../../shared/plan/outputs.ts";
import { someOf } from "../../../shared/render/text.ts";
import { records } from "../../git.ts";
import { diskFiles } from "../../work-tree.ts";
import type { OpenRun } from "../journal.ts";
import type { Loop } from "../loop.ts";
import type { Checkout } from "./checkout.ts";
import { entryAt, isRepository, move } from "./disk.ts";
import { changesOnDisk } from "./snapshot.ts";

export const worktreePath = (home: Checkout, step: string): string =>
  join(home.folder, WORKTREES_FOLDER, `${idFromName(step, new Set())}-${randomBytes(4).toString("hex")}`);

export function addWorktree(home: Checkout, folder: string, base: string): void {
  mkdirSync(dirname(folder), { recursive: true });
  writeFileSync(join(dirname(folder), ".gitignore"), "*\n");
  home.git("worktree", "add", "--quiet", "--detach", folder, base);
}

/** Copies to the loop's own work tree the outputs that no commit carries there, because git ignores them. */
export function rescueOutputs(home: Checkout, worktree: Checkout, step: Step): void {
  const files = diskFiles(worktree.folder, { ignored: true });
  const paths = step.outputs.flatMap((output) => [...outputFiles(files, output)]);
  const ignored = home.attempt(["check-ignore", "-z", "--stdin"], paths.join("\0"));
  for (const path of records(ignored.stdout)) {
    if (
      entryAt(home.folder, path) ||
      foldersAbove(path).some((up) => entryAt(home.folder, up)?.isDirectory() === false)
    )
      continue;
    cpSync(join(worktree.folder, path), join(home.folder, path), { verbatimSymlinks: true });
  }
}

/** Where a run's uncommitted files end up. Submodules keep their history in the worktree's git folder, so they stay. */
export function leftoversFolder(loop: Loop, { folder }: OpenRun): string {
  const hasSubmodules = isRepository(folder) && existsSync(loop.setup.home.at(folder).gitPath("modules"));
  return hasSubmodules ? folder : loop.keptFolder(basename(folder));
}

/** Deletes the files of a run's worktree that git has or `setup` made, and keeps all the others. Safe to repeat. */
export function removeWorktree(loop: Loop, run: OpenRun): void {
  const { home } = loop.setup;
  const { folder, saved } = run;
  const kept = leftoversFolder(loop, run);
  if (kept !== folder) {
    // The agent may have put a link in the place of a folder on the way.
    const inside = (path: string): boolean =>
      foldersAbove(path).every((up) => entryAt(folder, up)?.isDirectory());
    for (const path of run.prepared?.filter(inside) ?? [])
      rmSync(join(folder, path), { recursive: true, force: true });
    if (saved && isRepository(folder)) deleteSavedFiles(home.at(folder), saved);
    if (entryAt(folder, ".git")?.isFile()) rmSync(join(folder, ".git"));
    removeIfEmpty(folder);
    if (existsSync(folder)) move(folder, kept);
    home.ask("worktree", "remove", folder);
  }
  if (existsSync(kept))
    loop.notices.add(`${run.step}: What git does not hold is kept in ${kept}: ${someOf(readdirSync(kept))}.`);
  tidyWorktreesFolder(home);
}

export function tidyWorktreesFolder(home: Checkout): void {
  const parent = join(home.folder, WORKTREES_FOLDER);
  if (existsSync(parent) && readdirSync(parent).every((name) => name === ".gitignore"))
    rmSync(parent, { recursive: true });
}

function deleteSavedFiles(worktree: Checkout, tree: string): void {
  const { tracked, edited, removed, submodules } = worktree.withIndexOf(tree, changesOnDisk);
  const differing = new Set([...edited, ...removed, ...submodules.keys()]);
  for (const path of tracked) if (!differing.has(path)) rmSync(join(worktree.folder, path), { force: true });
  const folders = new Set([...tracked.flatMap(foldersAbove), ...submodules.keys()]);
  for (const path of [...folders].sort().reverse()) removeIfEmpty(join(worktree.folder, path));
}

function removeIfEmpty(folder: string): void {
  if (entryAt(folder)?.isDirectory() && readdirSync(folder).length === 0) rmdirSync(folder);
}
