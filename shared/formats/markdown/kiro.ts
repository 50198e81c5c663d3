import { type Problem, unreadable, warning } from "../../plan/problem.ts";
import { asList } from "../../plan/schema.ts";
import { dependenciesOf, fieldsOf, textOf } from "../fields.ts";
import type { Entry, Input, Reading } from "../reading.ts";
import { readChecklist } from "./checklist.ts";
import { numbering } from "./dialects.ts";
import type { Item, Outline } from "./outline.ts";

const DEPENDS = /^[-*+ ]*_Depends(?: on)?: *(?:tasks? )?(\d[^\n(]*)/im;
const BLOCKED = /^[-*+ ]*_Blocked: *(.+)_$/im;
/** The opening of the fenced JSON under "Task Dependency Graph". */
const WAVES = /^```json\n(?=\s*\{\s*"waves")/m;
const MAX_WAITS = 1_000_000;

export function readKiro(input: Input, outline: Outline): Reading {
  const numbered = numbering(outline, true);
  const refine = (item: Item): Partial<Entry> => ({
    ...numbered(item),
    deps: dependenciesOf(DEPENDS.exec(item.notes)?.[1]?.match(/\d+(?:\.\d+)*[a-z]?/g) ?? []),
    hold: item.mark ? "" : (BLOCKED.exec(item.notes)?.[1] ?? ""),
  });
  const reading = readChecklist(input, outline, { format: "kiro", started: "-", refine });
  const waves = wavesOf(input.path, outline, reading.problems);
  if (waves.length > 0) waitInWaves(input.path, reading.entries, waves);
  return reading;
}

/** The ids in each of the groups that Kiro runs one after another. */
function wavesOf(file: string, { rows }: Outline, problems: Problem[]): string[][] {
  const [before = "", after] = rows.join("\n").split(WAVES);
  if (after === undefined) return [];
  try {
    const { waves } = JSON.parse(after.split("```")[0] ?? "");
    return asList(waves).map((wave) => asList(fieldsOf(wave).tasks ?? wave).map(textOf));
  } catch {
    const cause = "These waves are not valid JSON, so no task waits for an earlier wave.";
    problems.push(warning({ file, line: before.split("\n").length }, cause, "Correct the JSON."));
    return [];
  }
}

/** Nothing waits for an optional task. Checkpoints are in no wave, and wait for the tasks above them. */
function waitInWaves(file: string, entries: Entry[], waves: string[][]): void {
  let waits = 0;
  const wait = (entry: Entry, others: Entry[]): void => {
    waits += others.length;
    if (waits > MAX_WAITS)
      throw unreadable(
        file,
        entry.line,
        "The waves pass the limit of a million waits.",
        "Make them smaller.",
      );
    const ids = [...(entry.deps ?? []), ...others].map(({ id }) => id);
    entry.deps = dependenciesOf([...new Set(ids)]);
  };
  const isAwaited = ({ id, optional, under }: Entry): boolean => id !== "" && !optional && !under?.optional;

  const byId = new Map(entries.map((entry) => [entry.id, entry]));
  let earlier: Entry[] = [];
  for (const ids of waves) {
    const wave = ids.flatMap((id) => byId.get(id) ?? []);
    for (const entry of wave) wait(entry, earlier);
    if (wave.some(isAwaited)) earlier = wave.filter(isAwaited);
  }

  const inWaves = new Set(waves.flat());
  const parents = new Set(entries.map(({ under }) => under));
  let above: Entry[] = [];
  for (const entry of entries.filter(({ under }) => !under)) {
    if (!inWaves.has(entry.id) && !parents.has(entry)) {
      wait(entry, above);
      if (isAwaited(entry)) above = [];
    }
    if (isAwaited(entry)) above.push(entry);
  }
}
