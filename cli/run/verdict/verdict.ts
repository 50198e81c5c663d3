import { Draft } from "../../../shared/commands/draft.ts";
import { recordCompletion, withNotes } from "../../../shared/commands/progress.ts";
import { Refusal } from "../../../shared/commands/refusal.ts";
import {
  checkpointAfter,
  holdStep,
  logSession,
  oneLine,
  sendBack,
  stepIn,
} from "../../../shared/loop/record.ts";
import { NO_EVIDENCE } from "../../../shared/plan/evidence/record.ts";
import { type Advance, commitAccepted, commitPlans, land, propose } from "../git/branch.ts";
import { isRepository } from "../git/disk.ts";
import { offerToHooks, type Proposal } from "../git/hooks.ts";
import { withPlansOf } from "../git/merge.ts";
import { noteOutsideChanges } from "../git/outside-changes.ts";
import { WorkingCopy } from "../git/working-copy.ts";
import { removeWorktree, rescueOutputs } from "../git/worktrees.ts";
import type { OpenRun } from "../journal.ts";
import type { Loop } from "../loop.ts";
import { readClaim } from "./claim.ts";
import { type Case, CUT_OFF, checkWork, type Outcome, outcomeOf } from "./outcome.ts";
import { withdrawRun } from "./withdrawal.ts";

interface Verdict {
  outcome: Outcome;
  advance: Advance;
}

/** Judges a run whose agent has ended, and commits its work with the verdict. Safe to repeat after a crash. */
export async function judgeRun(loop: Loop, run: OpenRun): Promise<void> {
  const { home } = loop.setup;
  if (!run.saved && !isRepository(run.folder)) loop.tally(run.step).idle++;
  else while (!run.saved) await (run.withdrawn ? withdrawRun : reachVerdict)(loop, run);
  if (run.folder !== home.folder) removeWorktree(loop, run);
  loop.save({ runs: loop.journal.runs.filter((each) => each !== run) });
}

async function reachVerdict(loop: Loop, run: OpenRun): Promise<void> {
  const { home } = loop.setup;
  const copy = new WorkingCopy(loop, home.at(run.folder));
  if (!copy.isHome) await noteOutsideChanges(loop);
  const { tip } = loop.journal;
  const judged = { run, copy, claim: await readClaim(loop, copy, run) };
  const { outcome, advance } = await commitOutcome(loop, judged).catch(async (thrown) => {
    await copy.setHead(copy.checkout.git("merge-base", "HEAD", tip));
    throw thrown;
  });
  if (!copy.isHome) {
    await noteOutsideChanges(loop);
    // A person has committed meanwhile, so the work is merged and checked again.
    if (loop.journal.tip !== tip) return;
    rescueOutputs(home, copy.checkout, stepIn(judged.claim.draft, run.step));
  }
  run.saved = copy.shown;
  keepScore(loop, judged, outcome);
  await land(loop, copy.isHome ? copy : new WorkingCopy(loop), advance);
}

async function commitOutcome(loop: Loop, judged: Case): Promise<Verdict> {
  const { checkout } = judged.copy;
  const { workspace } = judged.claim.draft;
  let outcome = await outcomeOf(loop, judged);
  if (outcome.reason) return commitCheckpoint(loop, judged, outcome);

  const answer = await offerToHooks(loop, judged.copy, proposal(loop, judged, outcome));
  if (answer.badMessage) {
    throw new Refusal(
      `"${judged.run.step}" is done, but ${answer.refusal?.trim()}`,
      "Run this again with a --commit-message that the hook accepts. The work is kept.",
    );
  }
  const tree = withPlansOf(checkout, workspace, loop.journal.plans, answer.tree);
  if (answer.refusal) outcome = { tree, reason: `Marked done, but ${answer.refusal}` };
  else if (checkout.changedPaths(outcome.tree, tree).length > 0)
    outcome = await checkWork(loop, judged, tree);
  if (outcome.reason) return commitCheckpoint(loop, judged, outcome);
  const checked = withPlansOf(checkout, workspace, answer.tree, outcome.tree);
  return { outcome, advance: commitAccepted(loop, { ...answer, tree: checked }) };
}

/** Unfinished work that the hooks refuse stays off the branch, and comes back in the step's next run. */
async function commitCheckpoint(loop: Loop, judged: Case, outcome: Outcome): Promise<Verdict> {
  const { run, copy } = judged;
  const { tip, plans, refused } = loop.journal;
  if (copy.checkout.changedPaths(plans, outcome.tree).length === 0)
    return { outcome, advance: await commitPlans(loop, copy, proposal(loop, judged, outcome)) };
  const answer = await offerToHooks(loop, copy, proposal(loop, judged, outcome));
  if (!answer.refusal) return { outcome, advance: commitAccepted(loop, answer) };

  const commit = copy.checkout.commit(answer.tree, tip, answer.message);
  const where = `The hooks refuse its work, which is kept at ${copy.checkout.keep(commit)}.`;
  refused[loop.key(run.step)] = commit;
  loop.save();
  loop.notices.add(`${run.step}: ${where}`);
  const why = outcome.reason?.includes(answer.refusal) ? "" : `\nWhy: ${answer.refusal}`;
  return commitCheckpoint(loop, judged, {
    ...outcome,
    tree: plans,
    reason: `${outcome.reason}\n${where}${why}`,
  });
}

const summaryOf = ({ undone }: Case["claim"], { reason }: Outcome): string =>
  [reason ? oneLine(reason) : "Done.", undone ?? []].flat().join(" ");

/** The commit that records an outcome. The claim's draft stays as it is, since the hooks may change the outcome. */
function proposal(loop: Loop, { run, copy, claim }: Case, outcome: Outcome): Proposal {
  const { tree, reason, hold, evidence = NO_EVIDENCE } = outcome;
  const { own, undone } = claim;
  const draft = new Draft(
    { ...claim.draft.workspace, files: copy.checkout.files(tree) },
    claim.draft.context,
  );
  draft.planOption = claim.draft.planOption;
  for (const { path, text } of claim.draft.changes) draft.write(path, text);

  const step = stepIn(draft, run.step);
  if (reason) sendBack(draft, step, checkpointAfter(step, own), [reason, undone ?? []].flat());
  else recordCompletion(draft, step, own && withNotes(own.summary, own), { evidence, waived: [] });
  if (hold) holdStep(draft, stepIn(draft, run.step), hold);
  logSession(draft, `${step.id}: ${summaryOf(claim, outcome)}`);
  return propose(loop, tree, draft, {
    subject: `${reason ? "checkpoint" : "complete"} ${step.id}: ${step.name}`,
    step: step.id,
    body: reason ? oneLine(reason) : own?.summary,
  });
}

function keepScore(loop: Loop, { run, claim }: Case, outcome: Outcome): void {
  const { reason, hold, progress } = outcome;
  const summary = summaryOf(claim, outcome);
  const tally = loop.tally(run.step);
  if (!(run.ending ?? CUT_OFF).blameless) {
    tally.runs++;
    if (reason) Object.assign(tally, { idle: progress ? 0 : tally.idle + 1, reason: oneLine(summary) });
  }
  if (hold) Object.assign(tally, { runs: 0, idle: 0 });
  if (!reason) loop.finished.add(run.step);
  if (!reason) tally.effort = undefined;
  for (const note of outcome.evidence?.notes ?? []) loop.notices.add(`${run.step}: ${note}`);
  if (claim.undone) loop.notices.add(`${run.step}: ${claim.undone}`);
  loop.say(`${run.step}: ${summary}`);
}
