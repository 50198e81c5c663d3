import { stripVTControlCharacters } from "node:util";
import MarkdownIt from "markdown-it";
import { type Box, boxAt, isSureBox } from "./marks.ts";

export interface Heading {
  level: number;
  text: string;
  /** Rows count from 0. */
  row: number;
  /** The headings that it stands under, outermost first. */
  above: Heading[];
}

/** A list item that starts with a box. */
export interface Item extends Box {
  /** The rest of its first paragraph, as written. */
  text: string;
  /** Its other blocks, without the items nested in it. */
  notes: string;
  row: number;
  /** The row after its last. */
  end: number;
  /** Its number, if its list is numbered. */
  listNumber: string;
  /** The item that it is nested in. */
  outer: Item | undefined;
  /** The headings that it stands under, outermost first. */
  headings: Heading[];
  /** The paragraph that introduces its list, such as "Success criteria:". */
  leadIn: string;
}

export interface Paragraph {
  text: string;
  row: number;
}

/** A list item's first paragraph, or a table's row. */
interface Listed {
  cells: string[];
  row: number;
  headings: Heading[];
}

export interface Outline {
  rows: string[];
  /** The YAML between two lines of dashes at the top, with the first of them. */
  frontMatter: string;
  headings: Heading[];
  items: Item[];
  listed: Listed[];
  /** The top-level paragraphs. */
  paragraphs: Paragraph[];
  /** Every paragraph, in lists and quotes too. Code is left out. */
  prose: Paragraph[];
  /** The first row with a box in each block of HTML or indented code, where it was seldom meant to be. */
  buriedBoxes: number[];
}

