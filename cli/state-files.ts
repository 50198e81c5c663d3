import { readFileSync } from "node:fs";
import { join } from "node:path";
import { replaceFile } from "./owned-files.ts";
import { stateFolder } from "./work-tree.ts";

// What a work tree remembers, inside its git folder. All of it is a convenience: agents' sandboxes
// often make that folder read-only, and no command fails for that.

/** The file that names the agent's session which began here last. */
export const LAST_SESSION = "session.json";

export function tryState<T>(root: string, name: string, action: (path: string) => T): T | undefined {
  const folder = stateFolder(root);
  try {
    return folder === undefined ? undefined : action(join(folder, name));
  } catch {
    return undefined;
  }
}

export const readState = <T>(root: string, name: string): T | undefined =>
  tryState(root, name, (path): T => JSON.parse(readFileSync(path, "utf8")));

export function writeState(root: string, name: string, value: unknown): void {
  tryState(root, name, (path) => replaceFile(path, JSON.stringify(value)));
}
