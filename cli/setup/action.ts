import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../../shared/commands/refusal.ts";
import { code, line } from "../../shared/render/text.ts";
import { findWorkflows, NO_WORKFLOW } from "./examine-workflow.ts";
import { plain, type Scaffold } from "./scaffold.ts";
import {
  ACTION_FOLDER,
  SCHEDULE_PATH,
  SCHEDULE_TEXT,
  stepsText,
  WORKFLOW_PATH,
  workflowPaths,
  workflowText,
} from "./workflow.ts";

const BUNDLE = "action/dist/index.cjs";

/** The SHA-256 of each workflow that an earlier release wrote, up to its steps. */
const EARLIER_WORKFLOWS = ["f8deea3daec1993c7782fbbd979776fa9e99ab16178a416a262e757fb88fd52a"];

/** Writes the workflow, unless the user has changed it, with its schedule and the copy of the Action if it runs one. */
export function addWorkflow(scaffold: Scaffold, action: string | undefined): void {
  if (action !== undefined && !/^[\w.-]+\/[\w./-]+@[\w./+-]+$/.test(action))
    throw new UsageError(line`${code(action)} does not name an Action. Write OWNER/REPO@REF.`);
  const old = scaffold.files.read(WORKFLOW_PATH);
  const pin = actionOf(old ?? "");
  const text = old === undefined || isUntouched(old) ? workflowText(action ?? pin) : old;
  scaffold.put(WORKFLOW_PATH, text);
  if (pin && !action && scaffold.read(WORKFLOW_PATH) !== old)
    scaffold.notes.push(
      line`${WORKFLOW_PATH} is upgraded, but still runs ${code(pin)}. To run another version, use ${code("stepsync init --action OWNER/REPO@REF")}.`,
    );
  if (action && !text.includes(action))
    scaffold.notes.push(
      line`${WORKFLOW_PATH} has your changes, so it stays. Put ${code(`uses: ${action}`)} in it.`,
    );
  if (!/^[^#\n]*\bworkflow_call\b/m.test(text))
    scaffold.notes.push(
      line`${WORKFLOW_PATH} has your changes, so it was not upgraded. Move it away, run init again, and put them back.`,
    );
  else if (scaffold.files.read(SCHEDULE_PATH) === undefined) scaffold.put(SCHEDULE_PATH, SCHEDULE_TEXT);
  if (text.includes(`./${ACTION_FOLDER}`)) copyAction(scaffold);
}

/** Someone deleted or renamed the workflow, so it stays away. A workflow of theirs may still run the copy. */
export function doWithoutWorkflow(scaffold: Scaffold): void {
  const { files } = scaffold;
  if (workflowPaths(files).some((path) => files.read(path)?.includes(`uses: ./${ACTION_FOLDER}`)))
    copyAction(scaffold);
  if (findWorkflows(files).length === 0) scaffold.notes.push([NO_WORKFLOW]);
}

/** The published Action that a workflow of ours ends with, if it does not run the copy. */
const actionOf = (workflow: string): string | undefined => /uses: ([^.\s]\S*)\s*$/.exec(workflow)?.[1];

function isUntouched(saved: string): boolean {
  const text = `${plain(saved).trim()}\n`;
  const action = actionOf(text);
  const steps = stepsText(action);
  const digest = createHash("sha256").update(text.slice(0, -steps.length)).digest("hex");
  return text === workflowText(action) || (text.endsWith(steps) && EARLIER_WORKFLOWS.includes(digest));
}

/** The bundle goes beside action.yml, since most repositories ignore any folder named `dist`. */
function copyAction(scaffold: Scaffold): void {
  const packaged = (path: string): string => readFileSync(join(__dirname, "..", path), "utf8");
  scaffold.put(`${ACTION_FOLDER}/action.yml`, packaged("action.yml").replace(BUNDLE, "index.cjs"));
  scaffold.put(`${ACTION_FOLDER}/index.cjs`, packaged(BUNDLE));
}

/** A workflow that the user has changed may hold jobs of theirs, so it stays, with all that it needs. */
export function removeWorkflow(scaffold: Scaffold): void {
  const { files, notes } = scaffold;
  const [workflow, schedule] = [files.read(WORKFLOW_PATH), files.read(SCHEDULE_PATH)];
  const changed = [
    ...(workflow === undefined || isUntouched(workflow) ? [] : [WORKFLOW_PATH]),
    ...(schedule === undefined || withoutTime(schedule) === withoutTime(SCHEDULE_TEXT)
      ? []
      : [SCHEDULE_PATH]),
  ];
  const users = workflowPaths(files)
    .filter((path) => path !== WORKFLOW_PATH && path !== SCHEDULE_PATH)
    .filter((path) => [ACTION_FOLDER, WORKFLOW_PATH].some((ours) => files.read(path)?.includes(`./${ours}`)));
  const [kept] = [...changed, ...users];
  if (kept)
    notes.push([`${kept} has your changes, so the workflows and the Action stay. Delete them by hand.`]);
  else
    for (const path of [
      WORKFLOW_PATH,
      SCHEDULE_PATH,
      `${ACTION_FOLDER}/action.yml`,
      `${ACTION_FOLDER}/index.cjs`,
    ])
      scaffold.edit(path, undefined);
}

const withoutTime = (schedule: string): string =>
  plain(schedule)
    .replace(/cron: .*/, "")
    .trim();
