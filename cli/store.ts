import {
  chmodSync,
  existsSync,
  mkdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import type { FileChange } from "../shared/plan/files.ts";
import { waitForLock } from "./lock.ts";

// Not under .git: agents' sandboxes often make that read-only, and it may be on another file system.
const LOCK_FOLDER = ".stepsync-lock";
const STALE_MS = 60_000;

/**
 * Runs `work` while no other stepsync process can change this work tree's plans. Read them inside
 * it. Each file that `save` writes is replaced in one step, so a crash leaves the old or the new.
 */
export async function withPlansLocked<T>(
  root: string,
  work: (save: (changes: FileChange[]) => void) => Promise<T>,
): Promise<T> {
  const lock = await waitForLock(join(root, LOCK_FOLDER), STALE_MS);
  try {
    return await work((changes) => {
      // Writes come before removals, so that a moved file is never in neither place.
      for (const { path, text } of changes)
        if (text !== undefined) replaceFile(lock.folder, join(root, path), text);
      for (const { path, text } of changes) if (text === undefined) rmSync(join(root, path), { force: true });
    });
  } finally {
    lock.release();
  }
}

function replaceFile(scratch: string, path: string, text: string): void {
  const temporary = join(scratch, "next");
  writeFileSync(join(scratch, ".gitignore"), "*\n");
  writeFileSync(temporary, text, { flush: true });
  const exists = existsSync(path);
  if (exists) chmodSync(temporary, statSync(path).mode);
  else mkdirSync(dirname(path), { recursive: true });
  renameSync(temporary, exists ? realpathSync(path) : path);
}
