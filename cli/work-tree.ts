import { type Dirent, existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, posix, resolve, sep } from "node:path";
import { checkSize, decode, type Files } from "../shared/plan/files.ts";
import { unreadable } from "../shared/plan/problem.ts";
import { PLANS_FOLDER } from "../shared/plan/project-file.ts";

const MAX_PATH_LENGTH = 4096;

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

/** Where this work tree's private state goes: inside its own git folder, which is never published. */
export function stateFolder(root: string): string | undefined {
  const dotGit = join(root, ".git");
  const stats = statSync(dotGit, { throwIfNoEntry: false });
  if (!stats) return undefined;
  const linked = stats.isFile()
    ? readFileSync(dotGit, "utf8")
        .replace(/^gitdir:/, "")
        .trim()
    : ".git";
  return resolve(root, linked, "stepsync");
}

/** The files on disk. Names are looked up in their folder's listing, so letter case counts on every system. */
export function diskFiles(root: string): Files {
  const listings = new Map<string, Map<string, Dirent>>();

  function listing(folder: string): Map<string, Dirent> {
    let entries = listings.get(folder);
    if (!entries) {
      const found =
        folder === "" || typeOf(folder) === "folder"
          ? readdirSync(join(root, folder), { withFileTypes: true })
          : [];
      entries = new Map(found.filter(({ name }) => name !== ".git").map((entry) => [entry.name, entry]));
      listings.set(folder, entries);
    }
    return entries;
  }

  function typeOf(path: string): "file" | "folder" | undefined {
    if (path === "") return "folder";
    if (path.length > MAX_PATH_LENGTH) return undefined;
    const slash = path.lastIndexOf("/");
    const entry = listing(path.slice(0, Math.max(0, slash))).get(path.slice(slash + 1));
    const stats = entry?.isSymbolicLink() ? statSync(join(root, path), { throwIfNoEntry: false }) : entry;
    return stats && (stats.isDirectory() ? "folder" : "file");
  }

  function* walk(folder: string): Generator<string> {
    for (const [name, entry] of listing(folder)) {
      const path = posix.join(folder, name);
      if (!entry.isDirectory()) yield path;
      else if (name !== "node_modules") yield* walk(path);
    }
  }

  return {
    walk,
    kind(path) {
      const type = typeOf(path);
      return type === "folder" && walk(path).next().done ? undefined : type;
    },
    list: (folder) =>
      [...listing(folder).keys()].filter((name) => typeOf(posix.join(folder, name)) === "file"),
    read(path) {
      if (typeOf(path) !== "file") return undefined;
      const real = realpathSync.native(join(root, path));
      if (!real.startsWith(realpathSync.native(root) + sep)) {
        throw unreadable(path, 1, "The file links outside the repository.", "Copy it in.");
      }
      checkSize(path, statSync(real).size);
      return decode(path, readFileSync(real));
    },
  };
}
