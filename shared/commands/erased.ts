import type { Step } from "../plan/model.ts";
import { FIELDS } from "../plan/step-fields.ts";
import { CHECKPOINT_PARTS, labelled } from "../render/steps.ts";
import { type Line, shorten } from "../render/text.ts";

const MAX_QUOTED = 2000;

/** A checkpoint is quoted by its parts, and a change of status, with its day and evidence, is the command's point. */
const QUOTED_FIELDS = FIELDS.filter(
  ({ name }) => !["status", "started", "finished", "evidence", "checkpoint"].includes(name),
);

/** Each line of text in a value, however deep. */
function rowsOf(value: unknown): string[] {
  if (typeof value === "string") return value.split("\n").filter(Boolean);
  return typeof value === "object" && value ? Object.values(value).flatMap(rowsOf) : [];
}

export function quoteErased(what: string, before: unknown, after: unknown): Line[] {
  const kept = new Set(rowsOf(after));
  const gone = rowsOf(before).filter((row) => !kept.has(row));
  return labelled(`Its ${what} ${what.endsWith("s") ? "were" : "was"}`, shorten(gone.join("\n"), MAX_QUOTED));
}

/** Quotes whatever a command took out of a step along the way, so that it can be put back. */
export const erasedLines = (before: Step, after: Step): Line[] => [
  ...QUOTED_FIELDS.flatMap(({ name }) =>
    quoteErased(name === "waived" ? "waiver" : name, before[name], after[name]),
  ),
  ...CHECKPOINT_PARTS.flatMap(([part]) =>
    quoteErased(`checkpoint's "${part}"`, before.checkpoint?.[part], [after.checkpoint, after.summary]),
  ),
];
