import { completeStep } from "../../shared/commands/progress.ts";
import { holdStep, logSession, oneLine, sendBack, stepIn } from "../../shared/loop/record.ts";
import { missingOutputs } from "../../shared/plan/outputs.ts";
import { Checkout } from "./checkout.ts";
import { type Collected, collect } from "./collect.ts";
import { withPlansOf } from "./gather.ts";
import { shortfalls } from "./inspect.ts";
import type { OpenRun } from "./journal.ts";
import { commitDraft, land, landBesideStrays } from "./land.ts";
import type { Loop } from "./loop.ts";
import { isWorktree, removeWorktree, rescueOutputs } from "./worktrees.ts";

interface Outcome {
  /** The work to commit. */
  tree: string;
  /** Why the step is not done. There is none if it is. */
  reason?: string;
  hold?: string | undefined;
  progress?: boolean;
}

const CUT_OFF = { fault: "The loop was killed during this run.", blameless: true };

/** Judges a run whose agent has ended, and commits its work with the verdict. Safe to repeat after a crash. */
export async function settle(loop: Loop, run: OpenRun): Promise<void> {
  const { home, terminal } = loop.setup;
  if (run.result && home.contains(loop.journal.branch, run.result)) loop.save({ tip: run.result });
  else if (isWorktree(run.folder)) await commitVerdict(loop, new Checkout(run.folder, terminal.env), run);
  else loop.tally(run.step).idle++;
  if (run.folder !== home.folder) removeWorktree(home, run.folder);
  loop.save({ runs: loop.journal.runs.filter((each) => each !== run) });
}

async function commitVerdict(loop: Loop, checkout: Checkout, run: OpenRun): Promise<void> {
  const { home } = loop.setup;
  const collected = await collect(loop, checkout, run);
  const { draft, own, undone } = collected;
  const { tree, reason, hold, progress } = await judgeRun(loop, checkout, run, collected);

  draft.workspace = { ...draft.workspace, files: checkout.files(tree) };
  const step = stepIn(draft, run.step);
  const remarks = [reason, undone].filter((remark) => remark !== undefined);
  if (reason) sendBack(draft, step, own?.checkpoint ?? step.checkpoint, remarks);
  else completeStep(draft, step, own?.summary, false);
  if (hold) holdStep(draft, stepIn(draft, run.step), hold);
  const verdict = [reason ? oneLine(reason) : "Done.", undone ?? []].flat().join(" ");
  logSession(draft, `${step.id}: ${verdict}`);

  const body = reason ? oneLine(reason) : (own?.summary ?? "");
  const subject = oneLine(`${reason ? "Checkpoint" : "Complete"} ${step.id}: ${step.name}`);
  run.result = commitDraft(loop, checkout, tree, draft, `${subject}\n\n${body}`.trim());
  loop.save();
  if (run.folder === home.folder) land(loop, run.result);
  else {
    rescueOutputs(home, checkout, step);
    landBesideStrays(loop, draft.workspace, run.result);
  }

  const tally = loop.tally(step.id);
  if (!(run.ending ?? CUT_OFF).blameless) {
    tally.runs++;
    if (reason) Object.assign(tally, { idle: progress ? 0 : tally.idle + 1, reason: oneLine(verdict) });
  }
  if (hold) Object.assign(tally, { runs: 0, idle: 0 });
  if (!reason) loop.finished.add(step.id);
  if (undone) loop.notices.add(`${step.id}: ${undone}`);
  loop.say(`${step.id}: ${verdict}`);
}

async function judgeRun(
  loop: Loop,
  checkout: Checkout,
  run: OpenRun,
  collected: Collected,
): Promise<Outcome> {
  const { tip, branch } = loop.journal;
  const { draft, own, undone, work } = collected;
  if ("conflict" in work) return { tree: tip, reason: work.conflict, hold: work.conflict };
  const step = stepIn(draft, run.step);
  const files = checkout.files(work.tree);

  if (own?.status !== "done") {
    const { fault } = run.ending ?? CUT_OFF;
    const gainedOutput = missingOutputs(files, step).length < missingOutputs(draft.files, step).length;
    const worked = checkout.differences(tip, work.tree).length > 0;
    const reason = fault ?? (own?.hold ? `Held: ${own.hold}` : "The agent did not mark it done.");
    return { ...work, reason, hold: own?.hold, progress: !undone && (gainedOutput || (worked && !fault)) };
  }
  if (step.waitsOn.length > 0)
    return {
      ...work,
      reason: `Marked done, but it waits on ${step.waitsOn.map(({ id }) => id).join(", ")}.`,
    };

  const candidate = checkout.commit(work.tree, tip, "Keep work that awaits its check");
  checkout.moveTo(candidate, run.folder === loop.setup.home.folder ? branch : undefined);
  const shortfall = (await shortfalls(loop, checkout.folder, files, [step])).get(step);
  // The check may have written files too.
  const tree = withPlansOf(checkout, draft.workspace, tip, checkout.stageAll());
  const lost = tree === work.tree ? [] : missingOutputs(checkout.files(tree), step);
  const failure = shortfall ?? (lost.length > 0 && `its verify command removes ${lost.join(", ")}.`);
  return failure ? { tree, reason: `Marked done, but ${failure}` } : { tree };
}
