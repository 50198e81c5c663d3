import type { StepView } from "../plan/state.ts";
import { BREAK, inert, MARKER } from "./inert.ts";
import { type Span, stepLabel } from "./text.ts";

/** The number of a step's issue, if it has one yet. */
export type IssueOf = (step: StepView) => number | undefined;

/** Code between backticks, or an address. */
const LITERAL = /(?<!`)(`{1,9})(?!`)(.{1,1000}?)(?<!`)\1(?!`)|https?:\/\/[\w#-&(-;=?@~]{0,2000}[\w#/=~-]/g;

/** A name or a message, for one line or a table's cell. As in an issue's title, its only markup is code. */
export function escapeInline(text: string): string {
  const row = text.replace(/[\r\n]\s*/g, " ");
  const mayBeMaths = row.indexOf("$") !== row.lastIndexOf("$");
  let [escaped, from] = ["", 0];
  for (const { 0: whole, 2: code, index } of row.matchAll(LITERAL)) {
    escaped += escapeWords(row.slice(from, index), mayBeMaths);
    // An escape would become part of an address. In a cell, code has no way to hold a backslash before a bar.
    if (code === undefined) escaped += `<${whole}>`;
    else escaped += MARKER.test(code) || code.includes("\\|") ? htmlCode(code) : whole;
    from = index + whole.length;
  }
  return (escaped + escapeWords(row.slice(from), mayBeMaths))
    .replace(/^(\s*)([=+/-]|#(?!\d))/, "$1\\$2")
    .replace(/^(\s*\d+)([.)])/, "$1\\$2");
}

function escapeWords(text: string, mayBeMaths: boolean): string {
  const escaped = inert(text)
    // GitHub would take the escapes, or the code, that follow such an address for a part of it.
    .replace(/www(?=\.)(?![a-z\d./-]{1,200} )|:(?=\/\/)/gi, `$&${BREAK}`)
    .replace(/[\\`*[\]<>|~&]|(?<![a-z\d])_|_(?![a-z\d])|(?<![a-z\d]):(?=[\w+-]+:)/gi, "\\$&");
  // A backslash does not keep GitHub from reading a pair of dollar signs as maths.
  return mayBeMaths ? escaped.replaceAll("$", "<span>$$</span>") : escaped;
}

function fenceFor(text: string, least: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return "`".repeat(Math.max(least, longest + 1));
}

const entities = (text: string, symbols: RegExp): string =>
  text.replace(symbols, (symbol) => `&#${symbol.charCodeAt(0)};`);

/** Code as HTML on one line. It reads and copies the same, but a marker in it is none in the source. */
export const htmlCode = (text: string): string => `<code>${entities(text, /[!-/:-@[-`{-~]/g)}</code>`;
export const htmlCodeBlock = (text: string): string =>
  `<pre><code>${entities(text, /[&<>\r\n]/g)}</code></pre>`;

export function inlineCode(text: string): string {
  const row = text.replace(/[\r\n]\s*/g, " ");
  if (MARKER.test(row)) return htmlCode(row);
  const fence = fenceFor(row, 1);
  const padding = fence.length > 1 ? " " : "";
  return `${fence}${padding}${row}${padding}${fence}`;
}

export function codeBlock(text: string, language = "text"): string {
  if (MARKER.test(text)) return htmlCodeBlock(text);
  const fence = fenceFor(text, 3);
  return `${fence}${language}\n${text}\n${fence}`;
}

/** Sets a person's Markdown apart from ours, without touching its lines. */
export const quotation = (markdown: string): string => `<blockquote>\n\n${markdown}\n\n</blockquote>`;

export const details = (summary: string, body: string): string =>
  `<details>\n<summary>${summary}</summary>\n\n${body}\n\n</details>`;

export const section = (heading: string, body: string | undefined): string =>
  body ? `### ${heading}\n\n${body}` : "";

export const paragraphs = (...parts: (string | false | undefined)[]): string =>
  parts.filter(Boolean).join("\n\n");

export function spansToMarkdown(spans: Span[], issueOf: IssueOf): string {
  const show = (span: Span): string => {
    if (typeof span === "string") return escapeInline(span);
    if ("code" in span) return inlineCode(span.code);
    if ("strong" in span) return `**${escapeInline(span.strong)}**`;
    const issue = issueOf(span.step);
    return escapeInline(stepLabel(span.step)) + (issue ? ` #${issue}` : "");
  };
  // Neighbouring strings are escaped as one, or an `@` ending the first could join the second.
  const joined: Span[] = [];
  for (const span of spans) {
    const last = joined.at(-1);
    if (typeof span === "string" && typeof last === "string") joined[joined.length - 1] = last + span;
    else joined.push(span);
  }
  return joined.map(show).join("").trimStart();
}
