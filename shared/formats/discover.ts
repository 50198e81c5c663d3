import type { Files } from "../plan/files.ts";

const USUAL_FILES = [
  ".step/st-plan.jsonl",
  ".ledger/st/st-plan.jsonl",
  ".taskmaster/tasks/tasks.json",
  ".beads/issues.jsonl",
  "feature_list.json",
];

/** Tools that keep a folder for each task or feature. */
const USUAL_FOLDERS: [folder: string, file: RegExp][] = [
  [".autonomous", /^[^/]+\/[^/]+\/task_list\.md$/],
  ["specs", /^[^/]+\/[^/]+\/tasks\.md$/],
];

/** The paths of other tools' plan files, at their usual places. */
export const findSources = (files: Files): string[] => [
  ...USUAL_FILES.filter((path) => files.kind(path) === "file"),
  ...USUAL_FOLDERS.flatMap(([folder, file]) =>
    [...files.walk(folder)].filter((path) => file.test(path)).sort(),
  ),
];
