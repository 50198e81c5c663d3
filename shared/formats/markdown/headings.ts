import type { Status } from "../../plan/model.ts";
import { leavesRepository } from "../../plan/outputs.ts";
import { type Problem, warning } from "../../plan/problem.ts";
import { foreignStatus } from "../fields.ts";
import { type Entry, type Input, isFromPlanMode, type Reading, type StatusChange } from "../reading.ts";
import { BOXES_ANYWAY } from "../unsupported.ts";
import { cannotHold, numberedPhase, unknownMarks } from "./checklist.ts";
import { ownMark, statusOfMark, statusOfTitle, withMark, withoutMarks } from "./marks.ts";
import {
  type Heading,
  headingText,
  type Item,
  type Outline,
  openingOf,
  type RowEdit,
  titleOf,
  withRows,
} from "./outline.ts";
import { boxesOf, type Progress, progressOf, refuseDoubles, refuseLostTicks } from "./progress.ts";
import { CHAPTER, FILE_LINE, isCriterion, type TaskSection } from "./task-sections.ts";

const GOAL = /^(context|goals?|overview|summary)$/i;
const STATUS_LINE =
  /^[*_]*status[*_]*[:：][*_\s]*[^\p{L}\n]{0,4}(\p{L}+(?:[ _-](?:progress|started|review))?)/imu;

/** A plan of numbered headings. A task's boxes are its own checklist, and tell how far it has come. */
export function readHeadings(input: Input, outline: Outline, sections: TaskSection[]): Reading {
  refuseDoubles(input.path, sections);
  const progress = progressOf(outline, sections);
  const phases = phasesOf(outline, sections);
  const passed = passedGroups(outline, sections);
  const entries = sections.map((section, index): Entry => {
    const { heading, end, id, name } = section;
    return {
      id,
      name: withoutMarks(name),
      status: withProgress(section, statusOf(section, passed), progress),
      line: heading.row + 1,
      phase: phases[index] ?? "",
      outputs: outputsOf(section),
      notes: outline.rows
        .slice(heading.row + 1, end)
        .join("\n")
        .trim()
        .replace(/(^|\n)\n?-{3,}$/, "")
        .trim(),
    };
  });
  if (progress.size === 0 && entries.every(({ status }) => status === "pending"))
    refuseLostTicks(input.path, outline);
  const keepsAll = isFromPlanMode(input.path);
  return {
    format: "headings",
    ...openingOf(outline, sections[0]?.heading.row ?? 0),
    ...(keepsAll ? { context: outsideTasks(outline, sections) } : contextSection(outline)),
    order: "steps",
    entries,
    problems: [
      ...unknownMarks(
        input.path,
        sections.flatMap(({ boxes }) => boxes),
      ),
      ...doubts(input.path, outline, sections, boxesOf(sections, progress)),
      ...swallowedTasks(input.path, outline, sections),
    ],
    leftOut: () => (keepsAll ? [] : ["the text outside the tasks"]),
    write: (changes) => tick(input, outline, sections, progress, changes),
    otherwise: "Edit the file by hand.",
  };
}

/** Phases are worked one after another, so each must be an unbroken run of tasks, and no task may be without one. */
function phasesOf(outline: Outline, sections: TaskSection[]): string[] {
  const title = titleOf(outline);
  const hasTasks = sections.some(({ kind }) => kind !== "phase");
  const names = sections.map(({ heading, kind }) => {
    if (hasTasks && kind === "phase") return headingText(heading);
    const above = heading.above.filter((each) => each !== title);
    return numberedPhase({ headings: above }).phase ?? headingText(above.at(-1));
  });
  if (names.includes("")) return [];
  const ends = new Map(names.map((name, index) => [name, index]));
  let [phase, end] = ["", -1];
  return names.map((name, index) => {
    if (index > end) phase = name;
    end = Math.max(end, ends.get(name) ?? index);
    return phase;
  });
}

