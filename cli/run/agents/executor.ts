import { executorPrompt } from "../../../shared/loop/prompts.ts";
import { stepIn } from "../../../shared/loop/record.ts";
import { setFields } from "../../../shared/plan/edit.ts";
import { withPlansLocked } from "../../store.ts";
import { mergeWork } from "../git/merge.ts";
import { WorkingCopy } from "../git/working-copy.ts";
import { addWorktree, worktreePath } from "../git/worktrees.ts";
import type { OpenRun } from "../journal.ts";
import type { Loop } from "../loop.ts";
import { verifyBeforehand } from "../verdict/evidence.ts";
import { type AgentEnding, runAgent } from "./agent.ts";

export interface EndedRun {
  run: OpenRun;
  unstartable: boolean;
}

/** Notes a run, and readies its work tree. Returns the agent's work to come, which `judgeRun` judges. */
export async function openRun(loop: Loop, id: string): Promise<{ ended: Promise<EndedRun> }> {
  const { home, options, signal } = loop.setup;
  const { tip, plans, refused } = loop.journal;
  const alone = options.parallel === 1;
  const draft = await loop.draft();
  const pending = stepIn(draft, id);
  const step = draft.editStep(pending, [setFields(pending, { status: "in_progress" })]);

  const run: OpenRun = { step: id, base: tip, plans, folder: alone ? home.folder : worktreePath(home, id) };
  loop.save({ runs: [...loop.journal.runs, run] });
  if (!alone) addWorktree(home, run.folder, tip);
  const earlier = refused[loop.key(id)];
  const resumed = earlier === undefined ? undefined : mergeWork(home, draft.workspace, earlier, loop.journal);
  const copy = new WorkingCopy(loop, home.at(run.folder), alone ? plans : tip);
  copy.show(resumed && "tree" in resumed ? resumed.tree : plans);
  delete refused[loop.key(id)];
  await withPlansLocked(run.folder, async (save) => save(draft.changes));

  const prompt = executorPrompt(draft.workspace, step);
  const work = async (): Promise<AgentEnding> => {
    await verifyBeforehand(loop, run, step);
    if (signal.aborted) return { fault: "The loop was interrupted.", unstartable: false };
    return runAgent(loop, { ...run, path: step.plan.path, prompt });
  };
  const ended = work().then(({ fault, unstartable }) => {
    run.ending = { fault, blameless: unstartable || signal.aborted };
    loop.save();
    return { run, unstartable };
  });
  return { ended };
}
