import { PLANS_FOLDER } from "../../shared/plan/project-file.ts";
import type { Workspace } from "../../shared/plan/workspace.ts";
import { SPARE_FOLDER } from "../chosen-plan.ts";
import { removeWorkflow } from "./action.ts";
import { removeAgents } from "./agent-removal.ts";
import { removeDispatch } from "./dispatch.ts";
import { removeAttributes } from "./merging.ts";
import { Scaffold } from "./scaffold.ts";
import { SCHEMA_FILE } from "./starter.ts";

const SCHEMA_LINE = /^(\uFEFF?)# yaml-language-server: \$schema=\.\/\.schema\.json\r?\n/;

/** The edits that take back what `init` wrote. The plans are their authors', and stay. */
export function removal({ files, planFiles }: Workspace): Scaffold {
  const scaffold = new Scaffold(files);
  removeWorkflow(scaffold);
  removeDispatch(scaffold);
  removeAgents(scaffold);
  removeAttributes(scaffold);
  for (const path of [`${PLANS_FOLDER}/${SCHEMA_FILE}`, `${SPARE_FOLDER}/plan`, `${SPARE_FOLDER}/.gitignore`])
    scaffold.edit(path, undefined);
  for (const { path, text } of planFiles)
    if (SCHEMA_LINE.test(text)) scaffold.edit(path, text.replace(SCHEMA_LINE, "$1"));
  return scaffold;
}
