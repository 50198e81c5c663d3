import { BREAK, MARKER } from "../inert.ts";
import { htmlCode, htmlCodeBlock } from "../markdown.ts";
import { type Edit, insertion } from "./edits.ts";
import { soundHtml } from "./html.ts";
import { literals, type Outline, within } from "./outline.ts";

export const closeFence = ({ text, openFence }: Outline): Edit[] =>
  openFence ? [insertion(text.length, `${text.endsWith("\n") ? "" : "\n"}${openFence}`)] : [];

/** Code that quotes one of our markers is written as HTML, which reads the same and does not hold the marker. */
export const respellMarkers = ({ text, code }: Outline): Edit[] =>
  code
    .filter(({ kind, content, nested }) => MARKER.test(content) && !(kind === "indented" && nested))
    .map(({ kind, at, end, content }) => ({
      at,
      end: at + text.slice(at, end).trimEnd().length,
      shown: kind === "span" ? htmlCode(content) : htmlCodeBlock(content),
    }));

/** A footnote would be moved below all that we write, so it stays where it is, as text. */
export function keepFootnotes({ text, code }: Outline): Edit[] {
  const inBlock = within(
    text,
    code.filter(({ kind }) => kind !== "span"),
  );
  return [...text.matchAll(/^[\s>*+\d.)-]{0,80}\[\^(?:\\.|[^\s\\\]]){1,999}\](?=:)/gm)]
    .map(({ 0: whole, index }) => insertion(index + whole.length, BREAK))
    .filter(({ at }) => !inBlock(at));
}

/** Where GitHub could see a table or a bare address that our parser does not, the two would disagree on what is code. */
export function settleAmbiguities(outline: Outline): Edit[] {
  const { text, paragraphs, links } = outline;
  const inParagraph = within(text, paragraphs);
  const rules = [...text.matchAll(/^[ \t>]*[|:-][ \t|:-]*$/gm)]
    .filter(({ 0: row, index }) => inParagraph(index) && row.includes("-") && /[|:]/.test(row))
    .map(({ 0: row, index }) => insertion(index + row.trimEnd().length, BREAK));
  if (!/:\/\/|www\./i.test(text)) return rules;

  const isLiteral = within(text, [...literals(outline), ...soundHtml(outline).code]);
  const linkStarts = new Set(links.map(({ at }) => at));
  const addresses: Edit[] = [];
  let start: number[] = [];
  for (const { 0: found, index } of text.matchAll(/:(?=\/\/)|www(?=\.)|[ \t\n<`\\]|!?\[/gi)) {
    if (/^[:w]/i.test(found)) {
      if (!isLiteral(index)) start.push(index + found.length);
    } else if (!found.endsWith("[") || linkStarts.has(index)) {
      if (!/[ \t\n<]/.test(found)) for (const at of start) addresses.push(insertion(at, BREAK));
      start = [];
    }
  }
  return [...rules, ...addresses];
}

/** Moves all headings down together, until none is above level `top`. */
export function lowerHeadings(outline: Outline, top: number): Edit[] {
  const { text, headings } = outline;
  const drop = top - headings.reduce((highest, { level }) => Math.min(highest, level), top);
  if (drop === 0) {
    return soundHtml(outline)
      .tags.filter(({ name }) => /^h\d$/.test(name) && name < `h${top}`)
      .map(({ at, closes }) => ({ at, end: at + (closes ? 4 : 3), shown: `<${closes ? "/" : ""}h${top}` }));
  }
  return headings.flatMap(({ at, end, level, underlined }) => {
    const marks = "#".repeat(Math.min(6, level + drop));
    const source = text.slice(at, end);
    if (!underlined) return { at, end, shown: marks + source.slice(level) };
    const words = source.split("\n").slice(0, -1);
    const joined = words.map((row, index) => (index > 0 ? row.replace(/^[ \t>]+/, "") : row)).join(" ");
    return { at, end, shown: `${marks} ${joined}` };
  });
}
