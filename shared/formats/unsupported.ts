import { error, type Problem, UnreadableFile } from "../plan/problem.ts";
import { type Input, NotAPlan } from "./reading.ts";

interface Sample {
  path: string;
  text: string;
  /** Whether the front matter has one of these keys. */
  has(...keys: string[]): boolean;
}

const ONE_A_FILE = "keeps each task in a file of its own, where the boxes are only its criteria";
const SPREAD_BY_BMAD = "spreads its plan over its epics, sprint-status.yaml and a file for each story";

/** Tools whose files have boxes that are not the plan, or not all of it. The first that fits is named. */
const TOOLS: [name: string, why: string, fits: (sample: Sample) => boolean][] = [
  [
    "Backlog.md",
    ONE_A_FILE,
    ({ path, has }) =>
      has("status") &&
      (has("created_date", "ordinal") || /(^|\/)\.?backlog\/(tasks|drafts|completed|archive)\//.test(path)),
  ],
  [
    "CCPM",
    ONE_A_FILE,
    ({ path, has }) =>
      has("status") && (has("conflicts_with", "github") || /(^|\/)\.claude\/epics\//.test(path)),
  ],
  [
    "GSD",
    "spreads its plan over a roadmap and a file for each part",
    ({ path, text, has }) =>
      /(^|\/)\.planning\/(ROADMAP|STATE|REQUIREMENTS|phases\/)/i.test(path) ||
      (has("phase") && has("wave", "must_haves", "files_modified")) ||
      (/^[-*] \[.\] \*\*Phase \d/m.test(text) && /^\*\*(Depends on|Plans):?\*\*/im.test(text)),
  ],
  ["Backlog.md or CCPM", ONE_A_FILE, ({ has }) => has("status") && has("dependencies", "depends_on")],
  [
    "BMAD",
    SPREAD_BY_BMAD,
    ({ text }) =>
      /^development_status:/m.test(text) ||
      [/^# Story\b/m, /^(#+ |\*\*)Tasks \/ Subtasks/m, /^(#+ |\*\*)Dev Agent Record/m].filter((sign) =>
        sign.test(text),
      ).length > 1,
  ],
];

/** The refusal of a file whose tool is known and cannot be read rightly. */
export function unsupported({ path, text }: Input, frontMatter = ""): UnreadableFile | undefined {
  const has = (...keys: string[]): boolean => new RegExp(`^(${keys.join("|")}):`, "im").test(frontMatter);
  const sample = { path, has, text: text.replace(/^\uFEFF/, "").replaceAll("\u00A0", " ") };
  const [name, why = ""] = TOOLS.find(([, , fits]) => fits(sample)) ?? [];
  return name ? new UnreadableFile(ofTool(path, text, name, why)) : undefined;
}

/** For a file in which no tasks were found: other plans have epics and stories too, and can be read. */
export function unsupportedEpics({ path, text }: Input, headings: { text: string }[]): NotAPlan | undefined {
  const signs = [/^\P{L}*Epic\b/iu, /^\P{L}*Story \d+[.-]\d/iu];
  const fits = signs.every((sign) => headings.some((heading) => sign.test(heading.text)));
  return fits ? new NotAPlan(ofTool(path, text, "BMAD", SPREAD_BY_BMAD)) : undefined;
}

function ofTool(file: string, text: string, name: string, why: string): Problem {
  const fix = /[-*+] \[.\]/.test(text) ? `Use that tool. ${BOXES_ANYWAY}` : "Use that tool.";
  return error({ file, line: 1 }, `This is a file of ${name}, which stepsync cannot read: it ${why}.`, fix);
}

export const BOXES_ANYWAY =
  'To take the boxes for steps all the same, give --from checklist, or "format: checklist" under "sources".';
