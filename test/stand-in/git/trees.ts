import { FOLDER_MODE, inGitOrder, type TreeEntry } from "./objects.ts";
import { type GitStore, readTree } from "./store.ts";

export interface PathEntry extends TreeEntry {
  path: string;
}

export interface FileChange {
  path: string;
  before?: TreeEntry;
  after?: TreeEntry;
}

/** Path → what to put there, or undefined to delete it. */
export type TreeEdits = Map<string, Omit<TreeEntry, "name"> | undefined>;

const joinPath = (folder: string, name: string): string => (folder ? `${folder}/${name}` : name);

const folderOid = (entry: TreeEntry | undefined) => (entry?.mode === FOLDER_MODE ? entry.oid : undefined);

export function findEntry(git: GitStore, tree: string, path: string): PathEntry | undefined {
  let entry: TreeEntry | undefined = { name: "", mode: FOLDER_MODE, oid: tree };
  const names = path.split("/").filter(Boolean);
  for (const name of names) entry = readTree(git, folderOid(entry)).find((child) => child.name === name);
  return entry && { ...entry, path: names.join("/") };
}

export function* walkTree(
  git: GitStore,
  tree: string,
  recursive: boolean,
  folder = "",
): Generator<PathEntry> {
  for (const entry of readTree(git, tree)) {
    const path = joinPath(folder, entry.name);
    yield { ...entry, path };
    if (recursive && entry.mode === FOLDER_MODE) yield* walkTree(git, entry.oid, true, path);
  }
}

export function editTree(git: GitStore, tree: string | undefined, edits: TreeEdits): string {
  const entries = new Map(readTree(git, tree).map((entry) => [entry.name, entry]));
  const folders = new Map<string, TreeEdits>();
  for (const [path, edit] of edits) {
    const [name = "", ...rest] = path.split("/");
    if (rest.length > 0) folders.set(name, (folders.get(name) ?? new Map()).set(rest.join("/"), edit));
    else if (edit) entries.set(name, { name, mode: edit.mode, oid: edit.oid });
    else entries.delete(name);
  }
  for (const [name, inner] of folders) {
    const oid = editTree(git, folderOid(entries.get(name)), inner);
    if (readTree(git, oid).length > 0) entries.set(name, { name, mode: FOLDER_MODE, oid });
    else if (folderOid(entries.get(name))) entries.delete(name);
  }
  return git.write({ type: "tree", entries: inGitOrder(entries.values()) });
}

export function diffTrees(git: GitStore, from?: string, to?: string, folder = ""): FileChange[] {
  if (from === to) return [];
  const byName = (oid?: string) => new Map(readTree(git, oid).map((entry) => [entry.name, entry]));
  const [olds, news] = [byName(from), byName(to)];
  return [...new Set([...olds.keys(), ...news.keys()])].sort().flatMap((name) => {
    const path = joinPath(folder, name);
    const sides = [olds.get(name), news.get(name)];
    const [before, after] = sides.map((entry) => (folderOid(entry) ? undefined : entry));
    const inside = diffTrees(git, folderOid(sides[0]), folderOid(sides[1]), path);
    const same = before?.oid === after?.oid && before?.mode === after?.mode;
    return same ? inside : [{ path, before, after }, ...inside];
  });
}
