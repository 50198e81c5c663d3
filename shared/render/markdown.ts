import type { StepView } from "../plan/state.ts";
import { type Line, type Span, stepLabel } from "./text.ts";

/** The number of a step's issue, if it has one yet. */
export type IssueOf = (step: StepView) => number | undefined;

const BREAK = "\u200B";

/**
 * Keeps text from notifying anyone, linking or closing an issue, or passing for one of our markers.
 * GitHub looks for mentions after it has undone Markdown's escapes, so a zero-width space does the work.
 */
export const inert = (text: string): string =>
  text
    .replace(
      /(?<![a-z\d])@(?=[\w-])|#(?=\d)|\bGH-(?=\d)|\/(?:issues|pull|discussions)\/(?=\d)/gi,
      `$&${BREAK}`,
    )
    .replace(/<(?=!--)|--(?=!?>)/g, `$&${BREAK}`);

const ADDRESS = /(https?:\/\/[\w#-&(-;=?@~]{0,2000}[\w#/=~-])/;

/** Text for one line of Markdown or a table's cell. */
export function escapeInline(text: string): string {
  const mayBeMaths = text.indexOf("$") !== text.lastIndexOf("$");
  return text
    .replace(/[\r\n]\s*/g, " ")
    .split(ADDRESS)
    .map((part, index) => (index % 2 === 1 ? address(part) : escapeWords(part, mayBeMaths)))
    .join("")
    .replace(/^(\s*)([#=+/-])/, "$1\\$2")
    .replace(/^(\s*\d+)([.)])/, "$1\\$2");
}

function escapeWords(text: string, mayBeMaths: boolean): string {
  const escaped = inert(text).replace(
    /[\\`*[\]<>|~&]|(?<![a-z\d])_|_(?![a-z\d])|(?<![a-z\d]):(?=[\w+-]+:)/gi,
    "\\$&",
  );
  // A backslash does not keep GitHub from reading a pair of dollar signs as maths.
  return mayBeMaths ? escaped.replaceAll("$", "<span>$$</span>") : escaped;
}

/** An escape would become part of the link. An issue's address would be noted in that issue, so it is shown as code. */
const address = (url: string): string =>
  /\/(issues|pull|discussions)\/\d/i.test(url) ? `\`${url}\`` : `<${url}>`;

/** Text of several lines. Its bullets stay bullets; nothing else in it is markup. */
export const escapeBlock = (text: string): string =>
  text
    .split(/\r\n?|\n/)
    .map((row) => {
      const [, indent = "", bullet = "", rest = ""] = /^(\s*)([-*] +)?(.*)$/s.exec(row) ?? [];
      return (bullet && `${indent ? "  " : ""}- `) + escapeInline(rest);
    })
    .join("\n");

function fenceFor(text: string, least: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return "`".repeat(Math.max(least, longest + 1));
}

const withoutComments = (text: string): string => text.replace(/<(?=!--)/g, `<${BREAK}`);

export function inlineCode(text: string): string {
  const fence = fenceFor(text, 1);
  const padding = fence.length > 1 ? " " : "";
  return `${fence}${padding}${withoutComments(text).replace(/[\r\n]\s*/g, " ")}${padding}${fence}`;
}

export function codeBlock(text: string, language = "text"): string {
  const fence = fenceFor(text, 3);
  return `${fence}${language}\n${withoutComments(text)}\n${fence}`;
}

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

export const toMarkdown = (lines: Line[], issueOf: IssueOf): string =>
  lines
    .map((each) =>
      Array.isArray(each) ? spansToMarkdown(each, issueOf) : codeBlock(each.block, each.language),
    )
    .join("\n");
