import type { Status } from "../../plan/model.ts";
import { Uneditable } from "../../plan/plan-file.ts";
import { type Problem, warning } from "../../plan/problem.ts";
import type { Entry, Format, Input, Reading, StatusChange } from "../reading.ts";
import { ownMark, statusOfMark, withMark } from "./marks.ts";
import { headingText, type Item, type Outline, openingOf, titleOf, withRows } from "./outline.ts";

/** How one tool's list of boxes differs from any other. */
export interface Dialect {
  format: Format;
  /** What the tool says about an item, beyond its box and its text. */
  refine?(item: Item): Partial<Entry>;
  /** Its mark for work in progress. A tool that has none would lose sight of a task with one. */
  started: string | undefined;
  order?: Reading["order"];
}

/** The `Phase N` heading above an item, which may have subheadings of its own. */
export function numberedPhase({ headings }: Pick<Item, "headings">): Pick<Entry, "phase"> {
  const phase = headings.findLast(({ level, text }) => level > 1 && /^[^\p{L}]*phase\s+\S/iu.test(text));
  return phase ? { phase: headingText(phase) } : {};
}

export const unknownMarks = (file: string, items: Item[]): Problem[] =>
  items
    .filter(({ mark }) => !statusOfMark(mark))
    .map(({ mark, row }) =>
      warning(
        { file, line: row + 1 },
        `The mark [${mark}] is not known, and is read as unfinished.`,
        "Write [ ], [~] or [x].",
      ),
    );

export function readChecklist(input: Input, outline: Outline, dialect: Dialect): Reading {
  const { items, paragraphs } = outline;
  const phaseOf = phaseNamer(outline, dialect);
  const entries = new Map<Item | undefined, Entry>();
  for (const item of items) {
    const { text: name, notes, mark, optional, row } = item;
    entries.set(item, {
      id: "",
      name,
      status: statusOfMark(mark) ?? "pending",
      line: row + 1,
      notes,
      optional,
      phase: phaseOf(item),
      under: entries.get(item.outer),
      ...dialect.refine?.(item),
    });
  }
  const { title, context } = openingOf(outline, items[0]?.row ?? 0);
  return {
    format: dialect.format,
    title,
    context,
    order: dialect.order,
    entries: nestByNumber([...entries.values()]),
    problems: [
      ...unknownMarks(input.path, items),
      ...outline.buriedBoxes.map((row) =>
        warning(
          { file: input.path, line: row + 1 },
          "This box is part of HTML or of indented code, so it is no step.",
          "Put a blank line above it, or indent it less.",
        ),
      ),
    ],
    leftOut: () =>
      paragraphs.map(({ text }) => text).join("\n\n") !== context ? ["the text between the lists"] : [],
    write: (changes) => tick(input, items, dialect, changes),
    otherwise: "Edit the file by hand.",
  };
}

/** The nearest heading groups. In an ordered file, two headings with the same text must stay two phases. */
function phaseNamer(outline: Outline, { order }: Dialect): (item: Item) => string {
  const title = titleOf(outline);
  const uses = new Map<string, number>();
  for (const text of outline.headings.map(headingText)) uses.set(text, (uses.get(text) ?? 0) + 1);
  return ({ headings }) => {
    const path = headings.filter((heading) => heading !== title).map(headingText);
    const nearest = path.at(-1) ?? "";
    return order && uses.get(nearest) !== 1 ? path.join(": ") : nearest;
  };
}

/** `2.1` is part of `2`, indented or not. */
function nestByNumber(entries: Entry[]): Entry[] {
  const latest = new Map<string, Entry>();
  for (const entry of entries) {
    const above = /^(.+)\.\d+[a-z]?$/.exec(entry.id)?.[1];
    if (above) entry.under ??= latest.get(above);
    latest.set(entry.id, entry);
  }
  return entries;
}

function tick({ path, text }: Input, items: Item[], { started }: Dialect, changes: StatusChange[]): string {
  const marks: Partial<Record<Status, string | undefined>> = {
    pending: " ",
    in_progress: started && ownMark(items, "in_progress", started),
    done: ownMark(items, "done", "x"),
  };
  return withRows(
    text,
    changes.map(({ index, status }) => {
      const mark = marks[status];
      if (!mark) throw cannotHold(path, status);
      return [(items[index] as Item).row, (row) => withMark(row, mark)];
    }),
  );
}

export const cannotHold = (path: string, status: Status): Uneditable =>
  new Uneditable(
    status === "in_progress"
      ? `${path} records only whether a task is done. Complete it when it is finished.`
      : `${path} cannot hold the status ${status}. ` +
          "Edit the item by hand, or make this a plan of its own with `stepsync import`.",
  );
