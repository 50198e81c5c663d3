import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { fingerprint } from "../../shared/plan/names.ts";
import type { Memory } from "../../shared/recall/memory.ts";
import { readState, tryState, writeState } from "../state-files.ts";

const FOLDER = "checkpoints";
/** Of each kind, so that automatic checkpoints never push out saved ones. */
const MAX_ENTRIES = 200;
const AUTOMATIC = "automatic-";

export const readKept = (root: string): Memory[] =>
  (tryState(root, FOLDER, (folder) => readdirSync(folder)) ?? [])
    .flatMap((name) => readState<Memory>(root, join(FOLDER, name)) ?? [])
    .filter(({ parts }) => parts);

/**
 * A session has one automatic checkpoint for each step that it worked on, and the parts that a later one
 * leaves out stay. The oldest entries make room.
 */
export function remember(root: string, memory: Memory): void {
  const { step, session, parts } = memory;
  const key = fingerprint(JSON.stringify([step, session ?? parts]));
  const path = join(FOLDER, `${session ? AUTOMATIC : ""}${key}.json`);
  writeState(root, path, { ...memory, parts: { ...readState<Memory>(root, path)?.parts, ...parts } });
  tryState(root, FOLDER, (folder) => {
    const names = readdirSync(folder).filter((name) => name.startsWith(AUTOMATIC) === Boolean(session));
    if (names.length <= MAX_ENTRIES) return;
    const entries = names.map((name) => ({ name, ms: statSync(join(folder, name)).mtimeMs }));
    for (const { name } of entries.sort((a, b) => b.ms - a.ms).slice(MAX_ENTRIES)) rmSync(join(folder, name));
  });
}
