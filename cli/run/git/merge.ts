import { posix } from "node:path";
import { ARCHIVE_FOLDER, isPlanFileName, PLANS_FOLDER } from "../../../shared/plan/project-file.ts";
import { SETTINGS_PATH } from "../../../shared/plan/settings.ts";
import type { Workspace } from "../../../shared/plan/workspace.ts";
import { records } from "../../git.ts";
import type { Journal } from "../journal.ts";
import type { Checkout } from "./checkout.ts";

/** Whether a file is one of stepsync's own plans, or its settings. */
export const isOwnFile = (path: string): boolean =>
  path === SETTINGS_PATH ||
  ([PLANS_FOLDER, ARCHIVE_FOLDER].includes(posix.dirname(path)) && isPlanFileName(posix.basename(path)));

/** Whether a file says what the plans are. An agent's edits to these are never committed as they stand. */
export const definesPlans = (workspace: Workspace, path: string): boolean =>
  isOwnFile(path) || placesOf(workspace).has(path);

const places = new WeakMap<Workspace, Set<string>>();

/** The plans' paths, and where they lead if they are links or lie in a linked folder. */
function placesOf(workspace: Workspace): Set<string> {
  const { planFiles, files } = workspace;
  const found =
    places.get(workspace) ??
    new Set(planFiles.flatMap(({ path, plan }) => (plan ? [path, files.realPath(path)] : path)));
  places.set(workspace, found);
  return found;
}

/** `tree` with the plans as `commit` has them. */
export const withPlansOf = (checkout: Checkout, workspace: Workspace, commit: string, tree: string): string =>
  checkout.withPathsOf(tree, commit, (path) => definesPlans(workspace, path));

/**
 * The loop's tip and plans, with the work of the commit `work`. If that does not descend from the tip,
 * because other steps have landed or the agent went back in history, they are merged.
 */
export function mergeWork(
  checkout: Checkout,
  workspace: Workspace,
  work: string,
  { tip, plans }: Journal,
): { tree: string } | { conflicts: string[] } {
  if (checkout.contains(work, tip)) return { tree: withPlansOf(checkout, workspace, plans, work) };
  const theirs = checkout.commit(withPlansOf(checkout, workspace, tip, work), work, "Put the plans back");
  const flags = ["--write-tree", "--name-only", "--no-messages", "-z"];
  const { status, stdout } = checkout.attempt(["merge-tree", ...flags, tip, theirs]);
  const [merged = "", ...conflicts] = records(stdout);
  return status === 0 ? { tree: withPlansOf(checkout, workspace, plans, merged) } : { conflicts };
}
