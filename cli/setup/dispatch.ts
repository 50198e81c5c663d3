import { readFileSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../../shared/commands/refusal.ts";
import { DISPATCH_EVENT } from "../../shared/github/dispatch.ts";
import type { Files } from "../../shared/plan/files.ts";
import { SETTINGS_PATH, type Settings } from "../../shared/plan/settings.ts";
import { code, line } from "../../shared/render/text.ts";
import { AGENT_WORKFLOW_PATH, agentWorkflowText, CLI_COPY, HOSTED_AGENTS } from "./agent-workflow.ts";
import { doubt, type Finding, fault, fine } from "./finding.ts";
import { plain, type Scaffold } from "./scaffold.ts";
import { workflowPaths } from "./workflow.ts";

const MAX_AGENTS = "max_agents: 2";

/**
 * Writes the agents' workflow, unless the user has changed it, and turns dispatching on in the settings.
 * The workflow runs a copy of this program, since no registry has it.
 */
export function addDispatch(scaffold: Scaffold, agent: string | undefined): void {
  const hosted = HOSTED_AGENTS.get(agent?.toLowerCase() ?? "");
  if (!hosted)
    throw new UsageError(`--dispatch needs one agent. Add --agent ${[...HOSTED_AGENTS.keys()].join("|")}.`);
  const old = scaffold.files.read(AGENT_WORKFLOW_PATH);
  if (old === undefined || isUntouched(old)) scaffold.put(AGENT_WORKFLOW_PATH, agentWorkflowText(hosted));
  else scaffold.notes.push(line`${AGENT_WORKFLOW_PATH} has your changes, so it stays.`);
  copyCli(scaffold);

  turnOn(scaffold);
  if (old === undefined)
    scaffold.notes.push(
      line`Once this is pushed, agents start on ready steps, at your cost. First add the repository secrets ${code(hosted.key)} and ${code("STEPSYNC_TOKEN")}, a token that can write contents and pull requests.`,
    );
}

const isUntouched = (workflow: string): boolean =>
  [...HOSTED_AGENTS.values()].some((agent) => plain(workflow).trim() === agentWorkflowText(agent).trim());

function turnOn(scaffold: Scaffold): void {
  const settings = scaffold.files.read(SETTINGS_PATH) ?? "";
  if (/^[^#\n]*\bmax_agents\b/m.test(settings)) return;
  // A line at the end would not join a map that is indented, in braces or closed off.
  const [first = "a"] = plain(settings).match(/^(?!\s*(#|$)|---).+/gm) ?? [];
  if (/^[\w"']/.test(first) && !/^\.\.\./m.test(settings)) scaffold.append(SETTINGS_PATH, [MAX_AGENTS]);
  else scaffold.notes.push(line`No agent starts until you add ${code(MAX_AGENTS)} to ${SETTINGS_PATH}.`);
}

/** The copy must be of the same version as the Action beside it. */
export function updateDispatch(scaffold: Scaffold): void {
  if (scaffold.files.kind(CLI_COPY)) copyCli(scaffold);
}

const copyCli = (scaffold: Scaffold): void =>
  scaffold.put(CLI_COPY, readFileSync(join(__dirname, "standalone.cjs"), "utf8"));

/** A workflow that the user has changed stays, with the program that it runs. So do settings of theirs. */
export function removeDispatch(scaffold: Scaffold): void {
  const settings = scaffold.files.read(SETTINGS_PATH);
  if (settings === undefined || settings.trim() === MAX_AGENTS) scaffold.edit(SETTINGS_PATH, undefined);
  else scaffold.notes.push([`${SETTINGS_PATH} has your settings, so it stays.`]);

  const workflow = scaffold.files.read(AGENT_WORKFLOW_PATH);
  if (workflow === undefined || isUntouched(workflow))
    for (const path of [AGENT_WORKFLOW_PATH, CLI_COPY]) scaffold.edit(path, undefined);
  else
    scaffold.notes.push([
      `${AGENT_WORKFLOW_PATH} has your changes, so it and ${CLI_COPY} stay. Delete them by hand.`,
    ]);
}

/** Dispatching takes both the setting and a workflow, and either alone does nothing that anyone would notice. */
export function examineDispatch(files: Files, { maxAgents }: Settings): Finding[] {
  const listens = workflowPaths(files).some((path) => files.read(path)?.includes(DISPATCH_EVENT));
  if (maxAgents === 0)
    return listens
      ? [doubt(line`No agent starts until ${SETTINGS_PATH} has, say, ${code(MAX_AGENTS)}.`)]
      : [];
  return listens
    ? [fine(`Agents start by themselves, ${maxAgents} at a time.`)]
    : [
        fault(
          line`The settings ask for agents, but no workflow starts them. Run ${code("stepsync init --agent NAME --dispatch")}.`,
        ),
      ];
}
