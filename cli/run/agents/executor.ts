import { executorPrompt } from "../../../shared/loop/prompts.ts";
import { stepIn } from "../../../shared/loop/record.ts";
import { setFields } from "../../../shared/plan/edit.ts";
import { outputMatcher } from "../../../shared/plan/outputs.ts";
import { inState, type StepView } from "../../../shared/plan/state.ts";
import type { Workspace } from "../../../shared/plan/workspace.ts";
import { withPlansLocked } from "../../store.ts";
import { contentHash } from "../git/disk.ts";
import { definesPlans, mergeWork } from "../git/merge.ts";
import { prepareWorktree } from "../git/preparation.ts";
import { takeSnapshot } from "../git/snapshot.ts";
import { WorkingCopy } from "../git/working-copy.ts";
import { addWorktree, worktreePath } from "../git/worktrees.ts";
import type { OpenRun } from "../journal.ts";
import type { Loop } from "../loop.ts";
import { verifyBeforehand } from "../verdict/evidence.ts";
import { type AgentEnding, runAgent } from "./agent.ts";

export interface EndedRun {
  run: OpenRun;
  excuse: AgentEnding["excuse"];
}

/** Notes a run, and readies its work tree. Returns the agent's work to come, which `judgeRun` judges. */
export async function openRun(loop: Loop, id: string): Promise<{ ended: Promise<EndedRun> }> {
  const { home, options } = loop.setup;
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
  if (earlier && resumed && "conflicts" in resumed)
    loop.notices.add(
      `${id}: Its earlier work conflicts with the branch, and stays at ${home.keep(earlier)}.`,
    );
  delete refused[loop.key(id)];
  await withPlansLocked(run.folder, async (save) => save(draft.changes));

  return { ended: work(loop, run, draft.workspace, step, copy.shown) };
}

/** `shown` is the tree that the run's folder starts with. */
async function work(
  loop: Loop,
  run: OpenRun,
  workspace: Workspace,
  step: StepView,
  shown: string,
): Promise<EndedRun> {
  const { home, signal } = loop.setup;
  const { plan } = step;
  const checkout = home.at(run.folder);
  const end = ({ fault, excuse }: AgentEnding, withdrawn: boolean): EndedRun => {
    Object.assign(run, { withdrawn, ending: { fault, blameless: excuse !== undefined || signal.aborted } });
    loop.save();
    return { run, excuse };
  };

  const prepared =
    checkout !== home && plan.setup.length > 0 ? await prepareWorktree(loop, run, plan.setup) : shown;
  if (prepared === undefined) return end({ fault: undefined }, true);
  await verifyBeforehand(loop, run, step);
  if (signal.aborted) return end({ fault: undefined }, true);

  const planFile = workspace.files.realPath(plan.path);
  const planBefore = contentHash(checkout, planFile);
  const changedPlan = (): boolean => contentHash(checkout, planFile) !== planBefore;
  const changedFiles = (): string[] =>
    checkout.changedPaths(run.primed ?? prepared, takeSnapshot(loop, checkout).commit);
  const ending = await runAgent(loop, {
    folder: run.folder,
    path: plan.path,
    step: step.id,
    prompt: executorPrompt(workspace, step),
    checks: [step, ...inState(plan, "done")].flatMap(({ verify }) => verify),
    didWork: () => changedPlan() || changedFiles().some(outputMatcher(step.outputs)),
  });
  // A claim, a checkpoint or a commit of the agent's own is judged, however its run ended.
  const needsVerdict = (): boolean =>
    changedPlan() ||
    checkout.commitOf("HEAD") !== run.base ||
    changedFiles().some((path) => path !== planFile && definesPlans(workspace, path));
  return end(ending, ending.excuse !== undefined && !needsVerdict());
}
