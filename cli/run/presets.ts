/** The commands that the prompts name, and those that go with them. */
const PLAN_COMMANDS = "new add remove set-deps complete save hold reopen status show recall check".split(" ");

/** Each reads its prompt from standard input and may edit the work tree. Its other checks stay on. */
export const PRESETS = new Map([
  [
    "claude",
    `claude --print --permission-mode acceptEdits --allowedTools ${PLAN_COMMANDS.map((name) => `'Bash(stepsync ${name}:*)'`).join(" ")}`,
  ],
  ["codex", "codex exec --sandbox workspace-write -"],
]);
