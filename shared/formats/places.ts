import { globMatcher } from "../plan/glob.ts";
import type { Format } from "./reading.ts";

/** Where each tool keeps its plans. */
export const USUAL_PLACES: [pattern: string, format: Format][] = [
  [".step/st-plan.jsonl", "st"],
  [".ledger/st/st-plan.jsonl", "st"],
  [".taskmaster/tasks/tasks.json", "taskmaster"],
  [".beads/issues.jsonl", "beads"],
  ["feature_list.json", "feature-list"],
  ["prd.json", "ralph"],
  ["ralph/prd.json", "ralph"],
  ["scripts/ralph/prd.json", "ralph"],
  [".ralph/fix_plan.md", "checklist"],
  [".autonomous/*/task_list.md", "autonomous"],
  ["specs/*/tasks.md", "spec-kit"],
  [".kiro/specs/*/tasks.md", "kiro"],
  ["openspec/changes/*/tasks.md", "openspec"],
  ["conductor/tracks/*/plan.md", "conductor"],
  [".cursor/plans/*.plan.md", "cursor"],
  [".claude/plans/*.md", "headings"],
  ["docs/plans/*.md", "headings"],
  ["docs/superpowers/plans/*.md", "headings"],
];

/** Where tools move a finished plan: the folder of the active ones, and how to get a path back from the archive. */
const ARCHIVES: [active: RegExp, archive: string, archived: RegExp, restored: string][] = [
  [
    /^(.*\/)?openspec\/changes\//,
    "openspec/changes/archive",
    /archive\/(?:\d{4}-\d\d-\d\d-)?(?=[^/]+\/tasks\.md$)/,
    "",
  ],
  [/^(.*\/)?conductor\/tracks\//, "conductor/archive", /archive\/(?=[^/]+\/plan\.md$)/, "tracks/"],
];

/** The archive that a source's plans would be moved to, if its tool has one. */
export function archiveFor(path: string): string | undefined {
  const found = ARCHIVES.find(([active]) => active.test(path));
  return found && (found[0].exec(path)?.[1] ?? "") + found[1];
}

/** Where an archived plan was before. Any other path comes back as it is. */
export const pathWhenActive = (path: string): string =>
  ARCHIVES.reduce(
    (result, [, archive, archived, restored]) =>
      path.includes(`${archive}/`) ? result.replace(archived, restored) : result,
    path,
  );

/** The format whose usual place a path is, in any folder. `.kiro/specs/…` is not spec-kit's `specs/…`. */
export const formatAt = (path: string): Format | undefined =>
  USUAL_PLACES.findLast(([pattern]) => globMatcher(`**/${pattern}`)(pathWhenActive(path)))?.[1];
