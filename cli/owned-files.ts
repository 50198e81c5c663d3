import { chmodSync, lchownSync, mkdirSync, renameSync, type Stats, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

// A command run with sudo, or in a container, must leave nothing that the work tree's owner cannot change.

/** Does what this user may: only root can give a file away, but others can often keep its group. */
export function giveTo({ uid, gid }: Stats, path: string): void {
  try {
    lchownSync(path, process.getuid?.() === 0 ? uid : -1, gid);
  } catch {
    // Some file systems have no owners, and some map root to nobody.
  }
}

/** Gives a new file or folder the owner of the folder that it is in, if root made it. */
export function adopt(path: string): void {
  if (process.getuid?.() === 0) giveTo(statSync(dirname(path)), path);
}

/** Makes the folders above it too. */
export function makeFolder(path: string): void {
  const first = mkdirSync(path, { recursive: true });
  const made: string[] = [];
  for (let folder = path; first && folder.length >= first.length; folder = dirname(folder))
    made.unshift(folder);
  for (const folder of made) adopt(folder);
}

/** Writes a file in one step, by way of `temporary`, and keeps its owner and permissions. */
export function replaceFile(
  path: string,
  text: string,
  { temporary = `${path}.${process.pid}`, flush = false } = {},
): void {
  const old = statSync(path, { throwIfNoEntry: false });
  if (!old) makeFolder(dirname(path));
  // With the old permissions from the start, a private file's text is never open to others.
  writeFileSync(temporary, text, { flush, mode: old?.mode ?? 0o666 });
  if (old) {
    giveTo(old, temporary);
    chmodSync(temporary, old.mode);
  }
  renameSync(temporary, path);
  if (!old) adopt(path);
}