const FRONT_MATTER = /^\n*---\n(?=\s*(?:#.*\n\s*)?["']?[\w-]+["']?:)[\s\S]*?\n(?=---(?:\n|$))/;

const parser = new MarkdownIt({ html: true });
parser.core.ruler.enableOnly(["normalize", "block"]);

export function parseOutline(text: string): Outline {
  // Pasted text and input methods put other spaces where Markdown wants plain ones.
  const whole = stripVTControlCharacters(text)
    .replace(/^\uFEFF/, "")
    .replace(/\u00A0|(?<=[-*+#.[])\u3000/g, " ")
    .split(/\r\n?|\n/)
    .map((row) => row.trimEnd())
    .join("\n");
  const frontMatter = FRONT_MATTER.exec(whole)?.[0] ?? "";
  const source = frontMatter && frontMatter.replace(/[^\n]+/g, "") + whole.slice(frontMatter.length + 3);
  const rows = (source || whole).split("\n");
  const outline: Outline = {
    rows,
    frontMatter,
    headings: [],
    items: [],
    listed: [],
    paragraphs: [],
    prose: [],
    buriedBoxes: [],
  };
  const tokens = parser.parse(withoutInnerFences(rows).join("\n"), {});
  const lists: { hasBox: boolean }[] = [];
  const candidates: { item: Item; list: { hasBox: boolean }; textEnd: number }[] = [];
  let headings: Heading[] = [];
  let leadIn = "";

  tokens.forEach(({ type, content, map, level }, index) => {
    if (type.endsWith("_list_open")) lists.push({ hasBox: false });
    if (type.endsWith("_list_close")) lists.pop();
    if (map && (type === "code_block" || (type === "html_block" && !/^\s*<(!--|pre)/.test(content)))) {
      const offset = content.split("\n").findIndex((row) => /^\s*[-*+] \[[ xX~-]\] /.test(row));
      if (offset >= 0) outline.buriedBoxes.push(map[0] + offset);
    }
    if (type === "tr_open" && map) outline.listed.push({ cells: [], row: map[0], headings });
    if (tokens[index - 1]?.type === "td_open") outline.listed.at(-1)?.cells.push(content);
    if (type !== "inline" || !map) return;
    const [row, textEnd] = map;
    const [container, block, list] = [tokens[index - 2], tokens[index - 1], lists.at(-1)];
    if (block?.type === "heading_open" && level === 1) {
      const depth = Number(block.tag.slice(1));
      const heading = { level: depth, text: content, row, above: headings.filter((h) => h.level < depth) };
      headings = [...heading.above, heading];
      outline.headings.push(heading);
      leadIn = "";
      return;
    }
    outline.prose.push({ text: content, row });
    if (level === 1) {
      outline.paragraphs.push({ text: content, row });
      leadIn = content.slice(content.lastIndexOf("\n") + 1);
    }
    if (container?.type !== "list_item_open") return;
    outline.listed.push({ cells: [content], row, headings });
    const box = boxAt(content);
    if (!box || !list) return;
    list.hasBox ||= isSureBox(box);
    const place = { row, end: container.map?.[1] ?? textEnd, listNumber: container.info, headings, leadIn };
    const item = {
      ...box,
      ...place,
      text: content.slice(box.written.length).trim(),
      notes: "",
      outer: undefined,
    };
    candidates.push({ item, list, textEnd });
  });

  // For each row, the item whose notes it belongs to. Nested items come later, and take theirs over.
  const owners: (Item | undefined)[] = [];
  for (const { item, list, textEnd } of candidates) {
    if (!list.hasBox) continue;
    item.outer = owners[item.row];
    outline.items.push(item);
    for (let row = item.row; row < item.end; row++) owners[row] = row < textEnd ? undefined : item;
  }
  owners.forEach((item, row) => {
    if (item) item.notes += `${rows[row] ?? ""}\n`;
  });
  for (const item of outline.items) if (item.notes) item.notes = dedent(item.notes);
  return outline;
}

/**
 * Plans quote whole documents in a `markdown` fence, with fences of the same length inside. Markdown would end
 * the quotation at the first of those, and take its headings and boxes for the plan's own.
 */
function withoutInnerFences(rows: string[]): string[] {
  const result = [...rows];
  let outer: { fence: string; quotes: boolean } | undefined;
  let inner: number[] = [];
  rows.forEach((row, index) => {
    const [, fence, language] = /^ {0,3}(`{3,})([^`]*)$/.exec(row) ?? [];
    if (!fence) return;
    if (!outer) outer = { fence, quotes: /^(markdown|md)$/i.test(language ?? "") };
    else if (fence.length < outer.fence.length) return;
    else if (inner.length % 2 === 1 ? !language : language && outer.quotes) inner.push(index);
    else if (!language) {
      for (const each of inner) result[each] = "";
      [outer, inner] = [undefined, []];
    }
  });
  return result;
}

function dedent(text: string): string {
  const indent = /^[ \t]*(?=\S)/m.exec(text)?.[0].length ?? 0;
  return text.replace(new RegExp(`^[ \\t]{0,${indent}}`, "gm"), "").trim();
}

/** People tick headings off too, and Conductor adds a commit to them. Neither may rename a group. */
export const headingText = (heading: Heading | undefined): string =>
  heading?.text.replace(/✅|\[checkpoint:[^\]]{0,80}\]/gi, "").trim() ?? "";

/** The file's only top heading names the plan, and groups nothing. */
export function titleOf({ headings }: Outline): Heading | undefined {
  const [first, second] = headings.filter(({ level }) => level === 1);
  return second ? undefined : first;
}

/** The plan's title and context: what stands above `firstRow` and above the first section. */
export function openingOf(outline: Outline, firstRow: number): { title: string; context: string } {
  const title = titleOf(outline);
  const bodyRow = Math.min(outline.headings.find((each) => each !== title)?.row ?? Infinity, firstRow);
  const opening = outline.paragraphs.filter(({ row }) => row < bodyRow);
  return { title: headingText(title), context: opening.map(({ text }) => text).join("\n\n") };
}

export type RowEdit = [row: number, change: (old: string) => string];

/** The text with some rows changed, and every other byte as it was. */
export function withRows(text: string, changes: RowEdit[]): string {
  const rows = text.split(/(?<=\n|\r(?!\n))/);
  for (const [row, change] of changes) rows[row] = change(rows[row] ?? "");
  return rows.join("");
}
