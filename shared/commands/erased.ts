import type { Step } from "../plan/model.ts";
import { FIELDS } from "../plan/step-fields.ts";
import { CHECKPOINT_PARTS, labelled } from "../render/steps.ts";
import { type Line, shorten } from "../render/text.ts";

const MAX_QUOTED = 2000;

/** Each text in a value, however deep. */
function textsOf(value: unknown): string[] {
  if (typeof value === "string") return value ? [value] : [];
  return typeof value === "object" && value ? Object.values(value).flatMap(textsOf) : [];
}

/** Quotes whatever a command took out of a step along the way, so that it can be put back. */
export function erasedLines(before: Step, after: Step): Line[] {
  const quote = (what: string, texts: string[]): Line[] =>
    labelled(`Its ${what} was`, shorten(texts.join(", "), MAX_QUOTED));
  const fields = FIELDS.filter(({ name }) => name !== "status" && name !== "checkpoint").flatMap(
    ({ name }) => {
      const kept = textsOf(after[name]);
      const gone = textsOf(before[name]).filter(
        (text) => !kept.some((each) => `${each}\n`.startsWith(`${text}\n`)),
      );
      return quote(name === "waived" ? "waiver" : name, gone);
    },
  );
  // Completing a step moves its checkpoint's notes into the summary.
  const parts = CHECKPOINT_PARTS.filter(([part]) => part !== "notes" && !after.checkpoint?.[part]);
  return [
    ...fields,
    ...parts.flatMap(([part]) => quote(`checkpoint's "${part}"`, textsOf(before.checkpoint?.[part]))),
  ];
}
