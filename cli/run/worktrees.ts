import { cpSync, existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Step } from "../../shared/plan/model.ts";
import { fingerprint } from "../../shared/plan/names.ts";
import { outputFiles } from "../../shared/plan/outputs.ts";
import { records } from "../git.ts";
import { diskFiles } from "../work-tree.ts";
import type { Checkout } from "./checkout.ts";

// Not under .git, where agents may not write. From here they also find the packages installed above.
const FOLDER = ".stepsync-worktrees";

export const worktreePath = (home: Checkout, step: string, base: string): string =>
  join(home.folder, FOLDER, fingerprint(base + step));

export const isWorktree = (folder: string): boolean => existsSync(join(folder, ".git"));

export function addWorktree(home: Checkout, folder: string, base: string): void {
  mkdirSync(dirname(folder), { recursive: true });
  writeFileSync(join(dirname(folder), ".gitignore"), "*\n");
  home.git("worktree", "add", "--quiet", "--force", "--detach", folder, base);
}

/** Copies to the loop's own work tree the outputs that no commit carries there, because git ignores them. */
export function rescueOutputs(home: Checkout, worktree: Checkout, step: Step): void {
  const files = diskFiles(worktree.folder, { ignored: true });
  const paths = step.outputs.flatMap((output) => [...outputFiles(files, output)]);
  const ignored = home.attempt(["check-ignore", "-z", "--stdin"], paths.join("\0"));
  for (const path of records(ignored.stdout))
    cpSync(join(worktree.folder, path), join(home.folder, path), { force: false });
}

export function removeWorktree(home: Checkout, folder: string): void {
  const parent = dirname(folder);
  if (isWorktree(folder)) home.git("worktree", "remove", "--force", "--force", folder);
  if (existsSync(parent) && readdirSync(parent).every((name) => name === ".gitignore"))
    rmSync(parent, { recursive: true });
}
