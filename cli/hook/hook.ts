import { text } from "node:stream/consumers";
import { UsageError } from "../../shared/commands/refusal.ts";
import { type Fields, fieldsOf } from "../../shared/formats/fields.ts";
import { quoted } from "../../shared/render/command-words.ts";
import { openDraft } from "../local.ts";
import { LAST_SESSION, writeState } from "../state-files.ts";
import type { Terminal } from "../terminal.ts";
import { findRoot } from "../work-tree.ts";
import { saveAutomatically } from "./automatic.ts";
import { askIfNeeded } from "./consent.ts";
import { openingContext } from "./opening.ts";

const textOf = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);

async function readPayload(): Promise<Fields> {
  try {
    return fieldsOf(JSON.parse(process.stdin.isTTY ? "" : await text(process.stdin)));
  } catch {
    throw new UsageError(
      "hook expects an agent's event as JSON on standard input. `stepsync init --agent` sets it up.",
    );
  }
}

/** Silence means "go on". */
export async function hook(terminal: Terminal): Promise<undefined> {
  const output = await answer(await readPayload(), terminal);
  if (output) terminal.stdout.write(`${JSON.stringify(output)}\n`);
}

/** Where two names stand together, the second is Gemini CLI's. */
async function answer(payload: Fields, terminal: Terminal): Promise<object | undefined> {
  const hookEventName = textOf(payload.hook_event_name);
  const session = textOf(payload.session_id);
  // The payload follows the agent into a linked worktree.
  const root = findRoot(textOf(payload.cwd) ?? terminal.cwd);
  // Not as plain text: Codex takes that for broken JSON if it starts with a bracket, as the fence does.
  const tell = (additionalContext: string | undefined): object | undefined =>
    additionalContext ? { hookSpecificOutput: { hookEventName, additionalContext } } : undefined;

  switch (hookEventName) {
    case "SessionStart":
      if (session) writeState(root, LAST_SESSION, session);
      return tell(openingContext(root, await openDraft(root, terminal), payload.source === "compact"));
    case "Stop":
    case "AfterAgent":
    case "PreCompact":
    case "PreCompress":
      await saveAutomatically(root, terminal, {
        session: session || "unknown",
        trigger: textOf(payload.trigger) ? `${hookEventName} (${payload.trigger})` : hookEventName,
        lastMessage: textOf(payload.last_assistant_message ?? payload.prompt_response),
      });
      return undefined;
    case "PreToolUse":
    case "BeforeTool":
      return askIfNeeded(
        hookEventName,
        String(payload.tool_name),
        fieldsOf(payload.tool_input),
        terminal.env,
      );
    case "PostToolUse": {
      const file = payload.tool_name === "ExitPlanMode" && textOf(fieldsOf(payload.tool_response).filePath);
      return file
        ? tell(`To keep this plan across sessions: \`stepsync import ${quoted(file)}\``)
        : undefined;
    }
    default:
      return undefined;
  }
}
