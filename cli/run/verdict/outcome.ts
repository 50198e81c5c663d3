import { stepIn } from "../../../shared/loop/record.ts";
import type { Assessment } from "../../../shared/plan/evidence/assess.ts";
import { MISSING } from "../../../shared/plan/evidence/faults.ts";
import type { Evidence } from "../../../shared/plan/evidence/record.ts";
import { missingOutputs } from "../../../shared/plan/outputs.ts";
import { withPlansOf } from "../git/merge.ts";
import type { WorkingCopy } from "../git/working-copy.ts";
import type { OpenRun } from "../journal.ts";
import type { Loop } from "../loop.ts";
import { noteLeftOut, shortfalls } from "./checks.ts";
import type { Claim } from "./claim.ts";
import { assessTree, recordOf, withoutHarm } from "./evidence.ts";

export interface Outcome {
  /** The work to commit. */
  tree: string;
  /** Why the step is not done. There is none if it is. */
  reason?: string;
  hold?: string | undefined;
  progress?: boolean;
  /** The record of a step that is done. */
  evidence?: Evidence;
}

/** A run that is being judged. */
export interface Case {
  run: OpenRun;
  copy: WorkingCopy;
  claim: Claim;
}

export const CUT_OFF = { fault: "The loop was killed during this run.", blameless: true };

/** Whether the run has done its step. */
export async function outcomeOf(loop: Loop, judged: Case): Promise<Outcome> {
  const { run, copy, claim } = judged;
  const { draft, own, undone, incomplete, work } = claim;
  const { plans } = loop.journal;
  if ("conflict" in work) return { tree: plans, reason: work.conflict, hold: work.conflict };
  const step = stepIn(draft, run.step);

  if (own?.status !== "done") {
    const { fault } = run.ending ?? CUT_OFF;
    const files = copy.checkout.files(work.tree);
    const gainedOutput = missingOutputs(files, step).length < missingOutputs(draft.files, step).length;
    const worked = copy.checkout.changedPaths(plans, work.tree).length > 0;
    const ended = fault ?? (own?.hold ? `Held: ${own.hold}` : "The agent did not mark it done.");
    const reason = incomplete ? `${ended}\nAlso, ${incomplete}` : ended;
    return { ...work, reason, hold: own?.hold, progress: !undone && (gainedOutput || (worked && !fault)) };
  }
  if (incomplete) return { ...work, reason: `Marked done, but ${incomplete}` };
  if (step.waitsOn.length > 0)
    return {
      ...work,
      reason: `Marked done, but it waits on ${step.waitsOn.map(({ id }) => id).join(", ")}.`,
    };
  return checkWork(loop, judged, work.tree);
}

/** Checks the step's outputs and `verify` on the `candidate` tree. */
export async function checkWork(loop: Loop, { run, copy, claim }: Case, candidate: string): Promise<Outcome> {
  const { checkout } = copy;
  const step = stepIn(claim.draft, run.step);
  const { workspace } = claim.draft;
  const claimed = assessTree(loop, checkout, workspace, step, candidate);
  // Why an output is missing is told below, from the disk.
  const lack = claimed.faults.some(({ what }) => what === MISSING) ? undefined : lackIn(claimed);
  if (lack) return { tree: candidate, reason: `Marked done, but ${lack}` };
  await copy.showAsCommit(candidate);
  const shortfall = (await shortfalls(loop, checkout.folder, checkout.files(candidate), [step])).get(step);
  // The check may have written files too.
  const after = copy.snapshot();
  const incomplete = noteLeftOut(loop, after, run);
  const { tree, harm } = withoutHarm(
    loop,
    checkout,
    step,
    withPlansOf(checkout, workspace, loop.journal.plans, after.commit),
  );
  const lost = missingOutputs(checkout.files(tree), step);
  const found =
    checkout.changedPaths(candidate, tree).length > 0
      ? assessTree(loop, checkout, workspace, step, tree)
      : claimed;
  const failure =
    shortfall ??
    incomplete ??
    (lost.length > 0 ? `its verify command removes ${lost.join(", ")}.` : undefined) ??
    (harm.length > 0 ? `its checks did harm, which is undone: ${harm.slice(0, 5).join(" ")}` : lackIn(found));
  if (failure) return { tree, reason: `Marked done, but ${failure}` };
  return { tree, evidence: recordOf(loop, checkout, step, found.evidence, tree) };
}

function lackIn({ faults, unchanged }: Assessment): string | undefined {
  if (faults.length > 0) return `${faults.map(({ path, what }) => `${path} ${what}`).join(", and ")}.`;
  return unchanged ? "no output has changed since the step was planned." : undefined;
}
