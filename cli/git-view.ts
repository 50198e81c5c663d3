import { homedir } from "node:os";
import { join } from "node:path";
import { parentOf } from "../shared/plan/files.ts";
import { git, records } from "./git.ts";
import { commonFolder, textOf } from "./git-folder.ts";

/** What git would commit of a work tree. Only `holds` and `isRepository` start git, and once between them. */
export interface GitView {
  /** False if no ignore rule comes near the path. Git has the last word on the rest. */
  mayIgnore(path: string): boolean;
  /** Whether the path, or anything below it, is tracked or would be added. */
  holds(path: string): boolean;
  isRepository(folder: string): boolean;
}

/** The literal parts of an ignore rule. A path that lacks one of them cannot match it. */
type Rule = string[];

export function gitView(root: string, gitFolder: string): GitView {
  const rules = new Map<string, Rule[]>();
  let listing: { held: Map<string, "leaf" | "folder"> | undefined } | undefined;

  function rulesIn(folder: string): Rule[] {
    const found = rules.get(folder) ?? [
      ...(folder === "" ? personalRules(gitFolder) : rulesIn(parentOf(folder))),
      ...readRules(join(root, folder, ".gitignore")),
    ];
    rules.set(folder, found);
    return found;
  }

  function held(): Map<string, "leaf" | "folder"> | undefined {
    listing ??= { held: listHeld(root) };
    return listing.held;
  }

  return {
    mayIgnore(path) {
      // Once git has answered, its answer is the quicker test.
      if (listing) return true;
      const folded = fold(path);
      return rulesIn(parentOf(path)).some((parts) => parts.every((part) => folded.includes(part)));
    },
    holds: (path) => held()?.has(path.normalize()) ?? true,
    isRepository: (folder) => held()?.get(folder.normalize()) === "leaf",
  };
}

/** Nothing if git is not installed, or refuses the repository. */
function listHeld(root: string): Map<string, "leaf" | "folder"> | undefined {
  const output = git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard");
  if (output === undefined) return undefined;
  const held = new Map<string, "leaf" | "folder">();
  // On macOS git gives names composed, whatever the disk has.
  for (const row of records(output.normalize())) {
    const path = row.replace(/\/$/, "");
    if (!held.has(path)) held.set(path, "leaf");
    for (let folder = parentOf(path); folder && held.get(folder) !== "folder"; folder = parentOf(folder))
      held.set(folder, "folder");
  }
  return held;
}

/** Slashes at both ends keep the rule `out` away from `checkout.ts`. */
const fold = (path: string): string => `/${path.normalize().toLowerCase()}/`;

const readRules = (file: string): Rule[] =>
  textOf(file)
    .split("\n")
    .filter((row) => /^[^#!]/.test(row) && row.trim())
    .map((row) => fold(row.trim().replace(/^\/|\/$/g, "")).split(/\[.*\]|\\.?|[*?]/))
    .map((parts) => (parts.length > 1 ? parts.filter((part) => part !== "/") : parts));

/** The rules that are not in the repository's files. */
function personalRules(gitFolder: string): Rule[] {
  const { env } = process;
  const common = commonFolder(gitFolder);
  const personal = join(env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git");
  const settings = [
    env.GIT_CONFIG_SYSTEM ?? "/etc/gitconfig",
    env.GIT_CONFIG_GLOBAL ?? join(homedir(), ".gitconfig"),
    join(personal, "config"),
    join(common, "config"),
    join(gitFolder, "config.worktree"),
  ];
  // Settings can name a further file of rules. Only git can tell which, so then any path may match.
  if (settings.some((file) => /excludesfile|\[include/i.test(textOf(file)))) return [[]];
  return [join(personal, "ignore"), join(common, "info/exclude")].flatMap(readRules);
}
