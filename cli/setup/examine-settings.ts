import { posix } from "node:path";
import type { GitHub } from "../../shared/github/client.ts";
import {
  type Protection,
  readProtection,
  workflowState,
  workflowsMayOpenPulls,
} from "../../shared/github/protection.ts";
import { doubt, type Finding, fault, fine } from "./finding.ts";
import { SCHEDULE_PATH } from "./workflow.ts";

const PULL_SETTING =
  'Settings → Actions → General → "Allow GitHub Actions to create and approve pull requests"';

/** Says how commands reach the default branch, and what stands in their way. */
export async function examineProtection(
  github: GitHub,
  branch: string,
  { isAdmin, hasWorkflow }: { isAdmin: boolean; hasWorkflow: boolean },
): Promise<Finding[]> {
  const protection = await readProtection(github, branch, isAdmin);
  if (!protection) return [fine(`${branch} takes direct commits, so each command is committed there.`)];
  const findings = [
    fine(`${branch} is protected, so commands gather in a pull request. ${appNote(protection)}`),
  ];
  if (protection.viewerBypasses)
    findings.push(
      fine(`${github.viewer} may bypass that, so \`--remote\` with this token commits directly.`),
    );
  return hasWorkflow ? [...findings, ...(await examineOurPull(github, protection))] : findings;
}

const appNote = ({ appBypasses }: Protection): string =>
  appBypasses
    ? "An App may bypass its rules: if that is stepsync's, it commits directly."
    : `The App commits directly ${appBypasses === false ? "once you add it to" : "if it is on"} the bypass list; a workflow cannot.`;

async function examineOurPull(github: GitHub, { requiresChecks }: Protection): Promise<Finding[]> {
  const allowed = await workflowsMayOpenPulls(github);
  if (allowed === false)
    return [fault(`Workflows may not open pull requests here. Turn on ${PULL_SETTING}.`)];
  if (allowed === undefined)
    return [
      doubt(
        `By default workflows may not open pull requests, and this token cannot see the setting. Have an administrator check ${PULL_SETTING}.`,
      ),
    ];
  const approval = requiresChecks ? " Its required checks start when someone approves their runs." : "";
  return [fine(`Workflows may open that pull request.${approval}`)];
}

/** Says nothing of a workflow that runs, or that has not been pushed yet. */
export async function examineWorkflowState(github: GitHub, path: string): Promise<Finding[]> {
  const file = posix.basename(path);
  const state = await workflowState(github, file);
  if (!state?.startsWith("disabled")) return [];
  const why = state === "disabled_inactivity" ? " after 60 idle days" : "";
  const fix = `Enable it in the Actions tab, or run \`gh workflow enable ${file}\`.`;
  return path === SCHEDULE_PATH
    ? [doubt(`${path} was disabled${why}, so lost work waits for the next event. ${fix}`)]
    : [fault(`${path} was disabled${why}, so no event starts it. ${fix}`)];
}