/** The numbered groups of tasks that have boxes of their own, such as a phase's success criteria, all ticked. */
function passedGroups({ items }: Outline, sections: TaskSection[]): Set<Heading> {
  const inside = new Set(sections.flatMap(({ boxes }) => boxes));
  const own = items.filter((item) => !inside.has(item));
  const open = new Set(own.flatMap(({ mark, headings }) => (statusOfMark(mark) === "done" ? [] : headings)));
  const groups = new Set(sections.map(({ group }) => group));
  return new Set(
    own.flatMap(({ headings }) => headings).filter((each) => groups.has(each) && !open.has(each)),
  );
}

/** Plan mode's file is the whole of what was approved, with the decisions and how to verify the work. */
function outsideTasks(outline: Outline, sections: TaskSection[]): string {
  const { headings, rows } = outline;
  const kept: (string | undefined)[] = [...rows];
  for (const { heading, end } of sections) kept.fill(undefined, heading.row, end);
  const title = titleOf(outline);
  const first = headings.find((each) => each !== title);
  headings.forEach((heading, index) => {
    const isBare = !kept.slice(heading.row + 1, headings[index + 1]?.row).some(Boolean);
    if (heading === title || isBare || (heading === first && GOAL.test(heading.text)))
      kept[heading.row] = undefined;
  });
  return kept
    .filter((row) => row !== undefined)
    .join("\n")
    .replace(/\n{3,}/g, "\n\n")
    .trim();
}

/** Many plans state the goal under a heading of its own. It follows the opening. */
function contextSection(outline: Outline): { context: string } | undefined {
  const { headings, rows } = outline;
  const index = headings.findIndex((each) => each !== titleOf(outline) && GOAL.test(each.text));
  const heading = headings[index];
  // Further down, it belongs to a task.
  if (!heading || headings.slice(0, index).some((each) => each !== titleOf(outline))) return undefined;
  const text = rows.slice(heading.row + 1, headings[index + 1]?.row).join("\n");
  return { context: `${openingOf(outline, heading.row).context}\n\n${text.trim()}`.trim() };
}

/** Headings are free prose, so say where this reading may not be the one that was meant. */
function doubts(file: string, { items }: Outline, sections: TaskSection[], inside: Set<Item>): Problem[] {
  const problems = sections
    .filter(({ kind, name }) => !kind && CHAPTER.test(name))
    .map(({ heading, name }) =>
      warning(
        { file, line: heading.row + 1 },
        `"${name}" is read as a task.`,
        "If it is none, take its number away.",
      ),
    );
  const [stray, ...more] = items.filter(
    (item) => !inside.has(item.outer ?? item) && !isCriterion(item) && statusOfMark(item.mark) !== "done",
  );
  if (!stray) return problems;
  const subject = more.length > 0 ? `This box and ${more.length} more stand` : "This box stands";
  const cause = `${subject} outside the numbered tasks, and only those are steps.`;
  return [...problems, warning({ file, line: stray.row + 1 }, cause, BOXES_ANYWAY)];
}

/** A fence that is never closed hides the tasks below it. */
function swallowedTasks(file: string, { rows }: Outline, sections: TaskSection[]): Problem[] {
  const ids = new Set(sections.map(({ id }) => id.split(".").at(-1)));
  const headingRows = new Set(
    sections.flatMap(({ heading }) => [heading, ...heading.above].map(({ row }) => row)),
  );
  return rows.flatMap((row, index) => {
    const id = /^#{1,4} Task (\d+)[:：]/i.exec(row)?.[1];
    if (!id || headingRows.has(index) || ids.has(id) || !ids.has(String(Number(id) - 1))) return [];
    const cause = `Task ${id} stands inside code, so it is not read.`;
    return warning({ file, line: index + 1 }, cause, "If it is a task, close the fence above it.");
  });
}

/** The word on a `Status:` line. */
export const statedStatus = (prose: string): string | undefined => STATUS_LINE.exec(prose)?.[1];

/** The heading has the last word, then a `Status:` line, then the boxes, then the group that it stands in. */
function statusOf({ heading, prose, boxes }: TaskSection, passed = new Set<Heading>()): Status {
  const word = statedStatus(prose);
  const stated = statusOfTitle(heading.text) ?? (word && foreignStatus(word));
  if (stated && stated !== "pending") return stated;
  if (boxes.length > 0) return together(boxes.map(({ mark }) => statusOfMark(mark) ?? "pending"));
  return heading.above.some((each) => statusOfTitle(each.text) === "done" || passed.has(each))
    ? "done"
    : "pending";
}

