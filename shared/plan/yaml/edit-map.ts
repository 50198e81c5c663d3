import { emitValue, type Manner, refillBlock } from "./emit.ts";
import {
  columnOf,
  endOf,
  insertAt,
  isBlockText,
  isJson,
  lineEnd,
  previousLineEnd,
  roomForBlock,
  type Splice,
  skip,
} from "./layout.ts";
import type { Collection, Node } from "./tree.ts";
import { type Entry, entries, isFields } from "./value.ts";

/** Sets the given keys of a map, and removes those set to `undefined`. A map inside it is patched in turn. */
export function editMap(text: string, map: Collection, fields: object): Splice[] {
  const wanted = new Map<string, unknown>(Object.entries(fields));
  const existing = entries(map);
  const splices: Splice[] = [];
  let lastKept: Entry | undefined;

  existing.forEach((entry, index) => {
    const value = wanted.get(entry.name);
    const given = wanted.delete(entry.name);
    if (given && value === undefined) {
      splices.push(removal(text, map, entry, lastKept && existing[index - 1], existing[index + 1]));
      return;
    }
    lastKept = entry;
    const inner = entry.value;
    if (!given || (inner.kind === "scalar" && inner.value?.trim() === value)) return;
    const patch = isFields(value) && inner.kind === "map" && inner.children.length > 0;
    splices.push(...(patch ? editMap(text, inner, value) : replacement(text, map, entry, value)));
  });

  const added = [...wanted].filter(([, value]) => value !== undefined);
  if (added.length === 0) return splices;
  const end = endOf(text, lastKept?.value ?? map);
  const { column, ...manner } = mannerIn(text, map, endOf(text, map));
  for (const [key, value] of added) {
    const entry = `${manner.json ? `"${key}"` : key}:${emitValue(key, value, column, manner)}`;
    splices.push(
      map.flow
        ? insertAt(end, `, ${entry}`)
        : insertAt(lineEnd(text, end), `\n${" ".repeat(column)}${entry}`),
    );
  }
  return splices;
}

/** How to write a value of `map` that ends at `end`. */
function mannerIn(text: string, map: Collection, end: number): Manner & { column: number } {
  if (map.flow) return { column: 0, inline: true, json: isJson(text, map) };
  const column = columnOf(text, map.start);
  return { column, inline: !roomForBlock(text, lineEnd(text, end), column) };
}

/** The comments beside and inside an entry. */
function commentsIn(text: string, { key, value }: Entry): string[] {
  const leaves = (node: Node): { start: number; end: number }[] =>
    "end" in node ? [node] : node.children.flatMap(leaves);
  const tokens = [key, value].flatMap(leaves);
  const last = lineEnd(text, endOf(text, value));
  return tokens.flatMap(
    ({ end }, index) => text.slice(end, tokens[index + 1]?.start ?? last).match(/#.*/g) ?? [],
  );
}

/** The entry's comments are a person's words, so they stay, each on a line of its own. */
function removal(text: string, map: Collection, entry: Entry, previous?: Entry, next?: Entry): Splice {
  const end = endOf(text, entry.value);
  const comments = map.flow ? [] : commentsIn(text, entry);
  const newLine = `\n${" ".repeat(columnOf(text, map.start))}`;
  // A first key may share its line with the list's dash, so the next key moves up into its place.
  if (!previous) {
    const following = map.flow ? next?.key.start : skip(text, lineEnd(text, end), /\s*/y);
    return {
      start: entry.key.start,
      end: following ?? end,
      text: comments.map((each) => each + newLine).join(""),
    };
  }
  if (map.flow) return { start: endOf(text, previous.value), end, text: "" };
  return {
    start: previousLineEnd(text, entry.key.start),
    end: lineEnd(text, end),
    text: comments.map((each) => newLine + each).join(""),
  };
}

/** A value has a head, on its key's line, and a tail below. A comment between the two stays. */
function replacement(
  text: string,
  map: Collection,
  { name, key, value: old }: Entry,
  value: unknown,
): Splice[] {
  const colon = skip(text, endOf(text, key), /\s*:/y);
  const end = endOf(text, old);
  const { column, ...manner } = mannerIn(text, map, end);
  const written =
    (isBlockText(old) && refillBlock(text.slice(colon, end), value)) ||
    emitValue(name, value, column, { ...manner, like: old });
  const [, head = "", tail = ""] = /^([^\n]*)(.*)$/s.exec(written) ?? [];

  const below = !map.flow && (isBlockText(old) || old.start > lineEnd(text, colon));
  const headEnd = below ? skip(text, colon, /[ \t]*[|>][-+\d]*/y) : end;
  const keepsSpacing = head !== "" && !below && old.start > colon;
  return [
    keepsSpacing
      ? { start: old.start, end, text: head.slice(1) }
      : { start: colon, end: headEnd, text: head },
    ...(map.flow ? [] : [{ start: lineEnd(text, headEnd), end: lineEnd(text, end), text: tail }]),
  ];
}
