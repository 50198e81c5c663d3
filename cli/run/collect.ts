import type { Draft } from "../../shared/commands/draft.ts";
import { openBase } from "../../shared/formats/open-workspace.ts";
import { reviewPlan } from "../../shared/loop/review.ts";
import type { Step } from "../../shared/plan/model.ts";
import { idFromName } from "../../shared/plan/names.ts";
import type { Checkout } from "./checkout.ts";
import { clearGitLocks, definesPlans, gather, keep, snapshot, withPlansOf } from "./gather.ts";
import type { OpenRun } from "./journal.ts";
import type { Loop } from "./loop.ts";

/** What a run leaves, before its claim is judged. */
export interface Collected {
  /** The plans at the loop's tip, with the agent's honest changes. */
  draft: Draft;
  /** The agent's step, as the agent left it. */
  own: Step | undefined;
  /** A sentence that lists what was not taken, if anything. */
  undone: string | undefined;
  /** The loop's tip with the agent's work, or a sentence on why there is no such tree. */
  work: { tree: string } | { conflict: string };
}

const MOST_LISTED = 10;

export async function collect(loop: Loop, checkout: Checkout, run: OpenRun): Promise<Collected> {
  const { tip, branch } = loop.journal;
  await clearGitLocks(checkout, branch);
  const present = snapshot(checkout);
  // Judging overwrites the claim on disk, so a loop that takes over reads it from the first snapshot.
  const left = run.left ?? present;
  run.left = left;
  loop.save();

  let draft = await loop.draft();
  const before = (await loop.draft(run.base)).plan();
  const { own, undone } = reviewPlan(draft, before, await openBase(checkout.files(left)), run.step);
  const moved = checkout.commitOf(`${left}^`) !== run.base;
  if (!moved || checkout.contains(left, run.base)) {
    const others = checkout
      .differences(run.base, left)
      .filter((path) => path !== before.path && definesPlans(draft.workspace, path));
    undone.push(...others.map((path) => `${path} is changed.`));
  } else {
    // Its plan is an older one, whose differences the agent never meant.
    draft = await loop.draft();
    undone.splice(0, undone.length, "The branch's history is left or rewritten.");
  }
  if (moved && undone.length === 0)
    loop.notices.add(
      `${run.step}: The agent's own commits are folded into one, and kept at ${keep(checkout, left)}.`,
    );

  const gathered = gather(checkout, draft.workspace, present, tip);
  const setAside = (conflicts: string[]): string => {
    const aside = `stepsync-conflict/${idFromName(run.step, new Set())}-${left.slice(0, 7)}`;
    const fork = checkout.ask("merge-base", present, tip) ?? tip;
    const tree = withPlansOf(checkout, draft.workspace, fork, present);
    checkout.git("branch", "--force", aside, checkout.commit(tree, fork, "Keep work that did not merge"));
    const where = conflicts.length > 0 ? ` in ${conflicts.slice(0, MOST_LISTED).join(", ")}` : "";
    return `Its work conflicts with ${branch}${where}, and is on the branch ${aside}.`;
  };
  const listed = [...undone.slice(0, MOST_LISTED), ...(undone.length > MOST_LISTED ? ["…"] : [])].join(" ");
  return {
    draft,
    own,
    undone: listed ? `Undone: ${listed} The agent's version is at ${keep(checkout, left)}.` : undefined,
    work: "tree" in gathered ? gathered : { conflict: setAside(gathered.conflicts) },
  };
}
