import type { Entry } from "../reading.ts";
import { type Dialect, numberedPhase } from "./checklist.ts";
import type { Item, Outline } from "./outline.ts";

/** `2. `, `2.1 `, `**2.1** `, `3b) `. A bare `2 ` is more likely a quantity. */
const NUMBER =
  /^(\*\*)?(\d{1,4}(?:\.\d{1,4})+[a-z]?|\d{1,4}[a-z]?(?=\\?[.):．、]))(?:\\?[.):．、])?(?:(\*\*)[.:]?)?(?:\s+(?:[-–—]\s+)?|(?<=[．、]))/;

/** The text after a label. Bold type that the label opened and did not close goes on. */
export const afterLabel = (text: string, label: string, opening = "", closed: unknown = false): string =>
  (closed ? "" : opening) + text.slice(label.length);

function splitNumber({ text }: Item): Pick<Entry, "id" | "name"> | undefined {
  const [label, opening, id, closing] = NUMBER.exec(text) ?? [];
  return label && id ? { id, name: afterLabel(text, label, opening, closing) } : undefined;
}

const outermost = ({ items }: Outline): Item[] => items.filter(({ outer }) => !outer);

/** One line that starts "2.5 kg" numbers nothing. */
export function hasNumbers(outline: Outline): boolean {
  const items = outermost(outline);
  return items.filter(splitNumber).length * 2 > items.length;
}

/** The numbers in the items' text, or else those of a numbered list that never starts again. */
export function numbering(outline: Outline, always = false): (item: Item) => Partial<Entry> {
  if (always || hasNumbers(outline)) return (item) => splitNumber(item) ?? {};
  const numbers = outermost(outline).map(({ listNumber }) => listNumber);
  const isNumberedList = !numbers.includes("") && new Set(numbers).size === numbers.length;
  return ({ outer, listNumber }) => (isNumberedList && !outer ? { id: listNumber } : {});
}

export const plainChecklist = (outline: Outline): Dialect => ({
  format: "checklist",
  started: "~",
  refine: numbering(outline),
});

export const openSpec = (outline: Outline): Dialect => ({
  format: "openspec",
  started: undefined,
  refine: numbering(outline, true),
});

/** `Task: `, `**Task 1.2:** `, `Sub-task: ` */
const TASK_LABEL = /^(\*\*)?(?:sub-?)?task(?: ?(\d+(?:\.\d+)*))?(\*\*)? ?[:：](\*\*)?\s*/i;
/** Conductor adds a commit to the line that it ticks, bare or in brackets. A word such as "defaced" is none. */
const COMMIT =
  /\s(?:[-–—] )?[[(`]{0,2}(?:(?:commit|sha|checkpoint):? ?`?)?((?=[a-f]*\d)[\da-f]{7,40})[\])`]{0,2}\.?(?= \([^()]*\)$|$)/i;

export const hasTaskLabels = (outline: Outline): boolean =>
  outermost(outline).filter(({ text }) => /^(\*\*)?Task(\*\*)?:/.test(text)).length * 2 >
  outermost(outline).length;

export const conductor = (): Dialect => ({
  format: "conductor",
  started: "~",
  order: "steps",
  refine(item) {
    const [label = "", opening, id = "", ...closing] = TASK_LABEL.exec(item.text) ?? [];
    const text = afterLabel(item.text, label, opening, closing.some(Boolean));
    const commit = item.mark ? COMMIT.exec(text) : null;
    return {
      id,
      name: commit ? text.slice(0, commit.index) : text,
      summary: commit ? `Commit ${commit[1]}${text.slice(commit.index + commit[0].length)}` : "",
      ...numberedPhase(item),
    };
  },
});
