import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { PLANS_FOLDER } from "../shared/plan/project-file.ts";
import { replaceFile } from "./owned-files.ts";
import { stateFolder } from "./work-tree.ts";

// The plan that `switch` or `new` chose in a work tree.

/** Agents' sandboxes make the git folder read-only. The choice then goes here, where git does not see it. */
export const SPARE_FOLDER = `${PLANS_FOLDER}/.local`;

/** Dot-files are not plans, so outside git it can sit beside them. */
function usualFile(root: string): string {
  const state = stateFolder(root);
  return state ? join(state, "plan") : join(root, PLANS_FOLDER, ".current");
}

export function chosenPlan(root: string): string | undefined {
  const file = [join(root, SPARE_FOLDER, "plan"), usualFile(root)].find(existsSync);
  return file && readFileSync(file, "utf8").trim();
}

export function keepChoice(root: string, name: string): void {
  const spare = join(root, SPARE_FOLDER);
  try {
    replaceFile(usualFile(root), `${name}\n`);
    rmSync(spare, { recursive: true, force: true });
  } catch {
    replaceFile(join(spare, ".gitignore"), "*\n");
    replaceFile(join(spare, "plan"), `${name}\n`);
  }
}
