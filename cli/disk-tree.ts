import { type Dirent, readdirSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import { checkSize, childOf, decode, MAX_PEEKED_BYTES, nameOf, parentOf } from "../shared/plan/files.ts";
import type { EntryType, Tree } from "../shared/plan/tree.ts";
import type { GitView } from "./git-view.ts";

interface DiskTree extends Tree {
  /** Whether a folder is another repository's work tree, or is empty as a submodule is until it is fetched. */
  mayBeRepository(folder: string): boolean;
}

/** All that is on disk. Names are looked up in their folder's listing, so letter case counts on every system. */
export function diskTree(root: string): DiskTree {
  const listings = new Map<string, Map<string, Dirent>>();

  function listing(folder: string): Map<string, Dirent> {
    const entries =
      listings.get(folder) ??
      new Map(readdirSync(join(root, folder), { withFileTypes: true }).map((entry) => [entry.name, entry]));
    listings.set(folder, entries);
    return entries;
  }

  function typeOf(path: string): EntryType | undefined {
    const entry = listing(parentOf(path)).get(nameOf(path));
    if (!entry || entry.name === ".git") return undefined;
    if (entry.isSymbolicLink()) return "link";
    if (entry.isDirectory()) return "folder";
    // Git holds no pipe or socket, and reading one could wait for ever.
    return entry.isFile() ? "file" : undefined;
  }

  return {
    typeOf,
    names: (folder) => listing(folder).keys(),
    mayBeRepository: (folder) => listing(folder).has(".git") || listing(folder).size === 0,
    mayBeShortText: (path) => statSync(join(root, path)).size <= MAX_PEEKED_BYTES,
    text(path) {
      const file = join(root, path);
      if (typeOf(path) === "link") return readlinkSync(file).replaceAll(sep, "/");
      checkSize(path, statSync(file).size);
      return decode(path, readFileSync(file));
    },
  };
}

/** The disk as `git add --all` would store it. Without `git`, only empty folders are left out. */
export function asCommitted(disk: DiskTree, git: GitView | undefined): Tree {
  const folders = new Map<string, EntryType | undefined>();
  const unfiltered = git && asCommitted(disk, undefined);

  function typeOf(path: string): EntryType | undefined {
    const type = disk.typeOf(path);
    if (type && git?.mayIgnore(path) && !git.holds(path)) return unfiltered?.typeOf(path) && "ignored";
    if (type !== "folder") return type;
    if (!folders.has(path)) folders.set(path, typeOfFolder(path));
    return folders.get(path);
  }

  function typeOfFolder(folder: string): EntryType | undefined {
    if (disk.mayBeRepository(folder) && git?.isRepository(folder)) return "repository";
    const paths = [...disk.names(folder)].map((name) => childOf(folder, name));
    const isHeld = (path: string): boolean => ![undefined, "ignored"].includes(typeOf(path));
    // The first search settles most folders without starting git.
    if (paths.some((path) => !git?.mayIgnore(path) && isHeld(path)) || paths.some(isHeld)) return "folder";
    return paths.some(typeOf) ? "ignored" : undefined;
  }

  return { ...disk, typeOf };
}