function together(parts: Status[]): Status {
  if (parts.every((status) => status === "pending")) return "pending";
  return parts.every((status) => status === "done") ? "done" : "in_progress";
}

/** A plan is often ticked in only one of its places, so the one that has come further counts. */
function withProgress({ heading }: TaskSection, own: Status, progress: Map<Heading, Progress>): Status {
  const said = (about: Heading): Status[] => {
    const { repeats = [], rows = [] } = progress.get(about) ?? {};
    return [...repeats.map((repeat) => statusOf(repeat)), together(rows.map(({ status }) => status))];
  };
  if ([...heading.above, heading].flatMap(said).includes("done")) return "done";
  return [own, ...said(heading)].find((status) => status !== "pending") ?? "pending";
}

function outputsOf({ prose }: TaskSection): string[] {
  const paths = [...prose.matchAll(new RegExp(FILE_LINE, "gim"))].flatMap(([, rest = ""]) => {
    // What follows the paths is a remark, and may quote code.
    const list = /^(?:`[^`]+`(?:,? (?:and )?|,|$)?)+/.exec(rest)?.[0];
    return list ? list.split("`").filter((_, index) => index % 2) : (/^\S+(?=$| [-–—(])/.exec(rest) ?? []);
  });
  const isPath = (path: string): boolean => /\/|\.\w|^\w+file$/.test(path) && !/[\s<>$]/.test(path);
  const files = paths.map((path) => path.replace(/(:~?L?\d|#L\d).*/, ""));
  return [
    ...new Set(files.filter((path) => isPath(path) && !path.includes("...") && !leavesRepository(path))),
  ];
}

/** The row of a task's `Status:` line, if its word is one that we know. */
function statusRow({ prose }: Outline, { heading, end }: TaskSection): number | undefined {
  for (const { row, text } of prose) {
    const found = row > heading.row && row < end && STATUS_LINE.exec(text);
    if (found) return foreignStatus(found[1]) && row + text.slice(0, found.index).split("\n").length - 1;
  }
  return undefined;
}

/** Ticks all of a task's boxes and rewords its `Status:` lines or, if it has neither, ticks its heading. */
function tick(
  input: Input,
  outline: Outline,
  sections: TaskSection[],
  progress: Map<Heading, Progress>,
  changes: StatusChange[],
): string {
  const done = ownMark(outline.items, "done", "x");
  const words = sections.flatMap(({ prose }) => statedStatus(prose) ?? []);
  return withRows(
    input.text,
    changes.flatMap(({ index, status }) => {
      if (status !== "done" && status !== "pending") throw cannotHold(input.path, status);
      const task = sections[index] as TaskSection;
      const { repeats = [], rows = [] } = progress.get(task.heading) ?? {};
      const places = [task, ...repeats];
      const word =
        words.find((each) => foreignStatus(each) === status) ?? (status === "done" ? "Done" : "Pending");
      const mark = (row: string): string => withMark(row, status === "done" ? done : " ");
      const boxes = [...places.flatMap(({ boxes }) => boxes), ...rows.flatMap(({ box }) => box ?? [])];
      const edits = boxes.map(({ row }): RowEdit => [row, mark]);
      for (const place of places) {
        const restate = (row: string): string => {
          const reworded = row.replace(statedStatus(place.prose) ?? "", word);
          return status === "done" ? reworded : reworded.replace(/ ?[✅✓]/u, "");
        };
        const stated = statusRow(outline, place);
        if (stated) edits.push([stated, restate]);
      }
      const retitle = (row: string): string => {
        if (status === "pending") return row.replace(/ ?✅/, "").replace(/\[x\]/i, "[ ]");
        if (row.includes("[ ]")) return withMark(row, done);
        return edits.length > 0 ? row : `${row.trimEnd()} ✅${row.slice(row.trimEnd().length)}`;
      };
      return [...places.map(({ heading }): RowEdit => [heading.row, retitle]), ...edits];
    }),
  );
}
