import type { Draft } from "../../../shared/commands/draft.ts";
import { openBase } from "../../../shared/formats/open-workspace.ts";
import { stepIn } from "../../../shared/loop/record.ts";
import { reviewPlan } from "../../../shared/loop/review.ts";
import { withProgress } from "../../../shared/pending/overlay.ts";
import type { Step } from "../../../shared/plan/model.ts";
import { idFromName } from "../../../shared/plan/names.ts";
import { someOf } from "../../../shared/render/text.ts";
import { awaitGitLocks } from "../git/locks.ts";
import { definesPlans, mergeWork, withPlansOf } from "../git/merge.ts";
import type { WorkingCopy } from "../git/working-copy.ts";
import type { OpenRun } from "../journal.ts";
import type { Loop } from "../loop.ts";
import { noteLeftOut } from "./checks.ts";
import { noteEffort, withoutHarm } from "./evidence.ts";

/** What a run leaves, before it is judged. */
export interface Claim {
  /** The loop's plans, with the agent's honest changes. */
  draft: Draft;
  /** The agent's step, as the agent left it. */
  own: Step | undefined;
  /** A sentence that lists what was not taken, if anything. */
  undone: string | undefined;
  /** Why the commit would lack part of the work. */
  incomplete: string | undefined;
  /** The loop's tip with the agent's work, or a sentence on why there is no such tree. */
  work: { tree: string } | { conflict: string };
}

const HARMFUL = "it weakened tests or changed protected paths that its step does not list.";
const MOST_LISTED = 10;

export async function readClaim(loop: Loop, copy: WorkingCopy, run: OpenRun): Promise<Claim> {
  const { checkout } = copy;
  await awaitGitLocks(loop, checkout);
  const present = copy.snapshot();
  // Judging overwrites the claim on disk, so a loop that takes over reads it from the first snapshot.
  const left = run.left ?? present.commit;
  run.left = left;
  const incomplete = noteLeftOut(loop, present, run);
  loop.save();

  const { base, plans = base } = run;
  const before = (await loop.draft(plans)).plan();
  let draft = await loop.draft();
  const agents = withProgress(await openBase(checkout.files(left)), await loop.progress);
  const { own, undone, untaken } = reviewPlan(draft, before, agents, run.step);
  const moved = checkout.commitOf(`${left}^`) !== base;
  if (!moved || checkout.contains(left, base)) {
    const others = checkout
      .changedPaths(plans, left)
      .filter((path) => path !== draft.files.realPath(before.path) && definesPlans(draft.workspace, path));
    undone.push(...others.map((path) => `${path} is changed.`));
  } else {
    // Its plan is an older one, whose differences the agent never meant.
    draft = await loop.draft();
    undone.splice(0, undone.length, "The branch's history is left or rewritten.");
  }
  if (moved && undone.length === 0)
    loop.notices.add(
      `${run.step}: The agent's own commits are folded into one, and kept at ${checkout.keep(left)}.`,
    );
  if (untaken.length > 0)
    loop.notices.add(
      `${run.step}: Not taken into the plan, but kept at ${checkout.keep(left)}: ${someOf(untaken)}`,
    );

  const merged = mergeWork(checkout, draft.workspace, present.commit, loop.journal);
  const kept =
    "tree" in merged ? withoutHarm(loop, checkout, stepIn(draft, run.step), merged.tree) : undefined;
  undone.unshift(...(kept?.harm ?? []));
  noteEffort(loop, run, draft.workspace, left);
  const setAside = (conflicts: string[]): string => {
    const { tip, branch } = loop.journal;
    const fork = checkout.ask("merge-base", present.commit, tip) ?? tip;
    const tree = withPlansOf(checkout, draft.workspace, fork, present.commit);
    const commit = checkout.commit(tree, fork, "chore: keep work that did not merge");
    const aside = `stepsync-conflict/${idFromName(run.step, new Set())}-${commit.slice(0, 7)}`;
    if (checkout.commitOf(`refs/heads/${aside}`) === undefined) checkout.git("branch", aside, commit);
    const where = conflicts.length > 0 ? ` in ${someOf(conflicts)}` : "";
    return `Its work conflicts with ${branch}${where}, and is on the branch ${aside}.`;
  };
  const listed = [...undone.slice(0, MOST_LISTED), ...(undone.length > MOST_LISTED ? ["…"] : [])].join(" ");
  return {
    draft,
    own,
    incomplete: incomplete ?? (kept?.harm.length ? HARMFUL : undefined),
    undone: listed ? `Undone: ${listed} The agent's version is at ${checkout.keep(left)}.` : undefined,
    work: "tree" in merged ? { tree: kept?.tree ?? merged.tree } : { conflict: setAside(merged.conflicts) },
  };
}
