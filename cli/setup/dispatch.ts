import { readFileSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../../shared/commands/refusal.ts";
import { SETTINGS_PATH } from "../../shared/plan/settings.ts";
import { code, line } from "../../shared/render/text.ts";
import { AGENT_WORKFLOW_PATH, agentWorkflowText, CLI_COPY, HOSTED_AGENTS } from "./agent-workflow.ts";
import { plain, type Scaffold } from "./scaffold.ts";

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
  if (old === undefined || [...HOSTED_AGENTS.values()].some((each) => plain(old) === agentWorkflowText(each)))
    scaffold.put(AGENT_WORKFLOW_PATH, agentWorkflowText(hosted));
  else scaffold.notes.push(line`${AGENT_WORKFLOW_PATH} has your changes, so it stays.`);
  copyCli(scaffold);

  turnOn(scaffold);
  if (old === undefined)
    scaffold.notes.push(
      line`Once this is pushed, agents start on ready steps, at your cost. First add the repository secrets ${code(hosted.key)} and ${code("STEPSYNC_TOKEN")}, a token that can write contents and pull requests.`,
    );
}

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
