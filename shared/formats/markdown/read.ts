import { error, warning } from "../../plan/problem.ts";
import { foreignStatus } from "../fields.ts";
import { formatAt } from "../places.ts";
import { type Format, type Input, NotAPlan, notAPlan, type Reading } from "../reading.ts";
import { BOXES_ANYWAY, unsupported, unsupportedEpics } from "../unsupported.ts";
import { isAutonomous, readAutonomous } from "./autonomous.ts";
import { type Dialect, readChecklist } from "./checklist.ts";
import { hasTodos, readCursor } from "./cursor.ts";
import { conductor, hasNumbers, hasTaskLabels, openSpec, plainChecklist } from "./dialects.ts";
import { readHeadings, statedStatus } from "./headings.ts";
import { readKiro } from "./kiro.ts";
import { type Outline, openingOf, parseOutline } from "./outline.ts";
import { isTickedApart } from "./progress.ts";
import { isSpecKit, specKit } from "./spec-kit.ts";
import { headingsAreTasks, isCriterion, taskSections } from "./task-sections.ts";

const DIALECTS: Partial<Record<Format, (outline: Outline, path: string) => Dialect>> = {
  "spec-kit": specKit,
  openspec: openSpec,
  conductor,
};

export function readMarkdown(input: Input): Reading {
  const outline = parseOutline(input.text);
  const reading = read(input, outline, input.format ?? recognise(input, outline));
  if (reading.entries.length === 0) throw notAPlan(input);
  const opening = openingOf(outline, reading.entries[0]?.line ?? 0).context;
  const stated = /^status:[ "']*(\w+)/im.exec(outline.frontMatter)?.[1] ?? statedStatus(opening);
  if (foreignStatus(stated) === "done" && reading.entries.some(({ status }) => status !== "done")) {
    const cause = `The ${outline.frontMatter ? "front matter" : "opening"} says "${stated}", but some tasks are not marked done, and are read as unfinished.`;
    reading.problems.push(warning({ file: input.path, line: 1 }, cause, "Tick them, or correct the status."));
  }
  return reading;
}

function read(input: Input, outline: Outline, format: Format): Reading {
  if (format === "cursor") return readCursor(input, outline);
  if (format === "kiro") return readKiro(input, outline);
  if (format === "headings") return readHeadings(input, outline, taskSections(outline));
  if (format === "autonomous") return readAutonomous(input, outline);
  return readChecklist(input, outline, (DIALECTS[format] ?? plainChecklist)(outline, input.path));
}

function recognise(input: Input, outline: Outline): Format {
  const { path } = input;
  const { items, headings, frontMatter } = outline;
  if (hasTodos(outline)) return "cursor";
  const refusal = unsupported(input, frontMatter);
  if (refusal) throw refusal;

  const placed = formatAt(path);
  if (items.length > 0 && isAutonomous(path, outline)) return "autonomous";
  if (isSpecKit(outline)) return "spec-kit";
  const sections = taskSections(outline);
  if ((placed ?? "headings") === "headings" && isTickedApart(outline, sections)) return "headings";
  if (hasNumbers(outline)) {
    if (placed === "kiro" || placed === "openspec") return placed;
    if (items.some(({ optional, notes }) => optional || /_Requirements?:/.test(notes))) return "kiro";
    const numbered = new Set(headings.map(({ text }) => /^(\d+)\. /.exec(text)?.[1]));
    return items.every(({ text, outer }) => outer || numbered.has(/^(\d+)\.\d/.exec(text)?.[1] ?? ""))
      ? "openspec"
      : "checklist";
  }
  if (hasTaskLabels(outline)) return "conductor";
  const work = items.filter((item) => !isCriterion(item));
  // These tools count boxes, whatever headings stand above them.
  if (work.length > 0 && (placed === "kiro" || placed === "openspec" || placed === "conductor"))
    return placed;
  if (headingsAreTasks(path, outline, sections)) return "headings";
  const epics = work.length === 0 && unsupportedEpics(input, headings);
  if (epics) throw epics;
  if (items[0] && work.length === 0 && hasOtherSections(outline)) {
    const cause = "The only boxes in this file are criteria, and it has no numbered tasks.";
    throw new NotAPlan(error({ file: path, line: items[0].row + 1 }, cause, BOXES_ANYWAY));
  }
  return "checklist";
}

/** A file that is nothing but a list of criteria is a checklist of them. */
function hasOtherSections({ headings, items }: Outline): boolean {
  const withBoxes = new Set(items.flatMap((item) => item.headings));
  return headings.some((heading) => heading.level > 1 && !withBoxes.has(heading));
}
