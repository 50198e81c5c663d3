import type { Status } from "../../plan/model.ts";
import { unreadable } from "../../plan/problem.ts";
import { foreignStatus } from "../fields.ts";
import { BOXES_ANYWAY } from "../unsupported.ts";
import { statusOfMark, statusOfTitle, withoutMarks } from "./marks.ts";
import type { Heading, Item, Outline } from "./outline.ts";
import {
  isCriterion,
  isInProgressSection,
  type Label,
  labelledHeadings,
  parseLabel,
  sectionsUnder,
  type TaskSection,
} from "./task-sections.ts";

// Many plans describe their tasks in one place and tick them off in another: a list, a table, or the headings again.

/** What a plan says elsewhere of one task, or of a group of tasks. */
export interface Progress {
  /** Its heading, repeated in a section on progress. */
  repeats: TaskSection[];
  /** The rows of lists and tables that name it. */
  rows: ProgressRow[];
}

interface ProgressRow {
  /** Its text, or a table's first cells. */
  texts: string[];
  status: Status;
  row: number;
  headings: Heading[];
  box?: Item;
}

const wordsOf = (name: string): string[] =>
  withoutMarks(name)
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? [];

function isAlike(name: string, other: string): boolean {
  const [words, others] = [wordsOf(name), new Set(wordsOf(other))];
  return words.filter((word) => others.has(word)).length * 2 > Math.min(words.length, others.size);
}

/** Numbers may start again in each group, so the first key has the group's too. */
const keysOf = ({ kind, id }: Label, above: Heading[]): string[] => [
  [...above.flatMap(({ text }) => parseLabel(text)?.id ?? []), kind, id].join(" "),
  `${kind} ${id}`,
];

/** A label that is set off from what follows, unlike that in "Phase 1 approved". */
const SET_OFF = /^\D*\d[\d.]*[a-z]?[*\s]*([):：(–—-]|\.\s|\P{L}*(completed?|done)?\P{L}*$)/iu;

const nameKey = (name: string): string => `"${wordsOf(name).join(" ")}"`;

/** By the heading of the task or group. */
export function progressOf(outline: Outline, sections: TaskSection[]): Map<Heading, Progress> {
  const find = taskFinder(sections);
  const progress = new Map<Heading, Progress>();
  const of = (heading: Heading): Progress =>
    progress.get(heading) ?? (progress.set(heading, { repeats: [], rows: [] }).get(heading) as Progress);

  const labels = labelledHeadings(outline).filter(({ isRepeat }) => isRepeat);
  const repeats = sectionsUnder(outline, labels);
  for (const repeat of repeats) {
    const task = find(repeat.heading.text, repeat.heading.above);
    if (task) of(task).repeats.push(repeat);
  }
  const inTasks = new Set(sections.map(({ heading }) => heading));
  for (const row of progressRows(outline).filter(
    ({ headings }) => !headings.some((each) => inTasks.has(each)),
  )) {
    const task = row.texts.map((text) => find(text, row.headings)).find(Boolean);
    if (task) of(task).rows.push(row);
  }
  return progress;
}

/** Returns a search for the one task or group that a text names. Outside a section on progress, a number is not enough. */
function taskFinder(sections: TaskSection[]): (text: string, above: Heading[]) => Heading | undefined {
  const byKey = new Map<string, Heading | undefined>();
  for (const heading of new Set(sections.flatMap(({ heading }) => [...heading.above, heading]))) {
    const label = parseLabel(heading.text);
    for (const key of new Set(label ? [...keysOf(label, heading.above), nameKey(label.name)] : []))
      byKey.set(key, byKey.has(key) ? undefined : heading);
  }
  return (text, above) => {
    const label = parseLabel(text);
    const numbered =
      label &&
      keysOf(label, above)
        .map((key) => byKey.get(key))
        .find(Boolean);
    const isSure = label?.kind && isInProgressSection(above) && SET_OFF.test(text);
    return numbered && (isSure || isAlike(label.name, parseLabel(numbered.text)?.name ?? ""))
      ? numbered
      : byKey.get(nameKey(label?.name ?? text));
  };
}

/** Every box that is no criterion, and in sections on progress the other rows of lists and tables too. */
function progressRows({ items, listed }: Outline): ProgressRow[] {
  const boxes = items
    .filter((box) => !isCriterion(box))
    .map(
      (box): ProgressRow => ({ ...box, box, texts: [box.text], status: statusOfMark(box.mark) ?? "pending" }),
    );
  const boxRows = new Set(items.map(({ row }) => row));
  const others = listed
    .filter(({ row, headings }) => !boxRows.has(row) && isInProgressSection(headings))
    .map(({ cells, ...place }): ProgressRow => {
      const said = cells.map((cell) => statusOfTitle(cell) ?? foreignStatus(cell.replace(/\P{L}/gu, "")));
      const status = said.find((each) => each === "done" || each === "in_progress") ?? "pending";
      return { ...place, texts: cells.slice(0, 2), status };
    });
  return [...boxes, ...others];
}

/** The boxes that belong to the tasks: their own, and those that `progress` keeps for them. */
export const boxesOf = (sections: TaskSection[], progress: Map<Heading, Progress>): Set<Item> =>
  new Set([
    ...sections.flatMap(({ boxes }) => boxes),
    ...[...progress.values()].flatMap(({ repeats, rows }) => [
      ...repeats.flatMap(({ boxes }) => boxes),
      ...rows.flatMap(({ box }) => box ?? []),
    ]),
  ]);

/** Whether most tasks are ticked off apart from their headings, and no box outside them is work of its own. */
export function isTickedApart(outline: Outline, sections: TaskSection[]): boolean {
  const progress = progressOf(outline, sections);
  const tracked = sections.filter(({ heading }) =>
    [...heading.above, heading].some((each) => progress.has(each)),
  );
  const known = boxesOf(sections, progress);
  return (
    tracked.length * 2 > Math.max(sections.length, 2) &&
    outline.items.every((item) => known.has(item.outer ?? item) || isCriterion(item))
  );
}

/** Each task would be read twice, and its ticks would count for only one of the two. */
export function refuseDoubles(file: string, sections: TaskSection[]): void {
  const first = new Map<string, TaskSection>();
  const pairs = sections.flatMap((section) => {
    const earlier = first.get(`${section.kind} ${section.id}`);
    if (!earlier) first.set(`${section.kind} ${section.id}`, section);
    return earlier ? { earlier, section } : [];
  });
  const [double, ...more] = pairs.filter(({ earlier, section }) => isAlike(earlier.name, section.name));
  if (!double || more.length === 0 || more.length * 2 < pairs.length - 1) return;
  throw unreadable(
    file,
    double.section.heading.row + 1,
    `The tasks are listed twice: this heading repeats line ${double.earlier.heading.row + 1}.`,
    'Remove one copy, or put it under a heading "Progress". If they are other tasks, number them on.',
  );
}

/** Work that is ticked off there would be offered again. Only for a plan whose tasks show no progress at all. */
export function refuseLostTicks(file: string, outline: Outline): void {
  const lost = progressRows(outline).find(
    ({ status, box, texts, headings }) =>
      status === "done" &&
      (box || texts.length > 1) &&
      /progress|tracking/i.test(headings.at(-1)?.text ?? "") &&
      isInProgressSection(headings),
  );
  if (!lost) return;
  const fix = 'Begin each row with its task\'s label, such as "Task 1:".';
  throw unreadable(
    file,
    lost.row + 1,
    "Progress is ticked off here, in rows that name none of the numbered tasks.",
    lost.box ? `${fix} ${BOXES_ANYWAY}` : fix,
  );
}
