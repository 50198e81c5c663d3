/** The commands that the prompts name, and those that go with them. */
const PLAN_COMMANDS = "new add remove set-deps complete save hold reopen status show recall check".split(" ");

export interface Preset {
  /** Reads its prompt from standard input and may edit the work tree. Its other checks stay on. */
  command: string;
  /** The words that run any program with the rights that the agent's own commands have. */
  sandbox?: string;
}

export const PRESETS = new Map<string, Preset>([
  [
    "claude",
    {
      command: `claude --print --permission-mode acceptEdits --allowedTools ${PLAN_COMMANDS.map((name) => `'Bash(stepsync ${name}:*)'`).join(" ")}`,
    },
  ],
  [
    "codex",
    {
      command: "codex exec --sandbox workspace-write -",
      sandbox: "codex sandbox -c sandbox_mode=workspace-write --",
    },
  ],
]);
