import type { Draft } from "../../shared/commands/draft.ts";
import { oneLine } from "../../shared/loop/record.ts";
import type { Workspace } from "../../shared/plan/workspace.ts";
import { inert } from "../../shared/render/inert.ts";
import type { Checkout } from "./checkout.ts";
import { definesPlans, gather, keep, snapshot } from "./gather.ts";
import type { Loop } from "./loop.ts";

/** Commits `tree`, with the draft's changes, on top of the loop's tip. No branch moves. */
export function commitDraft(
  loop: Loop,
  checkout: Checkout,
  tree: string,
  draft: Draft,
  message: string,
): string {
  const edited = checkout.withTexts(tree, draft.changes);
  return checkout.commit(edited, loop.journal.tip, inert(message), ...signing(checkout));
}

const signing = (checkout: Checkout): string[] =>
  checkout.ask("config", "--type=bool", "commit.gpgSign") === "true" ? ["--gpg-sign"] : [];

/**
 * Moves the loop's branch and work tree to `commit`. Whatever has changed there since the tip, by a
 * person or a verify command, is committed on top of it, apart from changes to the plans.
 */
export function landBesideStrays(loop: Loop, workspace: Workspace, commit: string): void {
  const { home } = loop.setup;
  const { tip } = loop.journal;
  let target = commit;
  const moved = home.commitOf("HEAD") !== tip;
  if (moved || home.changes) {
    const left = snapshot(home);
    const gathered = gather(home, workspace, left, commit);
    const whole =
      "tree" in gathered && !home.differences(tip, left).some((path) => definesPlans(workspace, path));
    if (!whole || moved)
      loop.notices.add(
        `The work tree was changed outside a run. As it was found, it is at ${keep(home, left)}.`,
      );
    if ("tree" in gathered && home.differences(commit, gathered.tree).length > 0)
      target = home.commit(gathered.tree, commit, "Keep changes made outside a run", ...signing(home));
  } else if (commit === tip && home.branch === loop.journal.branch) return;
  land(loop, target);
}

/** Moves the loop's branch and work tree to `commit`, which must hold all that is worth keeping there. */
export function land(loop: Loop, commit: string): void {
  loop.setup.home.moveTo(commit, loop.journal.branch);
  loop.save({ tip: commit });
}

/** Commits a change to the plan that no run made. */
export function landDraft(loop: Loop, draft: Draft, message: string): void {
  landBesideStrays(
    loop,
    draft.workspace,
    commitDraft(loop, loop.setup.home, loop.journal.tip, draft, message),
  );
}

/** A push that fails is no reason to stop working. Returns why it did. */
export function push({ setup: { home }, journal: { branch, tip } }: Loop): string | undefined {
  const { status, stderr, error } = home.attempt([
    "push",
    "--quiet",
    "origin",
    `${tip}:refs/heads/${branch}`,
  ]);
  return status === 0 ? undefined : `The push failed: ${oneLine(error?.message ?? stderr.toString())}`;
}
