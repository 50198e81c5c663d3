import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Files } from "../../../shared/plan/files.ts";
import { quoted } from "../../../shared/render/command-words.ts";
import { CLAUDE_ASKS, CLAUDE_CONSENT_HOOK, GRANTED_COMMANDS } from "../../setup/grants.ts";
import { JsonSettings } from "../../setup/json-settings.ts";

/** What one start of an agent depends on. */
export interface Launch {
  /** The plan's `verify` commands. */
  checks: string[];
  /** The repository as it was when the loop started, so that no agent widens the next one's rights. */
  project: Files;
  /** Where to put a file of settings. It goes by this name, with an extension. */
  scratch: string;
  env: NodeJS.ProcessEnv;
  maxCostUsd: number | undefined;
}

export interface Preset {
  /** Reads its prompt from standard input and may edit the work tree. Its other checks stay on. */
  command(launch: Launch): string;
  /** The words that run any program with the rights that the agent's own commands have. */
  sandbox?: string;
  /** It reports tokens, and no cost. */
  unpriced?: true;
  /** The user's own command, which need not print events. */
  custom?: true;
}

/** The prompt asks for the project's tests, which need not be any step's `verify`. */
const TEST_COMMANDS = [
  ...[
    "npm",
    "npm run",
    "pnpm",
    "yarn",
    "bun",
    "deno",
    "cargo",
    "go",
    "make",
    "dotnet",
    "mvn",
    "./gradlew",
  ].map((runner) => `${runner} test`),
  ...["node --test", "pytest", "python -m pytest", "python3 -m pytest"],
];

const CHAINED = /(?:'[^']*'|"(?:\\.|[^"\\])*"|[<>]&|[^;&|\n])+/g;

/** The starts of the commands that an agent may run. It judges each command of a chain by itself. */
function granted(checks: string[]): string[] {
  const parts = checks.flatMap((check) => check.match(CHAINED) ?? []).map((part) => part.trim());
  return [...new Set([...GRANTED_COMMANDS, ...TEST_COMMANDS, ...parts.filter(Boolean)])];
}

const CLAUDE_SETTINGS = ".claude/settings.json";

function claude({ checks, project, scratch, maxCostUsd }: Launch): string {
  const escaped = (command: string): string => command.replace(/[\\()]/g, "\\$&");
  // It ignores the project's own list until someone has trusted the folder, which nobody has in CI.
  const own = new JsonSettings(CLAUDE_SETTINGS, project.read(CLAUDE_SETTINGS)).get(
    ["permissions", "allow"],
    "array",
  );
  const allow = [
    ...granted(checks).map((command) => `Bash(${escaped(command)} *)`),
    ...checks.map((check) => `Bash(${escaped(check)})`),
    ...Object.values(own ?? []),
  ];
  const file = `${scratch}.json`;
  writeFileSync(
    file,
    JSON.stringify({
      permissions: { allow, ask: CLAUDE_ASKS },
      hooks: { PreToolUse: [CLAUDE_CONSENT_HOOK] },
    }),
  );
  const cap = maxCostUsd === undefined ? "" : ` --max-budget-usd ${maxCostUsd.toFixed(4)}`;
  return `claude --print --permission-mode acceptEdits --output-format stream-json --verbose --settings ${quoted(file)}${cap}`;
}

function gemini({ checks, scratch, env }: Launch): string {
  const rule = (...rows: string[]): string =>
    ["[[rule]]", 'toolName = "run_shell_command"', ...rows, ""].join("\n");
  const file = `${scratch}.toml`;
  writeFileSync(
    file,
    rule(
      `commandPrefix = ${JSON.stringify(granted(checks))}`,
      'decision = "allow"',
      "allowRedirection = true",
      "priority = 0",
    ) + rule("argsPattern = '(?i)stepsync .*--(remote|force)'", 'decision = "deny"', "priority = 999"),
  );
  // `--policy` takes the place of the user's own policies, so they are named too.
  const own = join(env.GEMINI_CLI_HOME ?? env.HOME ?? "", ".gemini/policies");
  return `gemini --skip-trust --approval-mode auto_edit --output-format stream-json --policy ${quoted(own)} --policy ${quoted(file)}`;
}

export const PRESETS = new Map<string, Preset>([
  ["claude", { command: claude }],
  [
    "codex",
    {
      command: () => "codex exec --sandbox workspace-write --json -",
      sandbox: "codex sandbox -c sandbox_mode=workspace-write --",
      unpriced: true,
    },
  ],
  ["gemini", { command: gemini, unpriced: true }],
]);
