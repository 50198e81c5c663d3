import type { Nodes } from "hast";
import { LITERAL_ELEMENTS, renderMarkdown } from "./markdown.ts";

/** Bodies and comments are Markdown. Commit messages are not, so backticks hide nothing in them. */
export type Format = "markdown" | "plain";

export const MENTION = /(?<![\w`/])@([a-z\d][a-z\d-]*(?:\/[a-z\d][\w-]*)?)(?![\w`])/gi;

const NAME = String.raw`[\w-]+/[\w.-]+`;
const SHORT = String.raw`(?<![\w/])(?:(${NAME})#|#|GH-)`;
const ADDRESS = String.raw`https?://[^\s/]+/(${NAME})/(?:issues|pull)/`;
const TARGET = String.raw`(?:${SHORT}|${ADDRESS})(\d+)\b`;
const KEYWORD = String.raw`\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)\b`;

export const REFERENCE = new RegExp(TARGET, "gi");
const CLOSING = new RegExp(String.raw`${KEYWORD}:?[ \t]+${TARGET}`, "gi");
const HAS_KEYWORD = new RegExp(KEYWORD, "i");

/** Marks the edge of an element, which a keyword does not reach across. */
const BREAK = "\n";

const searchable = (text: string, format: Format) =>
  format === "plain" ? text : prose(renderMarkdown(text));

function prose(node: Nodes): string {
  if (node.type === "text") return node.value;
  if (node.type === "element" && LITERAL_ELEMENTS.includes(node.tagName)) {
    // A link to an issue is a reference, whatever its text.
    const href = String(node.properties.href ?? "");
    return `${new RegExp(`^${ADDRESS}\\d+`).exec(href)?.[0] ?? ""}${BREAK}`;
  }
  return "children" in node ? `${BREAK}${node.children.map(prose).join("")}${BREAK}` : "";
}

function numbers(text: string, pattern: RegExp, repo: string): number[] {
  const local = [...text.matchAll(pattern)].filter(
    ([, short, long]) => (short ?? long ?? repo).toLowerCase() === repo.toLowerCase(),
  );
  return [...new Set(local.map((match) => Number(match[3])))];
}

/** The issues of `repo` that a closing keyword names. */
export const closedBy = (text: string, format: Format, repo: string): number[] =>
  HAS_KEYWORD.test(text) ? numbers(searchable(text, format), CLOSING, repo) : [];

export interface TextEffects {
  /** Users and `org/team`s, whether or not they exist. */
  mentions: string[];
  /** Numbers in this repository, whether or not they exist. */
  references: number[];
  /** The references that follow a closing keyword. */
  closes: number[];
}

export function textEffects(text: string, format: Format, repo: string): TextEffects {
  const searched = searchable(text, format);
  return {
    mentions: [...new Set([...searched.matchAll(MENTION)].map(([, name = ""]) => name))],
    references: numbers(searched, REFERENCE, repo),
    closes: numbers(searched, CLOSING, repo),
  };
}
