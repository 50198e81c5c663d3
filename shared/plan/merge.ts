import { isAtDefault, withoutDefaults } from "./merge-defaults.ts";
import { mergeFaults } from "./merge-faults.ts";
import { UnreadableFile } from "./problem.ts";
import { parseProjectFile } from "./project-file.ts";
import { lineEndOf } from "./spelling.ts";
import { parseDocument } from "./yaml/document.ts";
import { HEAD, type Piece, type Split, splitPiece, textOf } from "./yaml/pieces.ts";
import { underFormerKeys } from "./yaml/renames.ts";

export interface Versions<T> {
  base: T;
  ours: T;
  theirs: T;
}

export interface Merged {
  text: string;
  /** Whether it holds no conflict markers. */
  clean: boolean;
}

/** A three-way merge of lines, such as git's. */
export type LineMerge = (versions: Versions<string>) => Merged;

const each = <T, U>({ base, ours, theirs }: Versions<T>, change: (version: T) => U): Versions<U> => ({
  base: change(base),
  ours: change(ours),
  theirs: change(theirs),
});

/**
 * Merges a plan step by step and field by field, so that changes which are merely next to each other
 * do not conflict. The result is made of the versions' own lines. What both sides changed, and any
 * text that is not a plan, goes to `mergeLines`.
 */
export function mergePlans(texts: Versions<string>, mergeLines: LineMerge): Merged {
  let byLines = false;
  const merged = mergeTexts(texts, (versions) => {
    byLines = true;
    return mergeLines(versions);
  });
  const faults = merged.clean
    ? mergeFaults(merged.text, [texts.base, texts.ours, texts.theirs], byLines)
    : [];
  if (faults.length === 0) return merged;

  // No line is in dispute, so the markers hold the reasons. Every command refuses the plan until they go.
  const comments = (rows: string[]): string =>
    rows.map((row) => `# ${row.replace(/\s+/g, " ")}${lineEndOf(texts.ours)}`).join("");
  const { text } = mergeLines({
    base: "",
    ours: comments(["The two branches' changes do not fit together:", ...faults.slice(0, 20)]),
    theirs: comments(["Mend the steps above, then delete these lines."]),
  });
  return { text: withLineEnd(merged.text, lineEndOf(texts.ours)) + text, clean: false };
}

const withLineEnd = (text: string, lineEnd: string): string =>
  text === "" || text.endsWith("\n") ? text : text + lineEnd;

function mergeTexts(texts: Versions<string>, mergeLines: LineMerge): Merged {
  const ends = each(texts, (text) => text.endsWith("\n"));
  const finalNewline = ends.ours === ends.base ? ends.theirs : ends.ours;
  try {
    const wholes = each(texts, (given): Piece => {
      const text = withLineEnd(given, lineEndOf(texts.ours));
      return { source: text, start: 0, end: text.length, node: parseDocument("", text).root };
    });
    const { text, clean } = mergePieces(wholes, mergeLines, "plan");
    if (clean) parseProjectFile("", text);
    return { text: clean && !finalNewline ? text.replace(/\r?\n$/, "") : text, clean };
  } catch (thrown) {
    if (!(thrown instanceof UnreadableFile)) throw thrown;
    return mergeLines(texts);
  }
}

const DAY = /^ +(started|finished): ["']?\d{4}-\d\d-\d\d["']?\s*$/;

/** What a piece is. Anything but these three is just a value. */
type Level = "plan" | "steps" | "step" | "value";

function levelBelow(level: Level, key: string): Level {
  if (level === "steps") return "step";
  return level === "plan" && key === "0 steps" ? "steps" : "value";
}

function mergePieces(pieces: Versions<Piece | undefined>, mergeLines: LineMerge, level: Level): Merged {
  const texts = each(pieces, textOf);
  if (texts.theirs === texts.base || texts.theirs === texts.ours) return { text: texts.ours, clean: true };
  if (texts.ours === texts.base) return { text: texts.theirs, clean: true };

  // Both sides started or completed the step, on different days.
  if (DAY.test(texts.ours) && DAY.test(texts.theirs))
    return { text: texts.ours.localeCompare(texts.theirs) > 0 ? texts.ours : texts.theirs, clean: true };

  // One side removed a step, in which the other only wrote out defaults.
  if (level === "step" && !(pieces.ours && pieces.theirs)) {
    if (withoutDefaults(pieces.ours ?? pieces.theirs) === withoutDefaults(pieces.base))
      return { text: "", clean: true };
  }

  const { base, ours, theirs } = each(pieces, splitPiece);
  const splits =
    base && ours && theirs && pieces.ours && pieces.theirs
      ? { base, ours: underFormerKeys(ours, base, theirs), theirs: underFormerKeys(theirs, base, ours) }
      : undefined;
  const keys =
    splits && alike(splits) ? mergeOrder(each(splits, ({ parts }) => [...parts.keys()])) : undefined;
  if (!splits || !keys) return mergeLines(texts);
  const parts = keys.map((key) =>
    mergePieces(partsUnder(key, splits, level), mergeLines, levelBelow(level, key)),
  );
  return { text: parts.map(({ text }) => text).join(""), clean: parts.every(({ clean }) => clean) };
}

/** Writing out a field's default, or taking it out, gives way to whatever the other side did with that field. */
function partsUnder(key: string, splits: Versions<Split>, level: Level): Versions<Piece | undefined> {
  const parts = each(splits, (split) => split.parts.get(key));
  if ((level !== "plan" && level !== "step") || !isAtDefault(splits.base, key)) return parts;
  const { base, ours, theirs } = each(parts, textOf);
  if (ours === base || theirs === base) return parts;
  if (isAtDefault(splits.theirs, key)) return { ...parts, theirs: parts.base };
  return isAtDefault(splits.ours, key) ? { ...parts, ours: parts.base } : parts;
}

/** Whether the versions' parts can be mixed. */
function alike({ base, ours, theirs }: Versions<Split>): boolean {
  if (!ours.shape || ours.shape !== theirs.shape || (base.shape && base.shape !== ours.shape)) return false;
  // An item that is known only by its text, and is gone from both sides, may have been changed on both.
  return !base.byText || [...base.parts.keys()].every((key) => ours.parts.has(key) || theirs.parts.has(key));
}

/** Every key of either side, with new ones after the key that they follow. Nothing if both sides reordered. */
function mergeOrder(orders: Versions<string[]>): string[] | undefined {
  const sets = each(orders, (keys) => new Set(keys));
  const shared = (key: string): boolean => sets.base.has(key) && sets.ours.has(key) && sets.theirs.has(key);
  const { base, ours, theirs } = each(orders, (keys) => keys.filter(shared));
  const same = (a: string[], b: string[]): boolean => a.every((key, index) => key === b[index]);
  if (!same(ours, base) && !same(theirs, base) && !same(ours, theirs)) return undefined;

  const runs = new Map((same(ours, base) ? theirs : ours).map((key) => [key, [key]]));
  let run = runs.get(HEAD);
  for (const key of [...orders.ours, ...orders.theirs]) {
    if (runs.has(key)) run = runs.get(key);
    else run?.push(key);
  }
  return [...new Set([...runs.values()].flat())];
}
