import { childOf, type Files, MAX_PEEKED_BYTES, type PathTest, parentOf } from "./files.ts";
import { UnreadableFile, unreadable } from "./problem.ts";

// The one rule for what exists: a path exists if a fresh clone, without its submodules, would find it.
// The disk, git and GitHub each supply a `Tree`, and decide nothing themselves.

/** A `repository` is git's pointer to another one's commit. Only a work tree has `ignored` entries. */
export type EntryType = "file" | "folder" | "link" | "repository" | "ignored";

/** Entries as git stores them. Each path that is asked about has only folders above it. */
export interface Tree {
  names(folder: string): Iterable<string>;
  typeOf(path: string): EntryType | undefined;
  /** A file's text, or a link's target. */
  text(path: string): string | undefined;
  /** False if a file is known not to be short text, which spares reading it. */
  mayBeShortText?(path: string): boolean;
  /** Git's ids for files. */
  ids?(paths: string[]): (string | undefined)[];
}

const MODES = new Map<number, EntryType>([
  [0o40000, "folder"],
  [0o120000, "link"],
  [0o160000, "repository"],
]);

export const typeOfMode = (mode: number): EntryType => MODES.get(mode) ?? "file";

/** Installed packages would match most globs, and hold most of a work tree's files. */
export const isSearched = (folderName: string): boolean => folderName !== "node_modules";

/** As many as Linux follows in one path. */
const MAX_LINKS = 40;

/** Where a path leads. */
interface Place {
  path: string;
  type?: "file" | "folder" | "repository";
  /** Why nothing is there, if it is more than plain absence. */
  cause?: string | undefined;
  brokenLink?: boolean;
}

const broken = (path: string, fault: string): Place => ({
  path,
  cause: `the link ${path} ${fault}`,
  brokenLink: true,
});

function locate(tree: Tree, wanted: string): Place {
  let links = 0;

  function enter(path: string): Place {
    const type = tree.typeOf(path);
    if (type === "ignored") return { path, cause: `${path} is ignored by git` };
    if (type !== "link") return type ? { path, type } : { path };
    if (++links > MAX_LINKS) return broken(path, "leads round in a circle");
    const target = tree.text(path) ?? "";
    const end = /^(\/|[a-z]:[\\/])/i.test(target) ? undefined : descend(parentOf(path), target);
    if (!end) return broken(path, "leads outside the repository");
    return end.type || end.cause ? end : broken(path, "leads nowhere");
  }

  /** There is no place above the root. */
  function descend(folder: string, route: string): Place | undefined {
    let place: Place = { path: folder, type: "folder" };
    const names = route.split("/");
    for (const [index, name] of names.entries()) {
      if (place.type === "repository" && (name === "" || name === ".")) continue;
      if (place.type !== "folder") {
        const { type, path, ...why } = place;
        if (type === "repository") why.cause = `${path} is a separate repository, whose files do not count`;
        return { ...why, path: [path, ...names.slice(index)].join("/") };
      }
      if (name === ".." && place.path === "") return undefined;
      if (name === "..") place = { path: parentOf(place.path), type: "folder" };
      else if (name !== "" && name !== ".") place = enter(childOf(place.path, name));
    }
    return place;
  }

  return descend("", wanted) ?? { path: wanted };
}

/** Without an entry in .gitmodules, no clone can fetch what the pointer stands for. */
function isSubmodule(tree: Tree, path: string): boolean {
  const listed = (tree.typeOf(".gitmodules") === "file" && tree.text(".gitmodules")) || "";
  return [...listed.matchAll(/^[ \t]*path[ \t]*=(.*)$/gim)].some(
    ([, value = ""]) => value.trim().replace(/^"(.*)"$/, "$1") === path,
  );
}

export function filesOf(tree: Tree): Files {
  function find(path: string): Place {
    const place = locate(tree, path);
    if (place.type !== "repository" || isSubmodule(tree, place.path)) return place;
    return { path: place.path, cause: `${place.path} is a nested repository that .gitmodules does not list` };
  }

  function findUnbroken(path: string): Place {
    const place = locate(tree, path);
    if (!place.brokenLink) return place;
    const fix = "Point it at a path in the repository, relative to the link, or put a copy in its place.";
    throw unreadable(path, 1, `It cannot be reached: ${place.cause}.`, fix);
  }

  /** `shown` is the folder as the caller spelt it, which may be through a link. */
  function* below(folder: string, shown: string, matches: PathTest): Generator<string> {
    for (const name of tree.names(folder)) {
      const [real, path] = [childOf(folder, name), childOf(shown, name)];
      const wanted = matches(path);
      if (!wanted && !isSearched(name)) continue;
      const type = tree.typeOf(real);
      if (type === "folder" && isSearched(name)) yield* below(real, path, matches);
      else if (wanted && (type === "link" ? locate(tree, real).type : type) === "file") yield path;
    }
  }

  return {
    read(path) {
      const place = findUnbroken(path);
      return place.type === "file" ? tree.text(place.path) : undefined;
    },
    peek(path) {
      const place = locate(tree, path);
      if (place.type !== "file" || tree.mayBeShortText?.(place.path) === false) return undefined;
      try {
        const text = tree.text(place.path) ?? "";
        return Buffer.byteLength(text) > MAX_PEEKED_BYTES || text.includes("\0") ? undefined : text;
      } catch (thrown) {
        if (thrown instanceof UnreadableFile) return undefined;
        throw thrown;
      }
    },
    ids(paths) {
      const places = paths.map((path) => locate(tree, path));
      const real = places.flatMap(({ path, type }) => (type === "file" ? path : []));
      const ids = new Map(tree.ids?.(real).map((id, index) => [real[index], id]));
      return places.map(({ path }) => ids.get(path));
    },
    list(folder) {
      const { path, type } = locate(tree, folder);
      return [...(type === "folder" ? tree.names(path) : [])].filter((name) => {
        const place = locate(tree, childOf(path, name));
        return place.type === "file" || place.brokenLink || (!place.type && place.cause);
      });
    },
    kind(path) {
      const { type } = find(path);
      return type === "repository" ? "folder" : type;
    },
    walk(folder, matches = () => true) {
      const { path, type } = locate(tree, folder);
      return type === "folder" ? below(path, folder, matches) : [];
    },
    whyAbsent: (path, matches) => find(matches ? childOf(path, "*") : path).cause,
    realPath: (path) => findUnbroken(path).path,
  };
}
