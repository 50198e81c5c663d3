import { land } from "../git/branch.ts";
import { awaitGitLocks } from "../git/locks.ts";
import { withPlansOf } from "../git/merge.ts";
import { WorkingCopy } from "../git/working-copy.ts";
import type { OpenRun } from "../journal.ts";
import type { Loop } from "../loop.ts";
import { noteLeftOut } from "./checks.ts";
import { noteEffort } from "./evidence.ts";

/**
 * Ends a run that says nothing about its step, with no commit and no change to the plan. What it had written
 * comes back in the step's next run. Safe to repeat after a crash.
 */
export async function withdrawRun(loop: Loop, run: OpenRun): Promise<void> {
  const { home } = loop.setup;
  const { tip, plans, refused } = loop.journal;
  const { workspace } = await loop.draft();
  const copy = new WorkingCopy(loop, home.at(run.folder));
  await awaitGitLocks(loop, copy.checkout);
  const present = copy.snapshot();
  noteLeftOut(loop, present, run);
  run.left ??= present.commit;
  noteEffort(loop, run, workspace, run.left);
  const work = withPlansOf(home, workspace, run.base, run.left);
  if (home.changedPaths(run.base, work).length > 0) {
    const commit = home.commit(work, run.base, "Keep the work of a run that was cut short");
    refused[loop.key(run.step)] = commit;
    loop.say(`${run.step}: Its work so far is at ${home.keep(commit)}, and its next run starts with that.`);
  }
  run.saved = copy.shown;
  if (copy.isHome) await land(loop, copy, { tip, plans });
  else loop.save();
}
