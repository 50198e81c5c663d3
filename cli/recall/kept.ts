import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { fingerprint } from "../../shared/plan/names.ts";
import type { Memory } from "../../shared/recall/memory.ts";
import { readState, tryState, writeState } from "../state-files.ts";

const FOLDER = "checkpoints";
const MAX_ENTRIES = 200;

export const readKept = (root: string): Memory[] =>
  (tryState(root, FOLDER, (folder) => readdirSync(folder)) ?? [])
    .flatMap((name) => readState<Memory>(root, join(FOLDER, name)) ?? [])
    .filter(({ parts }) => parts);

/** A session has one automatic checkpoint for each step that it worked on. The oldest entries make room. */
export function remember(root: string, memory: Memory): void {
  const key = fingerprint(JSON.stringify([memory.step, memory.session ?? memory.parts]));
  writeState(root, join(FOLDER, `${key}.json`), memory);
  tryState(root, FOLDER, (folder) => {
    const names = readdirSync(folder);
    if (names.length <= MAX_ENTRIES) return;
    const entries = names.map((name) => ({ name, ms: statSync(join(folder, name)).mtimeMs }));
    for (const { name } of entries.sort((a, b) => b.ms - a.ms).slice(MAX_ENTRIES)) rmSync(join(folder, name));
  });
}
