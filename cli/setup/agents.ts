import * as z from "zod/mini";
import { UsageError } from "../../shared/commands/refusal.ts";
import { code, line } from "../../shared/render/text.ts";
import { editSection } from "./json-section.ts";
import type { Scaffold } from "./scaffold.ts";
import { SKILL } from "./skill.ts";

interface Agent {
  skill: string;
  /** Both agents take hooks in one form. */
  hooks: string;
  addServer(scaffold: Scaffold): void;
  /** What the user must do before the agent uses them. */
  approval: string;
}

export const AGENTS = new Map<string, Agent>([
  [
    "claude",
    {
      skill: ".claude/skills/project/SKILL.md",
      hooks: ".claude/settings.json",
      addServer: addClaudeServer,
      approval: "Start Claude Code afresh, and approve the stepsync MCP server when it asks.",
    },
  ],
  [
    "codex",
    {
      skill: ".agents/skills/project/SKILL.md",
      hooks: ".codex/hooks.json",
      addServer: addCodexServer,
      approval: "In Codex, trust this project, and review the new hooks with /hooks. The skill is $project.",
    },
  ],
]);

const HOOK_EVENTS = ["SessionStart", "Stop", "PreCompact"];
const HOOK = { type: "command", command: "stepsync hook", timeout: 10 };

/** Also true of `npx stepsync hook`, or whatever else the user has made of it. */
export const runsHook = (text: string): boolean => /stepsync\S* hook\b/.test(text);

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

  editSection(scaffold, agent.hooks, "hooks", z.array(z.unknown()), (hooks) => {
    for (const event of HOOK_EVENTS) {
      const groups = hooks[event] ?? [];
      if (!runsHook(JSON.stringify(groups))) hooks[event] = [...groups, { hooks: [HOOK] }];
    }
  });
  agent.addServer(scaffold);
  if (scaffold.changes.length > before) scaffold.notes.push([agent.approval]);
}

function addClaudeServer(scaffold: Scaffold): void {
  editSection(scaffold, ".mcp.json", "mcpServers", z.unknown(), (servers) => {
    servers.stepsync ??= { command: "stepsync", args: ["mcp"] };
  });
}

function addCodexServer(scaffold: Scaffold): void {
  const path = ".codex/config.toml";
  const old = scaffold.files.read(path) ?? "";
  if (/^[^#\n]*(?:mcp_servers\W+stepsync\b(?!-)|\bstepsync["']?[ \t]*[=.])/m.test(old)) return;
  // TOML lets nothing be added to an inline table.
  if (/^[ \t]*"?mcp_servers"?[ \t]*=/m.test(old)) {
    const entry = code('stepsync = { command = "stepsync", args = ["mcp"] }');
    scaffold.notes.push(line`Add ${entry} to mcp_servers in ${path}.`);
    return;
  }
  scaffold.append(path, [
    ...(old ? [""] : []),
    "[mcp_servers.stepsync]",
    'command = "stepsync"',
    'args = ["mcp"]',
  ]);
}
