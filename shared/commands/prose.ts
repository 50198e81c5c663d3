import MarkdownIt from "markdown-it";

/** A private-use character. Two of them around a row's number follow that row through the parser. */
const TAG = "\uE000";
const TAGGED = new RegExp(`${TAG}(\\d+)${TAG}`, "g");

/** To Markdown these tags end at a blank line; to the reader they go on. */
const QUOTING_ELEMENT = /^<(blockquote|code|pre)\b.*?(<\/\1>|(?!.))/gims;

// Only the rules that can make text inert, since anyone can send a comment that is slow to parse in full.
const parser = new MarkdownIt("zero", { html: true, maxNesting: 100 }).enable([
  ...["blockquote", "code", "fence", "heading", "hr", "html_block", "lheading", "list"],
  ...["backticks", "escape", "html_inline"],
]);

/** The rows in which the given column stands in plain prose: outside quotations, code and HTML. */
export function rowsInProse(rows: string[], columns: (number | undefined)[]): Set<number> {
  const tagged = rows.map((written, index) => {
    const [row, column] = [written.replaceAll(TAG, "?"), columns[index]];
    return column === undefined ? row : `${row.slice(0, column)}${TAG}${index}${TAG}${row.slice(column)}`;
  });
  const source = tagged.join("\n").replace(QUOTING_ELEMENT, (element) => element.replace(TAGGED, ""));

  const found = new Set<number>();
  let quotations = 0;
  for (const { type, nesting, children } of parser.parse(source, {})) {
    if (type.startsWith("blockquote_")) quotations += nesting;
    const texts = quotations > 0 ? [] : (children ?? []).filter((child) => child.type === "text");
    for (const { content } of texts) for (const [, row] of content.matchAll(TAGGED)) found.add(Number(row));
  }
  return found;
}
