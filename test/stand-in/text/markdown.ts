import type { Nodes } from "hast";
import { fromHtml } from "hast-util-from-html";
import { sanitize } from "hast-util-sanitize";
import { micromark } from "micromark";
import { gfm, gfmHtml } from "micromark-extension-gfm";

/** Elements in which GitHub looks for neither mentions nor references. */
export const LITERAL_ELEMENTS = ["a", "code", "pre", "tt"];

/** GitHub Flavored Markdown as sanitised HTML. Escapes and entities are resolved, so they hide no mention. */
export function renderMarkdown(text: string): Nodes {
  const html = micromark(text, {
    allowDangerousHtml: true,
    extensions: [gfm()],
    htmlExtensions: [gfmHtml()],
  });
  return sanitize(fromHtml(html, { fragment: true }));
}
