import { type UnreadableFile, unreadable } from "../plan/problem.ts";
import type { Input } from "./reading.ts";

interface Sample {
  path: string;
  text: string;
  /** Whether the front matter has one of these keys. */
  has(...keys: string[]): boolean;
}

const ONE_A_FILE = "keeps each task in a file of its own, where the boxes are only its criteria";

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
    "spreads its plan over sprint-status.yaml and a file for each story",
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
  const [name, why] = TOOLS.find(([, , fits]) => fits(sample)) ?? [];
  if (!name) return undefined;
  const fix = /[-*+] \[.\]/.test(text) ? `Use that tool. ${BOXES_ANYWAY}` : "Use that tool.";
  return unreadable(path, 1, `This is a file of ${name}, which stepsync cannot read: it ${why}.`, fix);
}

export const BOXES_ANYWAY =
  'To take the boxes for steps all the same, give --from checklist, or "format: checklist" under "sources".';
