import { COMMANDS } from "../../shared/commands/table.ts";

/** What an agent may run unasked: the commands that stay within the work tree and run nobody's code. */
export const GRANTED_COMMANDS = [
  ...COMMANDS.map(({ name }) => name),
  "check",
  "import",
  "emit-update-plan",
  "help",
].map((name) => `stepsync ${name}`);

/** Claude Code's "ask" outranks its "allow". These hold where hooks are off, and the hook knows the other spellings. */
export const CLAUDE_ASKS = ["*--force*", "*--remote*", "check *-verify*", "complete *-verify*"].map(
  (words) => `Bash(stepsync ${words})`,
);

/** A `stepsync hook` entry of an agent's settings. */
export const hookEntry = (timeout: number, matcher?: string): object => ({
  ...(matcher && { matcher }),
  hooks: [{ type: "command", command: "stepsync hook", timeout }],
});

export const CLAUDE_CONSENT_HOOK = hookEntry(10, "Bash|mcp__stepsync__.*");
