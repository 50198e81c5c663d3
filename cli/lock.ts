import { readdirSync, rmdirSync, rmSync, statSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { makeFolder } from "./owned-files.ts";

export interface Lock {
  /** The holder's own folder, which goes when the lock does. */
  folder: string;
  release(): void;
}

let attempts = 0;

/**
 * Each contender makes a folder under `path`, named for its process, and holds the lock if it then
 * finds itself alone. A dead holder's folder is removed by name, so the lock is free the moment its
 * process dies, and two that clear it at once cannot both win, as they can with one shared lock file.
 * `staleMs` covers holders that cannot be asked: those on another host, or whose id was reused.
 */
export function tryLock(path: string, staleMs: number): Lock | undefined {
  const name = `${process.pid}-${attempts++}@${hostname()}`;
  const folder = join(path, name);
  const release = (): void => {
    rmSync(folder, { recursive: true, force: true });
    unlessRaced(() => rmdirSync(path));
  };
  if (!unlessRaced(() => makeFolder(folder))) return undefined;

  const others = readdirSync(path).filter((other) => other !== name);
  const living = others.filter(
    (other) =>
      stillHolds(path, other, staleMs) ||
      !unlessRaced(() => rmSync(join(path, other), { recursive: true, force: true })),
  );
  if (living.length === 0) return { folder, release };
  release();
  return undefined;
}

/** Waits its turn. A holder that neither finishes nor dies is passed over after `staleMs`. */
export async function waitForLock(path: string, staleMs: number): Promise<Lock> {
  for (let waits = 1; ; waits++) {
    const lock = tryLock(path, staleMs);
    if (lock) return lock;
    await new Promise((resume) => setTimeout(resume, 2 + Math.random() * Math.min(100, waits * 10)));
  }
}

function stillHolds(path: string, holder: string, staleMs: number): boolean {
  const stats = statSync(join(path, holder), { throwIfNoEntry: false });
  if (!stats || Date.now() - stats.mtimeMs > staleMs) return false;
  if (!holder.endsWith(`@${hostname()}`)) return true;
  try {
    return process.kill(Number.parseInt(holder, 10), 0);
  } catch (thrown) {
    return (thrown as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** Other contenders make and remove these folders too. */
function unlessRaced(action: () => unknown): boolean {
  try {
    action();
    return true;
  } catch (thrown) {
    if (["ENOENT", "ENOTEMPTY", "EEXIST", "EBUSY"].includes((thrown as NodeJS.ErrnoException).code ?? ""))
      return false;
    throw thrown;
  }
}
