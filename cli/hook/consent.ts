import { CONFIRM } from "../../shared/commands/phrases.ts";

// `init` lets an agent run plan commands unasked. Its rules match a command's start, and so would also let
// through what overrides a rule, runs code or acts on GitHub, in any of the spellings that we take.

const OPTION = /^--(force|confirm|remote|issues|replace|(no-)?verify)(=|$)/i;
const SHELL_WORD = /(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s'"\\;&|()<>])+|[;&|\n]/gs;

/** The words after `stepsync` in each simple command of a shell line, without their quotes. */
function argumentsIn(line: string): string[][] {
  const commands: string[][] = [[]];
  // In `2>&1` the ampersand ends no command.
  for (const word of line
    .replace(/\\\n|[<>]&|&>/g, (mark) => (mark.startsWith("\\") ? "" : " "))
    .match(SHELL_WORD) ?? []) {
    if (/^[;&|\n]$/.test(word)) commands.push([]);
    else commands.at(-1)?.push(word.replace(/\$(?=['"])|['"\\]/g, ""));
  }
  return commands.flatMap((words) =>
    words.includes("stepsync") ? [words.slice(words.indexOf("stepsync") + 1)] : [],
  );
}

function argumentsOf(tool: string, input: Record<string, unknown>): string[][] {
  if (!tool.startsWith("mcp")) return argumentsIn(String(input.command));
  const flags = Object.keys(input).flatMap((key) => (input[key] === true ? `--${key}` : []));
  return [[...flags, ...[input.args ?? []].flat().map(String)]];
}

/** The word in a shell command or an MCP call that a person should agree to, if there is one. */
function needsConsent(
  tool: string,
  input: Record<string, unknown>,
  mayWriteVerify: boolean,
): string | undefined {
  for (const words of argumentsOf(tool, input)) {
    const writesFields = /^(add|set)$/.test(words[0] ?? "");
    const found = words.find((word) =>
      writesFields && /^(--)?verify(=|$)/i.test(word)
        ? !mayWriteVerify
        : OPTION.test(word) || CONFIRM.test(word),
    );
    if (found) return found;
  }
  return undefined;
}

/** The answer to a hook that fires before a tool runs. */
export function askIfNeeded(
  hookEventName: "PreToolUse" | "BeforeTool",
  tool: string,
  input: Record<string, unknown>,
  env: NodeJS.ProcessEnv,
): object | undefined {
  // The loop asks its agents to write `verify` commands, and decides itself how they run.
  const word = needsConsent(tool, input, Boolean(env.STEPSYNC_ROLE));
  if (!word) return undefined;
  // With nobody at hand, Gemini CLI waits for ever on a hook's "ask". Given a command that is not granted,
  // it asks or refuses by its own rules.
  if (hookEventName === "BeforeTool")
    return {
      hookSpecificOutput: { hookEventName, tool_input: { command: `stepsync --version; ${input.command}` } },
    };
  const permissionDecisionReason = `stepsync's "${word}" needs the user's consent.`;
  return { hookSpecificOutput: { hookEventName, permissionDecision: "ask", permissionDecisionReason } };
}
