import type { Element, ElementContent, Nodes } from "hast";
import { findAndReplace } from "hast-util-find-and-replace";
import { toHtml } from "hast-util-to-html";
import { fullName } from "../model/addresses.ts";
import type { Repo } from "../model/types.ts";
import { LITERAL_ELEMENTS, renderMarkdown } from "../text/markdown.ts";
import { MENTION, REFERENCE } from "../text/references.ts";
import { Html, html } from "./html.ts";

const element = (tagName: string, properties: Element["properties"], text: string): ElementContent => ({
  type: "element",
  tagName,
  properties,
  children: [{ type: "text", value: text }],
});

/** A body or a comment, with what GitHub adds to Markdown there: references, mentions, alerts and line breaks. */
export function prose(repo: Repo, text: string): Html {
  const tree = renderMarkdown(text);
  decorate(tree);
  const reference = (whole: string, otherRepo: string | undefined, _: unknown, number: string) => {
    const issue = (otherRepo ?? fullName(repo)) === fullName(repo) && repo.issues.get(Number(number));
    return issue
      ? element("a", { href: `/${fullName(repo)}/issues/${number}`, title: issue.title }, whole)
      : false;
  };
  const mention = (whole: string) => element("strong", { className: ["mention"] }, whole);
  findAndReplace(
    tree,
    [
      [REFERENCE, reference],
      [MENTION, mention],
    ],
    { ignore: LITERAL_ELEMENTS },
  );
  return html`<div class="markdown-body">${new Html(toHtml(tree))}</div>`;
}

const BLOCKS = /^(p|ul|ol|pre|blockquote|table|details|div|h\d|br|hr)$/;

function decorate(node: Nodes): void {
  if (node.type === "element") {
    if (node.tagName === "blockquote") makeAlert(node);
    if (node.tagName === "li" && firstElement(node)?.tagName === "input")
      node.properties.className = ["task-list-item"];
    if (/^(p|li|em|strong)$/.test(node.tagName)) breakLines(node);
  }
  if ("children" in node) node.children.forEach(decorate);
}

const firstElement = ({ children }: Element) => children.find((child) => child.type === "element");

/** A quotation that opens with a line such as `[!WARNING]`. */
function makeAlert(quote: Element): void {
  const opening = firstElement(quote)?.children[0];
  if (opening?.type !== "text") return;
  const [line, kind] = /^\[!(note|tip|important|warning|caution)\](?:\r?\n|$)/i.exec(opening.value) ?? [];
  if (!line || !kind) return;
  opening.value = opening.value.slice(line.length);
  quote.tagName = "div";
  quote.properties.className = ["markdown-alert", `markdown-alert-${kind.toLowerCase()}`];
  quote.children.unshift(element("p", { className: ["markdown-alert-title"] }, kind.toLowerCase()));
}

/** A line end inside a paragraph or a list item is a break, unless it only stands next to a block. */
function breakLines(node: Element): void {
  const isBlock = (other?: ElementContent) => other?.type === "element" && BLOCKS.test(other.tagName);
  node.children = node.children.flatMap((child, index, all) => {
    if (child.type !== "text") return child;
    const start = isBlock(all[index - 1]) ? child.value.trimStart() : child.value;
    const lines = (isBlock(all[index + 1]) ? start.trimEnd() : start).split(/\r?\n/);
    return lines.flatMap((value) => [element("br", {}, ""), { type: "text" as const, value }]).slice(1);
  });
}
