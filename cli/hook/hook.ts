import { text } from "node:stream/consumers";
import { UsageError } from "../../shared/commands/refusal.ts";
import { openDraft } from "../local.ts";
import { LAST_SESSION, writeState } from "../state-files.ts";
import type { Terminal } from "../terminal.ts";
import { findRoot } from "../work-tree.ts";
import { saveAutomatically } from "./automatic.ts";
import { openingContext } from "./opening.ts";

/** The fields that Claude Code and Codex both send. */
interface Payload {
  hook_event_name?: string;
  session_id?: string;
  cwd?: string;
  /** On SessionStart: startup, resume, clear or compact. */
  source?: string;
  /** On PreCompact: manual or auto. */
  trigger?: string;
}

async function readPayload(): Promise<Payload> {
  try {
    const payload: object = JSON.parse(process.stdin.isTTY ? "" : await text(process.stdin));
    return Object.fromEntries(Object.entries(payload).filter(([, value]) => typeof value === "string"));
  } catch {
    throw new UsageError(
      "hook expects an agent's event as JSON on standard input. `stepsync init --agent` sets it up.",
    );
  }
}

/** Only SessionStart takes context from a hook. For the other events, silence means "go on". */
export async function hook(terminal: Terminal): Promise<undefined> {
  const { hook_event_name: event, session_id: session, cwd, source, trigger } = await readPayload();
  // The payload follows the agent into a linked worktree.
  const root = findRoot(cwd ?? terminal.cwd);
  if (event === "Stop" || event === "PreCompact") {
    await saveAutomatically(root, terminal, session || "unknown", trigger ? `${event} (${trigger})` : event);
  } else if (event === "SessionStart") {
    if (session) writeState(root, LAST_SESSION, session);
    const additionalContext = openingContext(root, await openDraft(root, terminal), source === "compact");
    // Not as plain text: Codex takes that for broken JSON if it starts with a bracket, as the fence does.
    const output = { hookSpecificOutput: { hookEventName: event, additionalContext } };
    if (additionalContext) terminal.stdout.write(`${JSON.stringify(output)}\n`);
  }
}
