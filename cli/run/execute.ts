import { executorPrompt } from "../../shared/loop/prompts.ts";
import { stepIn } from "../../shared/loop/record.ts";
import { setFields } from "../../shared/plan/edit.ts";
import { withPlansLocked } from "../store.ts";
import { runAgent } from "./agent.ts";
import type { OpenRun } from "./journal.ts";
import { landBesideStrays } from "./land.ts";
import type { Loop } from "./loop.ts";
import { addWorktree, worktreePath } from "./worktrees.ts";

export interface EndedRun {
  run: OpenRun;
  unstartable: boolean;
}

/** Has an agent work on a step. What it did is judged by `settle`. */
export async function execute(loop: Loop, id: string): Promise<EndedRun> {
  const { home, options, signal } = loop.setup;
  const alone = options.parallel === 1;
  if (alone && home.changes) landBesideStrays(loop, (await loop.draft()).workspace, loop.journal.tip);
  const base = loop.journal.tip;
  const draft = await loop.draft(base);
  const pending = stepIn(draft, id);
  const step = draft.editStep(pending, [setFields(pending, { status: "in_progress" })]);

  const run: OpenRun = { step: id, base, folder: alone ? home.folder : worktreePath(home, id, base) };
  loop.save({ runs: [...loop.journal.runs, run] });
  if (!alone) addWorktree(home, run.folder, base);
  await withPlansLocked(run.folder, async (save) => save(draft.changes));

  const prompt = executorPrompt(draft.workspace, step);
  const { fault, unstartable } = await runAgent(loop, { ...run, path: step.plan.path, prompt });
  run.ending = { fault, blameless: unstartable || signal.aborted };
  loop.save();
  return { run, unstartable };
}
