import { UsageError } from "../../shared/commands/refusal.ts";
import type { Files } from "../../shared/plan/files.ts";
import { code, line } from "../../shared/render/text.ts";
import { CLAUDE_ASKS, CLAUDE_CONSENT_HOOK, GRANTED_COMMANDS, hookEntry } from "./grants.ts";
import { JsonSettings } from "./json-settings.ts";
import type { Scaffold } from "./scaffold.ts";
import { CODEX_SERVERS, enablePlanPanel, hasServer, jsonServers, type ServerList } from "./servers.ts";
import { isUntouchedSkill, SKILL } from "./skill.ts";
import { CLAUDE_TRUST, CODEX_TRUST, GEMINI_TRUST, type TrustStore } from "./trust.ts";

interface Agent {
  skill: string;
  /** The JSON file for its hooks and rules. */
  settings: string;
  /** Our entry for each event. */
  hooks: Record<string, object>;
  /** Lists of permission rules, each with its place in the settings. */
  rules: [keys: [string, string], rules: string[]][];
  servers: ServerList;
  /** Whatever else it needs. */
  finish?(scaffold: Scaffold): void;
  trust: TrustStore;
  /** What it ignores in a folder that its user has not trusted. */
  needsTrust: string;
  /** What the user must do before the agent uses all this. */
  approval: string;
}

const SESSION_HOOKS = { SessionStart: hookEntry(10), Stop: hookEntry(10), PreCompact: hookEntry(10) };
const SHARED_SKILL = ".agents/skills/project/SKILL.md";
const GEMINI_SETTINGS = ".gemini/settings.json";
const GEMINI_TIMEOUT_MS = 10_000;

export const AGENTS = new Map<string, Agent>([
  [
    "claude",
    {
      skill: ".claude/skills/project/SKILL.md",
      settings: ".claude/settings.json",
      hooks: {
        ...SESSION_HOOKS,
        PreToolUse: CLAUDE_CONSENT_HOOK,
        PostToolUse: hookEntry(10, "ExitPlanMode"),
      },
      rules: [
        [
          ["permissions", "allow"],
          [...GRANTED_COMMANDS.map((command) => `Bash(${command} *)`), "mcp__stepsync"],
        ],
        [["permissions", "ask"], CLAUDE_ASKS],
      ],
      servers: jsonServers(".mcp.json"),
      trust: CLAUDE_TRUST,
      needsTrust: "the commands that .claude/settings.json allows",
      approval:
        "Start Claude Code afresh, trust this folder, and approve the stepsync MCP server when it asks.",
    },
  ],
  [
    "codex",
    {
      skill: SHARED_SKILL,
      settings: ".codex/hooks.json",
      hooks: SESSION_HOOKS,
      // Its sandbox runs commands unasked, and a rule that allows one would take it out of the sandbox.
      rules: [],
      servers: CODEX_SERVERS,
      finish: enablePlanPanel,
      trust: CODEX_TRUST,
      needsTrust: "the hooks and the MCP server",
      approval: "In Codex, trust this project, and review the new hooks with /hooks. The skill is $project.",
    },
  ],
  [
    "gemini",
    {
      skill: SHARED_SKILL,
      settings: GEMINI_SETTINGS,
      hooks: {
        SessionStart: hookEntry(GEMINI_TIMEOUT_MS),
        AfterAgent: hookEntry(GEMINI_TIMEOUT_MS),
        PreCompress: hookEntry(GEMINI_TIMEOUT_MS),
        BeforeTool: hookEntry(GEMINI_TIMEOUT_MS, "run_shell_command"),
      },
      rules: [[["tools", "allowed"], GRANTED_COMMANDS.map((command) => `run_shell_command(${command})`)]],
      servers: jsonServers(GEMINI_SETTINGS),
      trust: GEMINI_TRUST,
      needsTrust: "the skill, the hooks and the MCP server",
      approval: "Start Gemini CLI afresh, and trust this folder when it asks.",
    },
  ],
]);

/** Also true of `npx stepsync hook`, or whatever else the user has made of it. */
const runsHook = (settings: JsonSettings, event: string): boolean =>
  /stepsync\S* hook\b/.test(JSON.stringify(settings.get(["hooks", event], "array") ?? []));

export function addAgent(scaffold: Scaffold, name: string): void {
  const agent = AGENTS.get(name.toLowerCase());
  if (!agent)
    throw new UsageError(line`${code(name)} is not an agent that init knows. Write gemini, claude or codex.`);
  const before = scaffold.changes.length;

  const skill = scaffold.read(agent.skill);
  if (skill === undefined) scaffold.put(agent.skill, SKILL);
  else if (!skill.includes("stepsync"))
    scaffold.notes.push([
      `${agent.skill} is another skill, so it stays. To replace it, delete it and run init again.`,
    ]);

  const settings = new JsonSettings(agent.settings, scaffold.read(agent.settings));
  for (const [event, entry] of Object.entries(agent.hooks))
    if (!runsHook(settings, event)) settings.push(["hooks", event], entry);
  for (const [keys, rules] of agent.rules) {
    const present = Object.values(settings.get(keys, "array") ?? []);
    for (const rule of rules) if (!present.includes(rule)) settings.push(keys, rule);
  }
  scaffold.edit(agent.settings, settings.text);
  if (!hasServer(agent.servers, scaffold)) agent.servers.add(scaffold);
  agent.finish?.(scaffold);
  if (scaffold.changes.length > before) scaffold.notes.push([agent.approval]);
}

/** Upgrades the skills that are there, whichever agents `init` was given. */
export function updateSkills(scaffold: Scaffold): void {
  for (const path of new Set([...AGENTS.values()].map(({ skill }) => skill))) {
    // A file that cannot be read is not ours, and must not stop someone who asked for no agent.
    const skill = scaffold.files.peek(path) ?? "";
    if (isUntouchedSkill(skill)) scaffold.put(path, SKILL);
    else if (skill.includes("stepsync"))
      scaffold.notes.push(
        line`${path} has your changes, so it stays. For this version's, delete it and run ${code("stepsync init --agent NAME")}.`,
      );
  }
}

export interface AgentInUse extends Pick<Agent, "trust" | "needsTrust"> {
  name: string;
  /** Its files that do not start stepsync. */
  lacking: string[];
}

/** The agents that start stepsync here. Throws `UnreadableFile`. */
export function agentsInUse(files: Files): AgentInUse[] {
  return [...AGENTS].flatMap(([name, agent]) => {
    // The settings of an agent that has never heard of stepsync are not ours to judge.
    if (![agent.settings, agent.servers.path].some((path) => files.read(path)?.includes("stepsync")))
      return [];
    const settings = new JsonSettings(agent.settings, files.read(agent.settings));
    const lacking = [
      ...(Object.keys(agent.hooks).some((event) => runsHook(settings, event))
        ? []
        : [`hook in ${agent.settings}`]),
      ...(hasServer(agent.servers, files) ? [] : [`MCP server in ${agent.servers.path}`]),
    ];
    return lacking.length < 2 ? { ...agent, name, lacking } : [];
  });
}
