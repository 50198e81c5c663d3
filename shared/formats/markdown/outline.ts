import MarkdownIt from "markdown-it";

export interface Heading {
  level: number;
  text: string;
  /** Rows count from 0. */
  row: number;
}

/** A list item that starts with a box. */
export interface Item {
  /** What stands in the box. */
  mark: string;
  /** The rest of its first paragraph, as written. */
  text: string;
  /** Its other blocks, without the items nested in it. */
  notes: string;
  row: number;
  /** The headings that it stands under, outermost first. */
  headings: Heading[];
}

export interface Outline {
  rows: string[];
  headings: Heading[];
  items: Item[];
  /** Items that start with something like a box, such as `[-]`. */
  oddBoxes: { box: string; row: number }[];
  /** The top-level paragraphs. */
  paragraphs: { text: string; row: number }[];
}

// GFM does not know `[~]`, so boxes are found in the item's text. `[x](…)` is a link.
export const BOX = /\[([ \u00A0\u3000xX~])\](?!\()/;
const LEADING_BOX = new RegExp(`^${BOX.source}`);
const ODD_BOX = /^\[ ?(?:[xX]|[^\p{L}\p{N}\]]{0,2}) ?\](?=\s)/u;
const FRONT_MATTER = /^---\n(?=\s*[\w-]+:).*?\n---(?=\n|$)/s;

const parser = new MarkdownIt({ html: true });
parser.core.ruler.enableOnly(["normalize", "block"]);

export function parseOutline(text: string): Outline {
  // Pasted text and input methods put other spaces where Markdown wants plain ones.
  const source = text
    .replace(/^\uFEFF/, "")
    .replace(/\u00A0|(?<=[-*+#.[])\u3000/g, " ")
    .split(/\r\n?|\n/)
    .map((row) => row.trimEnd())
    .join("\n")
    .replace(FRONT_MATTER, (matter) => matter.replace(/.+/g, ""));
  const outline: Outline = {
    rows: source.split("\n"),
    headings: [],
    items: [],
    oddBoxes: [],
    paragraphs: [],
  };
  const tokens = parser.parse(source, {});
  // For each row, the item whose notes it belongs to. Nested items come later, and take theirs over.
  const owners: (Item | undefined)[] = [];
  let headings: Heading[] = [];

  tokens.forEach(({ type, content, map, level }, index) => {
    if (type !== "inline" || !map) return;
    const [row, end] = map;
    const [container, block] = [tokens[index - 2], tokens[index - 1]];
    if (block?.type === "heading_open" && level === 1) {
      const heading = { level: Number(block.tag.slice(1)), text: content, row };
      headings = [...headings.filter((outer) => outer.level < heading.level), heading];
      outline.headings.push(heading);
    } else if (container?.type === "list_item_open") {
      const [box, mark] = LEADING_BOX.exec(content) ?? ODD_BOX.exec(content) ?? [];
      if (box && !mark) outline.oddBoxes.push({ box, row });
      if (!box || !mark) return;
      const item = { mark, text: content.slice(box.length).trim(), notes: "", row, headings };
      outline.items.push(item);
      for (let each = row; each < (container.map?.[1] ?? end); each++)
        owners[each] = each < end ? undefined : item;
    } else if (level === 1) outline.paragraphs.push({ text: content, row });
  });

  owners.forEach((item, row) => {
    if (item) item.notes += `${outline.rows[row] ?? ""}\n`;
  });
  for (const item of outline.items) if (item.notes) item.notes = dedent(item.notes);
  return outline;
}

function dedent(text: string): string {
  const indent = /^[ \t]*(?=\S)/m.exec(text)?.[0].length ?? 0;
  return text.replace(new RegExp(`^[ \\t]{0,${indent}}`, "gm"), "").trim();
}
