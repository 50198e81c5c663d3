import type { Files } from "./files.ts";

/** Files whose paths are all known beforehand. */
export function listedFiles(paths: string[], read: (path: string) => string | undefined): Files {
  const known = new Set(paths);
  const prefix = (folder: string): string => (folder ? `${folder}/` : "");
  const walk = (folder: string): string[] => paths.filter((path) => path.startsWith(prefix(folder)));
  return {
    walk,
    read: (path) => (known.has(path) ? read(path) : undefined),
    kind: (path) => (known.has(path) ? "file" : walk(path).length > 0 ? "folder" : undefined),
    list: (folder) =>
      walk(folder)
        .map((path) => path.slice(prefix(folder).length))
        .filter((name) => !name.includes("/")),
  };
}
