import { type Commit, encode, type GitObject, objectId, type TreeEntry } from "./objects.ts";

export interface RefChange {
  name: string;
  before?: string;
  after?: string;
}

export interface GitStore {
  read(oid: string): GitObject | undefined;
  write(object: GitObject): string;
  blobSize(oid: string): number;
  /** Full name → commit. */
  readonly refs: ReadonlyMap<string, string>;
  /** Deletes the ref when `oid` is undefined. False if someone outside moved it first. */
  setRef(name: string, oid: string | undefined): boolean;
  /** Brings `refs` up to date, and returns what was moved from outside. */
  refresh(): RefChange[];
}

export function memoryStore(): GitStore {
  const objects = new Map<string, GitObject>();
  return {
    read: (oid) => objects.get(oid),
    write(object) {
      const oid = objectId(object.type, encode(object));
      objects.set(oid, object);
      return oid;
    },
    blobSize(oid) {
      const object = objects.get(oid);
      return object?.type === "blob" ? object.bytes.length : 0;
    },
    ...memoryRefs([]),
  };
}

/** As on GitHub, a fork has its own refs and shares its parent's objects. */
export const forkStore = (parent: GitStore): GitStore => ({
  ...parent,
  ...memoryRefs([...parent.refs].filter(([name]) => name.startsWith("refs/heads/"))),
});

function memoryRefs(initial: [string, string][]): Pick<GitStore, "refs" | "setRef" | "refresh"> {
  const refs = new Map(initial);
  return {
    refs,
    setRef(name, oid) {
      if (oid) refs.set(name, oid);
      else refs.delete(name);
      return true;
    },
    refresh: () => [],
  };
}

export function readCommit(git: GitStore, oid: string): Commit {
  const object = git.read(oid);
  if (object?.type !== "commit") throw new Error(`${oid} is not a commit`);
  return object;
}

export function readTree(git: GitStore, oid: string | undefined): TreeEntry[] {
  const object = oid === undefined ? undefined : git.read(oid);
  return object?.type === "tree" ? object.entries : [];
}

export function readBlob(git: GitStore, oid: string | undefined): Buffer {
  const object = oid === undefined ? undefined : git.read(oid);
  return object?.type === "blob" ? object.bytes : Buffer.alloc(0);
}
