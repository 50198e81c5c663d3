import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fingerprint } from "../../shared/plan/names.ts";
import type { Memory } from "../../shared/recall/memory.ts";
import { stateFolder } from "../work-tree.ts";

// What a work tree remembers, inside its git folder. All of it is a convenience: agents' sandboxes
// often make that folder read-only, and no command fails for that.

const JOURNAL = "checkpoints";
const MAX_ENTRIES = 200;

function attempt<T>(root: string, name: string, action: (path: string) => T): T | undefined {
  const folder = stateFolder(root);
  try {
    return folder === undefined ? undefined : action(join(folder, name));
  } catch {
    return undefined;
  }
}

export const readState = <T>(root: string, name: string): T | undefined =>
  attempt(root, name, (path): T => JSON.parse(readFileSync(path, "utf8")));

export function writeState(root: string, name: string, value: unknown): void {
  attempt(root, name, (path) => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(`${path}.${process.pid}`, JSON.stringify(value));
    renameSync(`${path}.${process.pid}`, path);
  });
}

export const readJournal = (root: string): Memory[] =>
  (attempt(root, JOURNAL, (folder) => readdirSync(folder)) ?? [])
    .flatMap((name) => readState<Memory>(root, join(JOURNAL, name)) ?? [])
    .filter(({ parts }) => parts);

/** A session has one automatic checkpoint for each step that it worked on. The oldest entries make room. */
export function remember(root: string, memory: Memory): void {
  const key = fingerprint(JSON.stringify([memory.step, memory.session ?? memory.parts]));
  writeState(root, join(JOURNAL, `${key}.json`), memory);
  attempt(root, JOURNAL, (folder) => {
    const names = readdirSync(folder);
    if (names.length <= MAX_ENTRIES) return;
    const entries = names.map((name) => ({ name, ms: statSync(join(folder, name)).mtimeMs }));
    for (const { name } of entries.sort((a, b) => b.ms - a.ms).slice(MAX_ENTRIES)) rmSync(join(folder, name));
  });
}

/** The file that names the agent's session which began here last. */
export const LAST_SESSION = "session.json";
