import { afterLabel } from "./dialects.ts";
import { type Heading, type Item, type Outline, titleOf } from "./outline.ts";

/** How a numbered heading begins. */
export interface Label {
  /** `task`, `step` or `phase`, or `""` for a bare number. */
  kind: string;
  id: string;
  name: string;
}

/** A numbered heading, and what stands under it. */
export interface TaskSection extends Label {
  heading: Heading;
  /** The nearest numbered heading that it stands under. */
  group?: Heading | undefined;
  /** The row after its last. */
  end: number;
  /** Its paragraphs, without code. */
  prose: string;
  boxes: Item[];
}

const MARKS = String.raw`(?:\[.\]|[^\p{L}\p{N}*]){0,6}`;
const NUMBER = String.raw`\d{1,4}(?:\.\d{1,4})*[a-z]?`;
/** `Task 3: `, `✅ **Phase 2.1** – `, `3. `, `3.1 ` */
const LABEL = new RegExp(
  String.raw`^${MARKS}(\*\*)?(?:(task|step|phase|stage|milestone) ?#?(${NUMBER}(?:-\d+)?)(?![\p{L}\p{N}])|(${NUMBER})(?=\\?[.):] |(?<=\.\d+[a-z]?) ))` +
    String.raw`(\*\*)?\s?(?:\\?[.):：]|[-–—])?(\*\*)?\s*`,
  "iu",
);

/** A line that lists a task's files. */
export const FILE_LINE = /^[*_]*(?:create|modify|test)[*_]*[:：][*_]*[ \t]*(.+)/im;

const CRITERIA =
  /criteria|criterion|^(automated|manual):?$|definition of done|done when|acceptance|verification|完了条件|验收|完成标准|成功标准/i;
