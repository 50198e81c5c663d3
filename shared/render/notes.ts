import * as z from "zod/mini";
import { escapeUnit } from "../plan/spelling.ts";
import { parseJson } from "./parse-json.ts";
import type { Defused } from "./prose/defuse.ts";
import { applyEdits, reversals, swapSchema, swapsFor } from "./prose/edits.ts";

/** What the opening delimiter holds. `undo` has the swaps of each round of defusing, the last round first. */
const record = z.object({
  cut: z.optional(z.boolean()),
  undo: z.optional(z.array(z.array(swapSchema)).check(z.maxLength(32))),
});

const OPENING = /^<!-- stepsync:notes(?: (\{.*\}))? -->$/m;
const CLOSING = "<!-- /stepsync notes -->";

/** Far more than any notes that fit in an issue. Only a record that was tampered with gives more. */
const MAX_RESTORED = 200_000;

/** A step's notes between hidden delimiters, from which `readNotes` gets back what was written. */
export function delimitNotes({ markdown, rounds }: Defused, cut: boolean): string {
  const undo = rounds.map(({ text, edits }) => swapsFor(text, edits)).reverse();
  const fields = { cut: cut || undefined, undo: undo.length > 0 ? undo : undefined };
  const json = JSON.stringify(fields).replace(/[<>@\u200B\u2028\u2029]|#(?=\d)|-(?=-)/g, escapeUnit);
  return `<!-- stepsync:notes${json === "{}" ? "" : ` ${json}`} -->\n\n${markdown}\n\n${CLOSING}`;
}

const DELIMITED = /^<!-- stepsync:notes(?: \{.*\})? -->$[\s\S]*?<!-- \/stepsync notes -->/m;

/** The notes as a body has them, with their delimiters. */
export const delimitedNotes = (body: string): string => DELIMITED.exec(body)?.[0] ?? "";

/** A body with other text in place of the notes and their delimiters. */
export const withNotes = (body: string, text: string): string => body.replace(DELIMITED, () => text);

export const withoutDelimiters = (body: string): string => body.replace(OPENING, "").replace(CLOSING, "");

export interface Notes {
  /** The person's text, with their edits on the issue and without our defusing. */
  text: string;
  /** Only the start of the notes was shown, so `text` must not replace them. */
  cut: boolean;
}

/** The notes in a step's body, or in any part of it that has both delimiters. Undefined if one is gone or damaged. */
export function readNotes(body: string): Notes | undefined {
  // An edit in a browser turns every line end into CRLF.
  const source = body.replaceAll("\r\n", "\n");
  const opening = OPENING.exec(source);
  const fields = opening && parseJson(record, opening[1] ?? "{}");
  if (!opening || !fields) return undefined;
  const from = opening.index + opening[0].length;
  const end = source.indexOf(CLOSING, from);
  if (end < 0) return undefined;

  let text = source
    .slice(from, end)
    .replace(/^\n\n?/, "")
    .replace(/\n\n?$/, "");
  for (const swaps of fields.undo ?? []) {
    const edits = reversals(text, swaps);
    if (edits.reduce((length, { shown }) => length + shown.length, 0) > MAX_RESTORED) return undefined;
    text = applyEdits(text, edits);
  }
  return { text, cut: fields.cut ?? false };
}
