import { logSession, oneLine, sendBack, stepIn } from "../../../shared/loop/record.ts";
import { inState, type StepView } from "../../../shared/plan/state.ts";
import { commitAccepted, land, landDraft, propose } from "../git/branch.ts";
import { offerToHooks } from "../git/hooks.ts";
import { withPlansOf } from "../git/merge.ts";
import { inPreparedWorktree } from "../git/preparation.ts";
import { WorkingCopy } from "../git/working-copy.ts";
import type { Loop } from "../loop.ts";
import { shortfalls } from "./checks.ts";

/** Later steps can break earlier ones. Checks them all again, and reopens those that no longer hold. */
export async function recheckDoneSteps(loop: Loop): Promise<boolean> {
  const { home, options } = loop.setup;
  loop.say("Checking every finished step again.");
  const draft = await loop.draft();
  const plan = draft.plan();
  const check = (folder: string): Promise<Map<StepView, string>> =>
    shortfalls(loop, folder, draft.files, inState(plan, "done"));
  const atHome = async (): Promise<Map<StepView, string>> => {
    loop.occupyHome();
    const found = await check(home.folder);
    await keepWhatChecksWrote(loop);
    return found;
  };
  // What the steps installed in their worktrees is not in the loop's own.
  const broken = await (options.parallel > 1 && plan.setup.length > 0
    ? inPreparedWorktree(loop, plan.setup, check)
    : atHome());
  if (!broken) return false;
  for (const [{ id }, shortfall] of broken) {
    const reason = `It was done, but now ${shortfall}`;
    sendBack(draft, stepIn(draft, id), undefined, [reason]);
    logSession(draft, `${id}: ${oneLine(reason)}`);
    const tally = loop.tally(id);
    Object.assign(tally, { idle: tally.idle + 1, reason: oneLine(reason) });
    loop.finished.delete(id);
    loop.say(`${id}: ${oneLine(reason)}`);
  }
  if (broken.size > 0)
    await landDraft(loop, draft, { subject: `reopen ${[...broken.keys()].map(({ id }) => id).join(", ")}` });
  return broken.size === 0;
}

/**
 * A check may rewrite files that git tracks, such as a report, and those are committed. A new file may as
 * well be a person's, and is left alone. Changes to the plans are put back.
 */
export async function keepWhatChecksWrote(loop: Loop): Promise<void> {
  const { home } = loop.setup;
  const { tip, plans } = loop.journal;
  const draft = await loop.draft();
  const copy = new WorkingCopy(loop);
  const found = copy.snapshot().commit;
  let tree = withPlansOf(home, draft.workspace, plans, found);
  if (tree !== found)
    loop.notices.add(`The last check changed the plans. The change is at ${home.keep(found)}.`);
  const changed = home.changedPaths(plans, tree);
  const isNew = (path: string): boolean => draft.files.kind(path) === undefined;
  loop.leaveUncommitted(home, changed.filter(isNew));
  tree = home.withPathsOf(tree, plans, isNew);
  copy.shown = home.withPathsOf(found, plans, (path) => changed.includes(path) && isNew(path));
  if (changed.every(isNew)) return land(loop, copy, { tip, plans });

  const answer = await offerToHooks(
    loop,
    copy,
    propose(loop, tree, draft, { subject: "keep what the checks wrote" }),
  );
  // What a hook makes of it would go unchecked, so then it stays out.
  const accepted = !answer.refusal && home.changedPaths(tree, answer.tree).length === 0;
  if (!accepted)
    loop.notices.add(`The hooks did not take what the checks wrote. It is at ${home.keep(copy.shown)}.`);
  await land(loop, copy, accepted ? commitAccepted(loop, answer) : { tip, plans });
}
