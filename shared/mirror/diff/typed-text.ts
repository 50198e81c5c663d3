import { fingerprint } from "../../plan/names.ts";
import type { Body, Marker } from "../../render/marker.ts";
import { delimitedNotes, type Notes, readNotes, withNotes, withoutDelimiters } from "../../render/notes.ts";
import { MOVED_NOTE } from "../../render/notices.ts";

// Our part of a body is rewritten whenever the plan changes, but people can type in it. So the marker
// holds fingerprints of what we wrote, and anything else that is found there moves below our part.
// Edits to a step's notes go to the plan instead.

const MAX_PARAGRAPHS = 200;

/** An edit in a browser turns every line end into CRLF. */
export const sameText = (a: string, b: string): boolean =>
  a === b || a.replaceAll("\r", "") === b.replaceAll("\r", "");

const linesOf = (text: string): string[] => text.split("\n").map((line) => line.trim());

/** A browser or an editor may change the white space around lines. */
const printOf = (text: string): string => fingerprint(linesOf(text).join("\n").trim());

/** Each with the blank lines that follow it. */
const paragraphsOf = (text: string): string[] => withoutDelimiters(text).split(/(?<=\n[ \t]*\n)/);

/** White space inside notes has meaning. A plan keeps none around them. */
export const notesPrint = (text: string): string => fingerprint(text.replaceAll("\r\n", "\n").trim());

export function notesOf(content: string): (Notes & { print: string }) | undefined {
  const notes = readNotes(content);
  return notes && { ...notes, print: notesPrint(notes.text) };
}

export const fingerprintsOf = (content: string): Pick<Marker, "sum" | "paragraphs" | "text"> => ({
  text: notesOf(content)?.print,
  sum: printOf(content),
  paragraphs: [...new Set(paragraphsOf(content).map(printOf))].slice(0, MAX_PARAGRAPHS).join(""),
});

/**
 * The body with people's text moved out of our part. `wanted` is what we are about to write there.
 * `notesAreSafe` says that edited notes are in the plan, or quoted in a reply.
 */
export function withTypedTextKept(parts: Body, wanted = "", notesAreSafe = false): Body {
  const { marker, content } = parts;
  // Version 0.1.0 recorded no fingerprints.
  if (marker && (marker.sum ?? printOf(content)) === printOf(content)) return parts;

  const known = new Set([
    ...(marker?.paragraphs?.match(/.{8}/g) ?? []),
    ...paragraphsOf(wanted).map(printOf),
  ]);
  const ourLines = new Set(linesOf(wanted));
  const isOurs = (paragraph: string): boolean => known.has(printOf(paragraph));
  const isShown = notesOf(content)?.print === notesOf(wanted)?.print;
  const paragraphs = paragraphsOf(notesAreSafe || isShown ? withNotes(content, "") : content);
  const typed = paragraphs
    .filter((paragraph) => !isOurs(paragraph))
    .map((paragraph) => typedPart(paragraph, ourLines))
    .join("")
    .replace(/^\n+/, "")
    .trimEnd();
  return {
    ...parts,
    content: paragraphs.filter(isOurs).join("").trim(),
    after: withMoved(parts.after, typed),
  };
}

const withMoved = (after: string, typed: string): string =>
  typed ? `${after.trimEnd()}\n\n${MOVED_NOTE}\n\n${typed}` : after;

/** `now`, with the edit that turned `base` into `edited`. Where both have changed, the edit's new paragraphs go below. */
export function withEditRestored(now: Body, base: Body, edited: Body): Body {
  const clashing: string[] = [];
  const merge = (partOf: (body: Body) => string): string => {
    const [ours, was, theirs] = [partOf(now), partOf(base), partOf(edited)];
    if (printOf(theirs) === printOf(was)) return ours;
    if (printOf(ours) === printOf(was)) return theirs;
    const known = new Set([ours, was, MOVED_NOTE].flatMap(paragraphsOf).map(printOf));
    clashing.push(...paragraphsOf(theirs).filter((paragraph) => !known.has(printOf(paragraph))));
    return ours;
  };
  const notesIn = ({ content }: Body): string => readNotes(content)?.text ?? "";
  const before = merge((body) => body.before);
  const after = merge(
    (body) => (body === now ? body : withTypedTextKept(body, "", !!readNotes(body.content))).after,
  );
  const takesNotes = merge(notesIn) !== notesIn(now) && readNotes(edited.content);
  const content = takesNotes ? withNotes(now.content, delimitedNotes(edited.content)) : now.content;
  const typed = clashing
    .map((paragraph) => paragraph.trimEnd())
    .join("\n\n")
    .trimEnd();
  return { ...now, before, content, after: withMoved(after, typed) };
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
