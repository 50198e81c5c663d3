import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type FileChange, throughLinks } from "../shared/plan/files.ts";
import { waitForLock } from "./lock.ts";
import { replaceFile } from "./owned-files.ts";
import { diskFiles } from "./work-tree.ts";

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
    return await work((given) => {
      const changes = throughLinks(diskFiles(root), given);
      if (changes.length > 0) writeFileSync(join(lock.folder, ".gitignore"), "*\n");
      // Writes come before removals, so that a moved file is never in neither place.
      for (const { path, text } of changes)
        if (text !== undefined)
          replaceFile(join(root, path), text, { temporary: join(lock.folder, "next"), flush: true });
      for (const { path, text } of changes) if (text === undefined) rmSync(join(root, path), { force: true });
    });
  } finally {
    lock.release();
  }
}
