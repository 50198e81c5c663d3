import { isUnverified, levelOf } from "../plan/evidence/level.ts";
import { type ChangedFile, type Evidence, GONE } from "../plan/evidence/record.ts";
import type { Step } from "../plan/model.ts";
import type { PlanView } from "../plan/state.ts";
import { code, line, type Span, series, shorten } from "./text.ts";

const LEVEL_WORDS = { verified: "verified", outputs: "outputs changed", none: "unchecked", forced: "forced" };

/** What stands behind a done step, in a few words. */
export const evidenceWords = (step: Step): string =>
  [LEVEL_WORDS[levelOf(step)], ...(isUnverified(step) ? ["not verified"] : [])].join(", ");

/** The done steps that a total should not hide, as in ", 2 unchecked, 1 forced". */
export function doubtfulTotals({ steps }: PlanView): string {
  const done = steps.filter(({ status }) => status === "done");
  const counts = {
    unchecked: done.filter((step) => levelOf(step) === "none").length,
    forced: done.filter((step) => levelOf(step) === "forced").length,
    "not verified": done.filter(isUnverified).length,
  };
  return Object.entries(counts)
    .map(([word, count]) => (count > 0 ? `, ${count} ${word}` : ""))
    .join("");
}

export const amountText = ({ id, lines }: ChangedFile): string =>
  id === GONE ? " (removed)" : lines ? ` (+${lines[0]} −${lines[1]})` : "";

/** The command that ran, on one line. */
export const ranText = ({ ran }: Evidence, most = 200): string => shorten(ran.replace(/\s+/g, " "), most);

export const notesOf = ({ notes }: Evidence): string[] =>
  notes.slice(0, 10).map((note) => shorten(note, 400));

/** What changed, what ran, and what a reviewer should know. Empty if the record has none of those. */
export function evidenceDetails({ evidence }: Step): Span[] {
  if (!evidence) return [];
  const { changed, more, ran } = evidence;
  const files = changed.map((file) => line`${code(shorten(file.path, 200))}${amountText(file)}`);
  const sentences = [
    files.length > 0 ? line`Changed ${series(files, 5)}${more > 0 ? ` and ${more} more` : ""}.` : [],
    ran ? line`Ran ${code(ranText(evidence))}.` : [],
    ...notesOf(evidence).map((note) => [note]),
  ];
  return sentences
    .filter((spans) => spans.length > 0)
    .flatMap((spans, index) => (index > 0 ? [" ", ...spans] : spans));
}

export function evidenceLine(step: Step): Span[] {
  const details = evidenceDetails(step);
  return line`Evidence: ${evidenceWords(step)}.${details.length > 0 ? " " : ""}${details}`;
}
