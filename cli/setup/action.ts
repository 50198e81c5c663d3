import { readFileSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../../shared/commands/refusal.ts";
import { code, line } from "../../shared/render/text.ts";
import { plain, type Scaffold } from "./scaffold.ts";
import { ACTION_FOLDER, WORKFLOW_PATH, workflowText } from "./workflow.ts";

const BUNDLE = "action/dist/index.cjs";

/** Writes the workflow, unless the user has changed it, and the copy of the Action if it runs one. */
export function addWorkflow(scaffold: Scaffold, action: string | undefined): void {
  if (action !== undefined && !/^[\w.-]+\/[\w./-]+@[\w./+-]+$/.test(action))
    throw new UsageError(line`${code(action)} does not name an Action. Write OWNER/REPO@REF.`);
  const old = scaffold.files.read(WORKFLOW_PATH);
  const untouched = (text: string): boolean =>
    plain(text) === workflowText(/uses: ([^.\s]\S*)\s*$/.exec(text)?.[1]);

  const write = old === undefined || (action !== undefined && untouched(old));
  const text = write ? workflowText(action) : old;
  scaffold.put(WORKFLOW_PATH, text);
  if (action && !text.includes(action))
    scaffold.notes.push(
      line`${WORKFLOW_PATH} has your changes, so it stays. Put ${code(`uses: ${action}`)} in it.`,
    );
  if (text.includes(`./${ACTION_FOLDER}`)) copyAction(scaffold);
}

/** The bundle goes beside action.yml, since most repositories ignore any folder named `dist`. */
function copyAction(scaffold: Scaffold): void {
  const packaged = (path: string): string => readFileSync(join(__dirname, "..", path), "utf8");
  scaffold.put(`${ACTION_FOLDER}/action.yml`, packaged("action.yml").replace(BUNDLE, "index.cjs"));
  scaffold.put(`${ACTION_FOLDER}/index.cjs`, packaged(BUNDLE));
}
