import { UsageError } from "../../shared/commands/refusal.ts";
import type { Files } from "../../shared/plan/files.ts";
import { code, line } from "../../shared/render/text.ts";
import { JsonSettings } from "./json-settings.ts";
import type { Scaffold } from "./scaffold.ts";
import { CLAUDE_SERVERS, CODEX_SERVERS, hasServer, type ServerList } from "./servers.ts";
import { SKILL } from "./skill.ts";

interface Agent {
  skill: string;
  /** Both agents take hooks in one form. */
  hooks: string;
  servers: ServerList;
  /** What the user must do before the agent uses them. */
  approval: string;
}

const AGENTS = new Map<string, Agent>([
  [
    "claude",
    {
      skill: ".claude/skills/project/SKILL.md",
      hooks: ".claude/settings.json",
      servers: CLAUDE_SERVERS,
      approval: "Start Claude Code afresh, and approve the stepsync MCP server when it asks.",
    },
  ],
  [
    "codex",
    {
      skill: ".agents/skills/project/SKILL.md",
      hooks: ".codex/hooks.json",
      servers: CODEX_SERVERS,
      approval: "In Codex, trust this project, and review the new hooks with /hooks. The skill is $project.",
    },
  ],
]);

const HOOK_EVENTS = ["SessionStart", "Stop", "PreCompact"];
const HOOK = { type: "command", command: "stepsync hook", timeout: 10 };

/** Also true of `npx stepsync hook`, or whatever else the user has made of it. */
const runsHook = (settings: JsonSettings, event: string): boolean =>
  /stepsync\S* hook\b/.test(JSON.stringify(settings.get(["hooks", event], "array") ?? []));

const hookSettings = ({ hooks }: Agent, files: Files): JsonSettings =>
  new JsonSettings(hooks, files.read(hooks));

export function addAgent(scaffold: Scaffold, name: string): void {
  const agent = AGENTS.get(name.toLowerCase());
  if (!agent)
    throw new UsageError(line`${code(name)} is not an agent that init knows. Write claude or codex.`);
  const before = scaffold.changes.length;

  const skill = scaffold.files.read(agent.skill);
  if (skill === undefined) scaffold.put(agent.skill, SKILL);
  else if (!skill.includes("stepsync"))
    scaffold.notes.push([
      `${agent.skill} is another skill, so it stays. To replace it, delete it and run init again.`,
    ]);

  const settings = hookSettings(agent, scaffold.files);
  for (const event of HOOK_EVENTS)
    if (!runsHook(settings, event)) settings.push(["hooks", event], { hooks: [HOOK] });
  scaffold.edit(agent.hooks, settings.text);
  if (!hasServer(agent.servers, scaffold.files)) agent.servers.add(scaffold);
  if (scaffold.changes.length > before) scaffold.notes.push([agent.approval]);
}

/** The agents that start stepsync here, each with its files that do not. Throws `UnreadableFile`. */
export function agentsInUse(files: Files): { name: string; lacking: string[] }[] {
  return [...AGENTS].flatMap(([name, agent]) => {
    // The settings of an agent that has never heard of stepsync are not ours to judge.
    if (![agent.hooks, agent.servers.path].some((path) => files.read(path)?.includes("stepsync"))) return [];
    const settings = hookSettings(agent, files);
    const lacking = [
      ...(HOOK_EVENTS.some((event) => runsHook(settings, event)) ? [] : [`hook in ${agent.hooks}`]),
      ...(hasServer(agent.servers, files) ? [] : [`MCP server in ${agent.servers.path}`]),
    ];
    return lacking.length < 2 ? { name, lacking } : [];
  });
}
