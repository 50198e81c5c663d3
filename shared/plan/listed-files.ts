import type { Files } from "./files.ts";

/** Files whose paths are all known beforehand. */
export function listedFiles(paths: string[], read: (path: string) => string | undefined): Files {
  const known = new Set(paths);
  const folders = new Set(paths.length > 0 ? [""] : []);
  for (const path of paths) {
    for (let slash = path.indexOf("/"); slash > 0; slash = path.indexOf("/", slash + 1))
      folders.add(path.slice(0, slash));
  }
  const prefix = (folder: string): string => (folder ? `${folder}/` : "");
  const walk = (folder: string): string[] =>
    folders.has(folder) ? paths.filter((path) => path.startsWith(prefix(folder))) : [];
  return {
    walk,
    read: (path) => (known.has(path) ? read(path) : undefined),
    kind(path) {
      if (known.has(path)) return "file";
      return folders.has(path) ? "folder" : undefined;
    },
    list: (folder) =>
      walk(folder)
        .map((path) => path.slice(prefix(folder).length))
        .filter((name) => !name.includes("/")),
  };
}