const WORK = /plan|steps|tasks|implement|to.?do|changes|fixes|improvements|\bwork\b/i;
const PROGRESS =
  /^\P{L}*(\p{L}+ ){0,2}(progress|status|tracking|tracker|checklist|log|to.?do)\P{L}*( (summary|overview|list|\(.*))?$|进度|進捗/iu;
/** The sections of a design document, which is often numbered too. */
export const CHAPTER =
  /^(\w+ )?(overview|introduction|background|summary|context|(non-)?goals?|objectives?|motivation|scope|problem( statement)?|findings|risks|references|sources|questions)$/i;

/** Whether a box says when work counts as done, and is not itself work. */
export const isCriterion = ({ headings, leadIn }: Item): boolean =>
  CRITERIA.test(headings.at(-1)?.text ?? "") || (leadIn.length < 60 && CRITERIA.test(leadIn));

/** Whether something under these headings stands in a section that tracks the work, such as "Progress". */
export const isInProgressSection = (above: Heading[]): boolean =>
  above.some(({ level, text }) => level > 1 && PROGRESS.test(text) && !parseLabel(text)?.kind);

/** Findings and options are numbered too. A heading in another script gets the benefit of the doubt. */
const isUnderWork = (heading: Heading | undefined): boolean =>
  !heading || WORK.test(heading.text) || !/[a-z]/i.test(heading.text);

type Labelled = Label & Pick<TaskSection, "heading" | "group">;

export function parseLabel(text: string): Label | undefined {
  const [label, opening, word = "", named, bare, ...closing] = LABEL.exec(text) ?? [];
  if (!label) return undefined;
  const kind = word.toLowerCase().replace(/stage|milestone/, "phase");
  return {
    kind,
    id: named ?? bare ?? "",
    name: afterLabel(text, label, opening, closing.some(Boolean)) || text,
  };
}

/** The numbered headings. A repeat stands in a section on progress, and has the number of one outside it. */
export function labelledHeadings(outline: Outline): (Labelled & { isRepeat: boolean })[] {
  const title = titleOf(outline);
  const labels = outline.headings.flatMap((heading) => {
    const label = heading === title ? undefined : parseLabel(heading.text);
    return label ? { ...label, heading, tracks: isInProgressSection(heading.above) } : [];
  });
  const described = new Set(labels.flatMap(({ kind, id, tracks }) => (tracks ? [] : `${kind} ${id}`)));
  return labels.map(({ tracks, ...label }) => ({
    ...label,
    isRepeat: tracks && label.kind !== "" && described.has(`${label.kind} ${label.id}`),
  }));
}

/** The innermost numbered headings. Whatever is numbered inside a "Task" is its instructions. */
export function taskSections(outline: Outline): TaskSection[] {
  const title = titleOf(outline);
  const labels = new Map(labelledHeadings(outline).map((label) => [label.heading, label]));
  const outer = ({ heading }: Labelled): Labelled[] =>
    heading.above.flatMap((each) => labels.get(each) ?? []);
  const all = [...labels.values()].filter(({ isRepeat }) => !isRepeat);
  const hasWords = all.some(({ kind }) => kind);
  const hasTasks = all.some(({ kind }) => kind === "task");
  const tasks = all.filter((label) => {
    const above = label.heading.above.filter((each) => each !== title && !labels.get(each));
    if (label.kind !== "task" && above.some(({ text }) => /criteria|checklist$/i.test(text))) return false;
    if (!label.kind && !isUnderWork(above.at(-1))) return false;
    if (outer(label).some(({ kind }) => kind === "task")) return label.kind === "task";
    if (hasTasks) return label.kind === "task" || label.kind === "phase";
    return label.kind || !hasWords || outer(label).some(({ kind }) => kind);
  });
  const groups = new Set(tasks.flatMap(outer));
  const leaves = tasks.filter((label) => !groups.has(label));

  // Numbers may start again under each phase, and a phase without tasks may share its number with a task.
  const restarts = new Set(leaves.map(({ kind, id }) => `${kind} ${id}`)).size < leaves.length;
  const inner = new Set(leaves.flatMap(({ kind, id }) => (kind === "phase" ? [] : id)));
  const idOf = (label: Labelled): string => {
    const above = outer(label).at(-1)?.id;
    if (restarts && above && !label.id.includes(".")) return `${above}.${label.id}`;
    return !restarts && label.kind === "phase" && inner.has(label.id) ? `phase-${label.id}` : label.id;
  };
  return sectionsUnder(
    outline,
    leaves.map((label) => ({ ...label, id: idOf(label), group: outer(label).at(-1)?.heading })),
  );
}

export function sectionsUnder({ headings, rows, prose, items }: Outline, labels: Labelled[]): TaskSection[] {
  const indexes = new Map(headings.map((heading, index) => [heading, index]));
  const owners: TaskSection[] = [];
  const sections = labels.map((label) => {
    let next = (indexes.get(label.heading) ?? 0) + 1;
    while ((headings[next]?.level ?? 0) > label.heading.level) next++;
    const section: TaskSection = { ...label, end: headings[next]?.row ?? rows.length, prose: "", boxes: [] };
    for (let row = label.heading.row; row < section.end; row++) owners[row] = section;
    return section;
  });
  for (const { row, text } of prose) if (owners[row]) owners[row].prose += `${text}\n`;
  for (const item of items) owners[item.row]?.boxes.push(item);
  return sections;
}

/** Whether the headings are the tasks, and not mere groups of boxes or the chapters of a document. */
export function headingsAreTasks(path: string, outline: Outline, sections: TaskSection[]): boolean {
  if (sections.some(({ kind, prose }) => kind === "task" || FILE_LINE.test(prose))) return true;
  const [first, second] = sections;
  if (!first || !second) return false;
  const work = outline.items.filter((item) => !isCriterion(item));
  if (sections.some(({ kind }) => kind)) {
    const withWork = sections.filter(({ boxes }) => boxes.some((box) => !isCriterion(box)));
    return withWork.length * 2 < sections.length;
  }
  const opensWithChapter = [...first.heading.above, first.heading].some((each) =>
    CHAPTER.test(parseLabel(each.text)?.name ?? ""),
  );
  if (opensWithChapter || sections.some(({ boxes }) => !boxes.every(isCriterion))) return false;
  const around = [path.split("/").slice(-2).join("/"), ...first.heading.above.map(({ text }) => text)];
  return around.some((text) => WORK.test(text)) && (work.length === 0 || /(^|\/)plans\//.test(path));
}
