import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { Files } from "../../shared/plan/files.ts";
import { PLANS_FOLDER } from "../../shared/plan/project-file.ts";
import { git } from "../git.ts";
import { giveTo } from "../owned-files.ts";
import type { Scaffold } from "./scaffold.ts";

const SETTING = "merge.stepsync.driver";

// A clone without this setting gets git's own merge, and so does a shell that cannot find stepsync.
const DRIVER =
  "if command -v stepsync >/dev/null; then stepsync merge-driver %O %A %B --marker-size %L; " +
  "else git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B; fi";

/** Every `init` writes this attribute, and it is committed, so a new clone has it too. */
export const isSetUp = (files: Files): boolean =>
  /^[^#\n]*\smerge=stepsync\b/m.test(files.read(".gitattributes") ?? "");

export function addAttributes(scaffold: Scaffold): void {
  if (isSetUp(scaffold.files)) return;
  scaffold.append(
    ".gitattributes",
    ["yaml", "yml"].map((end) => `${PLANS_FOLDER}/*.${end} merge=stepsync`),
  );
}

export const hasMergeDriver = (root: string): boolean => git(root, "config", SETTING) !== undefined;

export function removeAttributes(scaffold: Scaffold): void {
  const rest = (scaffold.files.read(".gitattributes") ?? "")
    .replace(/^(\uFEFF?)[ \t]*[^#\s]\S*[ \t]+merge=stepsync[ \t]*(\r?\n|(?!.))/gm, "$1")
    .replace(/^([^#\n]*?)[ \t]+merge=stepsync(?!\S)/gm, "$1");
  scaffold.leave(".gitattributes", rest);
}

export const hasOwnMergeDriver = (root: string): boolean =>
  git(root, "config", "--local", SETTING) !== undefined;

export const setMergeDriver = (root: string): boolean => configure(root, SETTING, DRIVER);

export const unsetMergeDriver = (root: string): boolean =>
  configure(root, "--remove-section", "merge.stepsync");

/** Returns whether git took the change. */
function configure(root: string, ...change: string[]): boolean {
  const file = git(root, "rev-parse", "--git-path", "config");
  if (file === undefined) return false;
  const settings = resolve(root, file);
  const owner = statSync(settings, { throwIfNoEntry: false });
  if (git(root, "config", "--local", ...change) === undefined) return false;
  // Git replaces the file with one that belongs to whoever runs it.
  if (owner) giveTo(owner, settings);
  return true;
}
