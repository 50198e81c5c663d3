import { fingerprint } from "../../plan/names.ts";
import type { Body, Marker } from "../../render/marker.ts";
import { MOVED_NOTE } from "../../render/notices.ts";

// Our part of a body is rewritten whenever the plan changes, but people can type in it. So the marker
// holds fingerprints of what we wrote, and anything else that is found there moves below our part.

const MAX_PARAGRAPHS = 200;

/** An edit in a browser turns every line end into CRLF. */
export const sameText = (a: string, b: string): boolean =>
  a === b || a.replaceAll("\r", "") === b.replaceAll("\r", "");

const linesOf = (text: string): string[] => text.split("\n").map((line) => line.trim());

/** A browser or an editor may change the white space around lines. */
const printOf = (text: string): string => fingerprint(linesOf(text).join("\n").trim());

/** Each with the blank lines that follow it. */
const paragraphsOf = (text: string): string[] => text.split(/(?<=\n[ \t]*\n)/);

export const fingerprintsOf = (content: string): Pick<Marker, "sum" | "paragraphs"> => ({
  sum: printOf(content),
  paragraphs: [...new Set(paragraphsOf(content).map(printOf))].slice(0, MAX_PARAGRAPHS).join(""),
});

/** The body with people's text moved out of our part. `wanted` is what we are about to write there. */
export function withTypedTextKept(parts: Body, wanted = ""): Body {
  const { marker, content } = parts;
  // Version 0.1.0 recorded no fingerprints.
  if (marker && (marker.sum ?? printOf(content)) === printOf(content)) return parts;

  const known = new Set([
    ...(marker?.paragraphs?.match(/.{8}/g) ?? []),
    ...paragraphsOf(wanted).map(printOf),
  ]);
  const ourLines = new Set(linesOf(wanted));
  const isOurs = (paragraph: string): boolean => known.has(printOf(paragraph));
  const paragraphs = paragraphsOf(content);
  const typed = paragraphs
    .filter((paragraph) => !isOurs(paragraph))
    .map((paragraph) => typedPart(paragraph, ourLines))
    .join("")
    .replace(/^\n+/, "")
    .trimEnd();
  const after = typed ? `${parts.after.trimEnd()}\n\n${MOVED_NOTE}\n\n${typed}` : parts.after;
  return { ...parts, content: paragraphs.filter(isOurs).join("").trim(), after };
}

/** Of a paragraph of ours that was edited, such as a table, only the new lines. Any other, whole. */
function typedPart(paragraph: string, ourLines: Set<string>): string {
  const lines = paragraph.split("\n");
  const isOurs = (line: string): boolean => ourLines.has(line.trim());
  const wasOurs = lines.some((line) => isOurs(line) && /\p{L}/u.test(line) && !/^\s*(```|~~~)/.test(line));
  if (!wasOurs) return paragraph;
  const typed = lines.filter((line) => line.trim() && !isOurs(line));
  return typed.length > 0 ? `${typed.join("\n")}\n\n` : "";
}
