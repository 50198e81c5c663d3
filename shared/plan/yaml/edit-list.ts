import { emitItem, emitValue } from "./emit.ts";
import {
  columnOf,
  endOf,
  insertAt,
  isJson,
  lineEnd,
  lineStart,
  previousLineEnd,
  roomForBlock,
  type Splice,
} from "./layout.ts";
import type { Collection, Node } from "./tree.ts";

/** Adds an item to a list that has some already, in the style of its neighbour. */
export function insertItem(text: string, list: Collection, index: number, value: unknown): Splice[] {
  if (list.flow) {
    const written = emitValue("", value, 0, { inline: true, json: isJson(text, list) });
    return [place(text, list, index, written.slice(1))];
  }
  const neighbour = item(list, Math.max(0, index - 1));
  const column = columnOf(text, list.start);
  const keyColumn = Math.max(column + 2, columnOf(text, neighbour.start));
  const cramped = !roomForBlock(text, slot(text, list, index), keyColumn);
  const inline = cramped || (neighbour.kind === "map" && neighbour.flow);
  return [place(text, list, index, emitItem(value, column, keyColumn, inline))];
}

/** Comments above the item stay, since they may speak of its neighbours too. */
export function removeItem(text: string, list: Collection, index: number): Splice[] {
  return [cut(text, list, index, list.flow ? item(list, index).start : dashLine(text, list, index))];
}

/** `to` counts the items before the move. Comments directly above the item go with it. */
export function moveItem(text: string, list: Collection, from: number, to: number): Splice[] {
  if (to === from || to === from + 1) return [];
  const start = list.flow ? item(list, from).start : commentedStart(text, list, from);
  return [cut(text, list, from, start), place(text, list, to, text.slice(start, itemEnd(text, list, from)))];
}

const item = (list: Collection, index: number): Node => list.children[index] as Node;

function itemEnd(text: string, list: Collection, index: number): number {
  const end = endOf(text, item(list, index));
  return list.flow ? end : lineEnd(text, end);
}

function dashLine(text: string, list: Collection, index: number): number {
  if (index === 0) return lineStart(text, list.start);
  const dash = /^ *-/gm;
  dash.lastIndex = itemEnd(text, list, index - 1);
  return dash.exec(text)?.index ?? list.start;
}

function commentedStart(text: string, list: Collection, index: number): number {
  const floor = index === 0 ? 0 : itemEnd(text, list, index - 1);
  let start = dashLine(text, list, index);
  for (;;) {
    const above = lineStart(text, previousLineEnd(text, start));
    if (above <= floor || !text.slice(above, start).trimStart().startsWith("#")) return start;
    start = above;
  }
}

/** The end of the line after which a new item of a block list goes. */
const slot = (text: string, list: Collection, index: number): number =>
  index === 0 ? previousLineEnd(text, commentedStart(text, list, 0)) : itemEnd(text, list, index - 1);

function place(text: string, list: Collection, index: number, written: string): Splice {
  if (list.flow) {
    return index === 0
      ? insertAt(item(list, 0).start, `${written}, `)
      : insertAt(itemEnd(text, list, index - 1), `, ${written}`);
  }
  const spaced =
    list.children.length > 1 && isBlank(text, previousLineEnd(text, commentedStart(text, list, 1)));
  const gap = spaced ? "\n" : "";
  return insertAt(slot(text, list, index), index === 0 ? `\n${written}${gap}` : `${gap}\n${written}`);
}

function cut(text: string, list: Collection, index: number, start: number): Splice {
  const end = itemEnd(text, list, index);
  if (list.flow) {
    if (index > 0) return { start: itemEnd(text, list, index - 1), end, text: "" };
    return { start, end: list.children[1]?.start ?? endOf(text, list) - 1, text: "" };
  }
  const above = previousLineEnd(text, start);
  return { start: index > 0 && isBlank(text, above) ? previousLineEnd(text, above) : above, end, text: "" };
}

const isBlank = (text: string, endOfLine: number): boolean =>
  text.slice(lineStart(text, endOfLine), endOfLine).trim() === "";
