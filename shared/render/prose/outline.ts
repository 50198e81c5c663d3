import type { Token } from "markdown-it";
import type { Range } from "./edits.ts";
import { places, tokenize } from "./parser.ts";

export interface Code extends Range {
  kind: "span" | "fenced" | "indented";
  content: string;
  nested: boolean;
}

export interface Link extends Range {
  textEnd: number;
  /** Where its address is written, unless that is in a definition. */
  address: Range | undefined;
  href: string;
  title: string;
  isImage: boolean;
}

/** A block of HTML, or one tag in a paragraph. A tag must be closed within the same `parent`. */
export interface Html extends Range {
  isBlock: boolean;
  parent: Token | undefined;
}

/** Where the parts of a Markdown text stand in it. */
export interface Outline {
  text: string;
  code: Code[];
  links: Link[];
  autolinks: Range[];
  html: Html[];
  definitions: Range[];
  paragraphs: Range[];
  /** From the first `#`, or from the first word of one that is underlined. */
  headings: (Range & { level: number; underlined: boolean })[];
  /** The fence that is still open at the end. */
  openFence: string | undefined;
  /** GitHub might read it otherwise than our parser, or it would swallow what follows. */
  doubtful: boolean;
}

/**
 * The offset in `text` of each character of a block's content, which is the text from `from` on, less
 * its indentation, its `>` and bullets, and a table's bars.
 */
function align(text: string, from: number, content: string): number[] {
  let next = from;
  return content.split("").map((unit) => {
    if (unit === " " || unit === "\t") return next;
    next = text.indexOf(unit, next) + 1;
    return next - 1;
  });
}

// Ranges are spread last: Node 20 gives an object a hidden class of its own if keys are added after a spread.
function addInline(outline: Outline, parent: Token, offsets: number[]): void {
  const locate = ({ at, end }: Range): Range => ({
    at: offsets[at] ?? 0,
    end: end > at ? (offsets[end - 1] ?? 0) + 1 : (offsets[at] ?? 0),
  });
  for (const token of parent.children ?? []) {
    const place = places.get(token);
    if (!place) continue;
    const range = locate(place);
    if (token.type === "code_inline")
      outline.code.push({ kind: "span", content: token.content, nested: true, ...range });
    else if (token.type === "html_inline") outline.html.push({ isBlock: false, parent, ...range });
    else if (place.textEnd === undefined) outline.autolinks.push(range);
    else
      outline.links.push({
        textEnd: offsets[place.textEnd] ?? 0,
        address: place.address && locate(place.address),
        href: String(token.attrGet("href") ?? token.attrGet("src")),
        title: String(token.attrGet("title") ?? ""),
        isImage: token.type === "image",
        ...range,
      });
  }
}

/** Parsers disagree on where a list begins, and so on what is code, if indented code touches one that is odd. */
function touchesOddList(text: string, { at, end }: Range): boolean {
  const above = text.slice(text.lastIndexOf("\n", at - 2) + 1, at);
  const below = /^\n.*/.exec(text.slice(end, end + 100))?.[0] ?? "";
  const emptyItem = /^[\s>]*(?:[-*+]|\d+[.)])\s*$/;
  return emptyItem.test(above) || emptyItem.test(below) || /^\n\d+[.)]\s/.test(below);
}

/** It stands for whatever we write next, and must come out as a block of its own. */
const SEQUEL = "\n\n***";

export function outlineOf(text: string): Outline {
  const { tokens, tooDeep } = tokenize(text + SEQUEL);
  const last = tokens.at(-1);
  const openFence = last?.type === "fence" ? last.markup : undefined;
  const outline: Outline = {
    text,
    code: [],
    links: [],
    autolinks: [],
    html: [],
    definitions: [],
    paragraphs: [],
    headings: [],
    openFence,
    doubtful: tooDeep || last?.type !== "hr",
  };
  const starts = [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)];
  const startOf = (row: number): number => starts[row] ?? text.length + 1;
  const parents: Token[] = [];
  let cursor = 0;
  for (const [index, token] of tokens.entries()) {
    const { type, map, content, markup, level } = token;
    const rows = { at: startOf(map?.[0] ?? 0), end: startOf(map?.[1] ?? 0) - 1 };
    const from = (start: string): Range => ({ ...rows, at: text.indexOf(start, rows.at) });
    if (map) cursor = rows.at;
    if (token.nesting > 0) parents.push(token);
    if (token.nesting < 0) parents.pop();

    // A cell has no place of its own, so it is looked for after the one before.
    if (type === "inline" && (!map || token.children?.some((child) => places.has(child)))) {
      const offsets = align(text, cursor, content);
      addInline(outline, token, offsets);
      cursor = (offsets.at(-1) ?? cursor - 1) + 1;
    }
    if (type === "fence") outline.code.push({ kind: "fenced", content, nested: level > 0, ...from(markup) });
    if (type === "code_block") outline.code.push({ kind: "indented", content, nested: level > 0, ...rows });
    if (type === "html_block") outline.html.push({ isBlock: true, parent: parents.at(-1), ...rows });
    if (type === "reference_definition") outline.definitions.push(from("["));
    if (type === "paragraph_open") outline.paragraphs.push(rows);
    // Parsers disagree on whether such a bar parts two cells.
    if (type === "tr_open" && text.slice(rows.at, rows.end).includes("\\\\|")) outline.doubtful = true;
    if (type === "code_block" && level === 0 && touchesOddList(text, rows)) outline.doubtful = true;
    if (type === "heading_open") {
      const underlined = !markup.startsWith("#");
      const [firstRow = ""] = (tokens[index + 1]?.content ?? "").split("\n", 1);
      const range = underlined
        ? { ...rows, at: text.lastIndexOf(firstRow, text.indexOf("\n", rows.at) - firstRow.length) }
        : from("#");
      outline.headings.push({ level: Number(token.tag.slice(1)), underlined, ...range });
    }
  }
  return outline;
}

/** Tells whether an offset lies in any of the ranges. */
export function within(text: string, ranges: Range[]): (at: number) => boolean {
  if (ranges.length === 0) return () => false;
  const covered = new Uint8Array(text.length);
  for (const { at, end } of ranges) covered.fill(1, at, end);
  return (at) => covered[at] === 1;
}

/** What Markdown takes letter for letter: code and addresses. */
export const literals = ({ code, links, autolinks }: Outline): Range[] => [
  ...code,
  ...autolinks,
  ...links.flatMap(({ address }) => address ?? []),
];
