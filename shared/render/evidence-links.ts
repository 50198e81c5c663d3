import { GONE } from "../plan/evidence/record.ts";
import type { Step } from "../plan/model.ts";
import { amountText, notesOf, ranText } from "./evidence.ts";
import { escapeInline, inlineCode } from "./markdown.ts";
import { fileLink, type Site } from "./page.ts";
import { count, shorten } from "./text.ts";

/** It shows more than the step's own work, and in an issue it grows as the default branch moves. */
const compareUrl = ({ filesUrl }: Pick<Site, "filesUrl">, since: string): string =>
  filesUrl.replace(/\/blob\/([^/]+)$/, `/compare/${since}...$1`);

/** The gist of a record, to follow a step's state in a table of up to 100. */
export function evidenceCell({ evidence }: Step): string {
  if (!evidence) return "";
  const { changed, more, ran, notes } = evidence;
  const sum = (side: 0 | 1): number => changed.reduce((total, { lines }) => total + (lines?.[side] ?? 0), 0);
  const amount = `${count(changed.length + more, "file")}${more === 0 && sum(0) + sum(1) > 0 ? `, +${sum(0)} −${sum(1)}` : ""}`;
  const parts = [
    changed.length > 0 && amount,
    ran && `ran ${inlineCode(ranText(evidence, 40))}`,
    notes.length > 0 && escapeInline(shorten(notes.join(" "), 100)),
  ];
  return parts.map((part) => (part ? ` · ${part}` : "")).join("");
}

/** A done step's record as items of Markdown, with links to the files and to all that has changed since. */
export function evidenceItems(site: Pick<Site, "filesUrl">, { evidence }: Step): string[] {
  if (!evidence) return [];
  const { changed, more, since, ran } = evidence;
  const files = changed
    .slice(0, 5)
    .filter(({ path }) => path.length <= 300)
    .map((file) => (file.id === GONE ? inlineCode(file.path) : fileLink(site, file.path)) + amountText(file));
  const rest = `${more > 0 ? ` and ${more} more` : ""}${since && `, since ${inlineCode(since)} ([all changes from then to now](${compareUrl(site, since)}))`}`;
  return [
    ...(files.length > 0 ? [`Changed ${files.join(", ")}${rest}.`] : []),
    ...(ran ? [`Ran ${inlineCode(ranText(evidence))}.`] : []),
    ...notesOf(evidence).map((note) => escapeInline(note)),
  ];
}
