import { spawnSync } from "node:child_process";
import { decode, encode, type GitObject, NO_COMMIT } from "./objects.ts";
import type { GitStore } from "./store.ts";

/** A real repository. Objects never change, so each is read once; refs are read again on `refresh`. */
export function diskStore(dir: string): GitStore {
  if (!git(dir, ["rev-parse", "--git-dir"]).ok) throw new Error(`${dir} is not a git repository.`);
  const objects = new Map<string, GitObject>();
  const sizes = new Map<string, number>();
  const refs = listRefs(dir);

  function load(oids: string): void {
    const { bytes } = git(dir, ["cat-file", "--batch"], oids);
    for (let start = 0; start < bytes.length; ) {
      const end = bytes.indexOf("\n", start);
      const [oid = "", type = "", size] = bytes.toString("utf8", start, end).split(" ");
      start = end + 1;
      if (size === undefined) continue;
      const object = decode(type, bytes.subarray(start, start + Number(size)));
      if (object) objects.set(oid, object);
      start += Number(size) + 1;
    }
  }

  return {
    refs,
    read(oid) {
      if (objects.has(oid) || !/^[0-9a-f]{40}$/.test(oid)) return objects.get(oid);
      // One process for the nearby commits and their trees, instead of one for each.
      const nearby = git(dir, [
        "rev-list",
        "--objects",
        "--no-object-names",
        "--filter=blob:none",
        "-50",
        oid,
      ]);
      load(`${oid}\n${nearby.bytes}`);
      return objects.get(oid);
    },
    write(object) {
      const written = git(dir, ["hash-object", "-w", "--stdin", "-t", object.type], encode(object));
      if (!written.ok) throw new Error(`git could not write a ${object.type} in ${dir}.`);
      const oid = written.bytes.toString().trim();
      objects.set(oid, object);
      return oid;
    },
    blobSize(oid) {
      if (!sizes.has(oid)) {
        const all = rows(dir, [
          "cat-file",
          "--batch-all-objects",
          "--batch-check=%(objectname) %(objectsize)",
        ]);
        for (const [id, size] of all) sizes.set(id, Number(size));
      }
      return sizes.get(oid) ?? 0;
    },
    setRef(name, oid) {
      if (!moveRef(dir, name, refs.get(name), oid)) return false;
      if (oid) refs.set(name, oid);
      else refs.delete(name);
      return true;
    },
    refresh() {
      const found = listRefs(dir);
      const changes = [...new Set([...refs.keys(), ...found.keys()])]
        .map((name) => ({ name, before: refs.get(name), after: found.get(name) }))
        .filter(({ before, after }) => before !== after);
      refs.clear();
      for (const [name, oid] of found) refs.set(name, oid);
      return changes;
    },
  };
}

/** Moves a ref, and with it the work tree that has it checked out, keeping uncommitted work. */
function moveRef(dir: string, name: string, before: string | undefined, after: string | undefined): boolean {
  const workTree = rows(dir, ["for-each-ref", "--format=%(refname) %(worktreepath)", name]).get(name);
  const update = after ? [name, after, before ?? NO_COMMIT] : ["-d", name, before ?? NO_COMMIT];
  if (!git(dir, ["update-ref", ...update]).ok) return false;
  if (!workTree || !before) return true;
  if (git(workTree, ["rev-parse", "--is-inside-work-tree"]).bytes.toString().trim() !== "true") return true;

  git(workTree, ["update-index", "-q", "--refresh"]);
  if (after && git(workTree, ["read-tree", "-m", "-u", before, after]).ok) return true;
  // Local edits are in the way. If git cannot merge them either, the work tree stays detached where it was.
  git(workTree, ["update-ref", "--no-deref", "HEAD", before]);
  if (after) git(workTree, ["checkout", "--merge", name.replace("refs/heads/", ""), "--"]);
  return true;
}

function listRefs(dir: string): Map<string, string> {
  const format = "%(refname) %(if)%(*objectname)%(then)%(*objectname)%(else)%(objectname)%(end)";
  const all = rows(dir, ["for-each-ref", `--format=${format}`]);
  return new Map([...all].filter(([name]) => !/^refs\/(remotes\/|stash$)/.test(name)));
}

/** Each line of git's output, split at its first space. */
function rows(dir: string, args: string[]): Map<string, string> {
  const lines = git(dir, args)
    .bytes.toString()
    .matchAll(/^(\S+) (.*)$/gm);
  return new Map([...lines].map(([, key = "", value = ""]) => [key, value]));
}

function git(dir: string, args: string[], input?: string | Buffer): { ok: boolean; bytes: Buffer } {
  const options = { input, maxBuffer: 2 ** 30 };
  const result = spawnSync("git", ["-C", dir, "-c", "core.hooksPath=/dev/null", ...args], options);
  if (result.error) throw result.error;
  return { ok: result.status === 0, bytes: result.stdout };
}
