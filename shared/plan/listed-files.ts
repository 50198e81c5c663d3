import { type Files, nameOf, parentOf } from "./files.ts";
import { type EntryType, filesOf, type Tree } from "./tree.ts";

/** Files whose paths are all known beforehand. */
export const listedFiles = (paths: string[], read: Tree["text"]): Files =>
  typedFiles(
    paths.map((path) => [path, "file"]),
    read,
  );

/** The same, where some are links or submodules. Folders follow from the paths. */
export function typedFiles(
  leaves: [string, EntryType][],
  text: Tree["text"],
  ids?: Map<string, string>,
): Files {
  const folders = new Map<string, Map<string, EntryType>>([["", new Map()]]);
  function add(path: string, type: EntryType): void {
    const parent = parentOf(path);
    if (!folders.has(parent)) {
      folders.set(parent, new Map());
      add(parent, "folder");
    }
    folders.get(parent)?.set(nameOf(path), type);
  }
  for (const [path, type] of leaves) add(path, type);
  return filesOf({
    text,
    ids: (paths) => paths.map((path) => ids?.get(path)),
    names: (folder) => folders.get(folder)?.keys() ?? [],
    typeOf: (path) => folders.get(parentOf(path))?.get(nameOf(path)),
  });
}
