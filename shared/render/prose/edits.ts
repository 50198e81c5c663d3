import * as z from "zod/mini";

export interface Range {
  at: number;
  end: number;
}

/** What is shown in place of a range of the text. It is never empty, so that it can be found again. */
export interface Edit extends Range {
  shown: string;
}

export const insertion = (at: number, shown: string): Edit => ({ at, end: at, shown });

/** In order, and without those that overlap an earlier one. */
export function disjoint(edits: Edit[]): Edit[] {
  const kept: Edit[] = [];
  for (const edit of edits.toSorted((a, b) => a.at - b.at)) {
    const last = kept.at(-1);
    if (!last || (edit.at >= last.end && edit.at > last.at)) kept.push(edit);
  }
  return kept;
}

export const applyEdits = (text: string, edits: Edit[]): string =>
  edits.map(({ at, shown }, index) => text.slice(edits[index - 1]?.end ?? 0, at) + shown).join("") +
  text.slice(edits.at(-1)?.end ?? 0);

/**
 * How to undo edits, without offsets, so that it still works after a person has changed the text around them:
 * what is shown, and what was written. If only some of its occurrences are ours, their count and which ones follow.
 */
export const swapSchema = z.tuple(
  [z.string().check(z.minLength(1)), z.string()],
  z.int().check(z.nonnegative()),
);
export type Swap = z.infer<typeof swapSchema>;

function occurrences(text: string, part: string): number[] {
  const found: number[] = [];
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + 1)) found.push(at);
  return found;
}

export function swapsFor(text: string, edits: Edit[]): Swap[] {
  const result = applyEdits(text, edits);
  const groups = new Map<string, { shown: string; written: string; places: Set<number> }>();
  let growth = 0;
  for (const { at, end, shown } of edits) {
    const written = text.slice(at, end);
    const key = JSON.stringify([shown, written]);
    const group = groups.get(key) ?? { shown, written, places: new Set() };
    groups.set(key, group);
    group.places.add(at + growth);
    growth += shown.length - written.length;
  }
  return [...groups.values()].map(({ shown, written, places }) => {
    const all = occurrences(result, shown);
    if (all.length === places.size) return [shown, written];
    return [shown, written, all.length, ...all.flatMap((at, nth) => (places.has(at) ? nth : []))];
  });
}

/** The edits that undo the swaps. Where ours can no longer be told from a person's, the text stays as it is shown. */
export const reversals = (text: string, swaps: Swap[]): Edit[] =>
  disjoint(
    swaps.flatMap(([shown, written, count, ...ours]) => {
      const all = occurrences(text, shown);
      if (count !== undefined && count !== all.length) return [];
      const places = count === undefined ? all : ours.flatMap((nth) => all[nth] ?? []);
      return places.map((at) => ({ at, end: at + shown.length, shown: written }));
    }),
  );
