import { SCALAR_STYLE } from "js-yaml";
import { lineEndOf } from "../spelling.ts";
import type { Node } from "./tree.ts";

/** Replaces the text from `start` to `end`. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

export const insertAt = (offset: number, text: string): Splice => ({ start: offset, end: offset, text });

/** New text takes the file's own line ends. */
export function applySplices(text: string, splices: Splice[]): string {
  const lineEnd = lineEndOf(text);
  let result = "";
  let cursor = 0;
  for (const splice of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    result += text.slice(cursor, splice.start) + splice.text.replace(/\r\n?|\n/g, lineEnd);
    cursor = Math.max(cursor, splice.end);
  }
  return result + text.slice(cursor);
}

/** The offset just past what the sticky `pattern` matches at `offset`. */
export function skip(text: string, offset: number, pattern: RegExp): number {
  pattern.lastIndex = offset;
  return pattern.test(text) ? pattern.lastIndex : offset;
}

export function lineStart(text: string, offset: number): number {
  let start = offset;
  while (start > 0 && !"\r\n\uFEFF".includes(text.charAt(start - 1))) start--;
  return start;
}

export const lineEnd = (text: string, offset: number): number => skip(text, offset, /[^\r\n]*/y);

export const columnOf = (text: string, offset: number): number => offset - lineStart(text, offset);

export function previousLineEnd(text: string, offset: number): number {
  const start = lineStart(text, offset);
  return Math.max(0, start - (text.startsWith("\r\n", start - 2) ? 2 : 1));
}

export const isBlockText = (node: Node): boolean =>
  node.kind === "scalar" &&
  (node.style === SCALAR_STYLE.LITERAL_BLOCK || node.style === SCALAR_STYLE.FOLDED_BLOCK);

/** Whether a map, or the first item of a list, is written with JSON's braces and quoted keys. */
export function isJson(text: string, node: Node | undefined): boolean {
  if (!node || !("children" in node) || !node.flow) return false;
  const [first] = node.children;
  return node.kind === "list" ? isJson(text, first) : first !== undefined && text[first.start] === '"';
}

/** The offset just past a node's last visible character. */
export function endOf(text: string, node: Node): number {
  if ("end" in node) return isBlockText(node) ? text.slice(0, node.end).trimEnd().length : node.end;
  const last = node.children.at(-1);
  const inner = last ? endOf(text, last) : node.start + 1;
  const bracketed = node.flow && text[node.start] === (node.kind === "map" ? "{" : "[");
  return bracketed ? skip(text, inner, /[\s,]*(?:#.*$[\s,]*)*[\]}]/my) : inner;
}

/** Block text written above a comment that is indented past `column` would swallow the comment. */
export function roomForBlock(text: string, offset: number, column: number): boolean {
  const next = skip(text, offset, /\s*/y);
  return next === text.length || columnOf(text, next) <= column;
}
