import { PLANS_FOLDER } from "../../shared/plan/project-file.ts";
import { SETTINGS_PATH } from "../../shared/plan/settings.ts";
import type { Workspace } from "../../shared/plan/workspace.ts";
import { SPARE_FOLDER } from "../chosen-plan.ts";
import { git } from "../git.ts";
import { removeWorkflow } from "./action.ts";
import { removeAgents } from "./agent-removal.ts";
import { removeDispatch } from "./dispatch.ts";
import { removeAttributes } from "./merging.ts";
import { Scaffold } from "./scaffold.ts";
import { SCHEMA_FILE } from "./starter.ts";

const SCHEMA_LINE = /^(\uFEFF?)# yaml-language-server: \$schema=\.\/\.schema\.json\r?\n/;

/** The edits that take back what `init` wrote. The plans are their authors', and stay. */
export function removal(root: string, { files, planFiles }: Workspace, withSettings: boolean): Scaffold {
  const scaffold = new Scaffold(files);
  const isInGit = (path: string): boolean =>
    Boolean(git(root, "ls-files", "--", path)) && git(root, "status", "--porcelain", "--", path) === "";
  removeWorkflow(scaffold);
  removeDispatch(scaffold);
  removeAgents(scaffold, isInGit);
  removeAttributes(scaffold);
  for (const path of [`${PLANS_FOLDER}/${SCHEMA_FILE}`, `${SPARE_FOLDER}/plan`, `${SPARE_FOLDER}/.gitignore`])
    scaffold.edit(path, undefined);
  for (const { path, text } of planFiles)
    if (SCHEMA_LINE.test(text)) scaffold.edit(path, text.replace(SCHEMA_LINE, "$1"));

  if (withSettings && isInGit(SETTINGS_PATH)) scaffold.edit(SETTINGS_PATH, undefined);
  else if (files.read(SETTINGS_PATH) !== undefined)
    scaffold.notes.push([
      `${SETTINGS_PATH} stays, since ${withSettings ? "it has uncommitted text" : "issues may still depend on it"}.`,
    ]);
  return scaffold;
}
