import type { Status } from "../../plan/model.ts";
import { Uneditable } from "../../plan/plan-file.ts";
import { warning } from "../../plan/problem.ts";
import type { Entry, Input, Reading, StatusChange } from "../reading.ts";
import { BOX, type Heading, type Item, type Outline } from "./outline.ts";

function statusOfMark(mark: string): Status {
  if (/x/i.test(mark)) return "done";
  return mark === "~" ? "in_progress" : "pending";
}

/** People tick headings off too, and that must not rename a group. */
const headingText = (heading: Heading | undefined): string => heading?.text.replaceAll("✅", "").trim() ?? "";

/** The file's only top heading names the plan, and groups nothing. */
function titleOf({ headings }: Outline): Heading | undefined {
  const [first, second] = headings.filter(({ level }) => level === 1);
  return second ? undefined : first;
}

/** The `Phase N` heading above an item, which may have subheadings of its own. */
export const numberedPhase = ({ headings }: Item): string =>
  headingText(headings.findLast(({ level, text }) => level > 1 && /^[^\p{L}]*phase\s+\S/iu.test(text)));

/** Any Markdown checklist. `refine` adds what a dialect says about an item. */
export function readChecklist(
  input: Input,
  outline: Outline,
  refine: (entry: Entry, item: Item) => Entry = (entry) => entry,
): Reading {
  const { items, headings, paragraphs, oddBoxes } = outline;
  const title = titleOf(outline);
  const bodyRow = Math.min(
    headings.find((each) => each !== title)?.row ?? Infinity,
    items[0]?.row ?? Infinity,
  );
  const opening = paragraphs.filter(({ row }) => row < bodyRow);
  return {
    format: "checklist",
    title: headingText(title),
    context: opening.map(({ text }) => text).join("\n\n"),
    entries: items.map((item) => {
      const { text: name, notes, mark, row } = item;
      const phase = headingText(item.headings.findLast((heading) => heading !== title));
      return refine({ id: "", name, status: statusOfMark(mark), line: row + 1, notes, phase }, item);
    }),
    problems: oddBoxes.map(({ box, row }) =>
      warning(
        { file: input.path, line: row + 1 },
        `${box} is not a box, so this item is no step.`,
        "Write [ ], [~] or [x].",
      ),
    ),
    leftOut: () => (opening.length < paragraphs.length ? ["the text between the lists"] : []),
    write: (changes) => tick(input, items, changes),
    otherwise: "Edit the file by hand.",
  };
}

function tick({ path, text }: Input, items: Item[], changes: StatusChange[]): string {
  const marks: Partial<Record<Status, string>> = {
    pending: " ",
    in_progress: "~",
    done: items.find(({ mark }) => statusOfMark(mark) === "done")?.mark ?? "x",
  };
  const rows = text.split(/(?<=\n|\r(?!\n))/);
  for (const { index, status } of changes) {
    const { row } = items[index] as Item;
    if (!marks[status]) {
      throw new Uneditable(
        `A box in ${path} cannot hold the status ${status}. ` +
          "Edit the item by hand, or make this a plan of its own with `stepsync import`.",
      );
    }
    rows[row] = (rows[row] ?? "").replace(BOX, `[${marks[status]}]`);
  }
  return rows.join("");
}
