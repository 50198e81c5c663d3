import type { Report } from "../../shared/commands/command.ts";
import type { Draft } from "../../shared/commands/draft.ts";
import { memoryOf, type Past } from "../../shared/recall/memory.ts";
import { readHistory } from "./history.ts";
import { readJournal, remember } from "./journal.ts";

/** Claude Code and Codex each tell the commands that they run which session it is. */
export function readPast(root: string, env: NodeJS.ProcessEnv, session: string | undefined): Past {
  const own = session || env.CLAUDE_CODE_SESSION_ID || env.CLAUDE_SESSION_ID || env.CODEX_THREAD_ID;
  const journal = readJournal(root).filter((memory) => !own || memory.session !== own);
  return { memories: [...journal, ...readHistory(root)], nowMs: Date.now() };
}

/** Gives a saved checkpoint its time, and keeps it although it may be replaced before any commit. */
export function rememberSave(root: string, { workspace }: Draft, report: Report): void {
  const { plan, step } = report.data() as { plan: string; step: { id: string } };
  const saved = workspace.plans.find(({ name }) => name === plan)?.byId.get(step.id);
  const [memory] = saved ? memoryOf(plan, saved, "a save in this work tree", Date.now()) : [];
  if (memory) remember(root, memory);
}
