import { harmIn, remarksOn } from "../../../shared/loop/harm.ts";
import type { Tally } from "../../../shared/loop/schedule.ts";
import { type Assessment, assess, withVerifyPassed } from "../../../shared/plan/evidence/assess.ts";
import type { Evidence } from "../../../shared/plan/evidence/record.ts";
import type { StepView } from "../../../shared/plan/state.ts";
import type { Workspace } from "../../../shared/plan/workspace.ts";
import { failedVerifies } from "../../../shared/verify/steps.ts";
import type { Checkout } from "../git/checkout.ts";
import { definesPlans } from "../git/merge.ts";
import { WorkingCopy } from "../git/working-copy.ts";
import type { OpenRun } from "../journal.ts";
import type { Loop } from "../loop.ts";

// The loop sees more than a completion does: how things stood before a step's runs, and what those changed.

function effortOn(loop: Loop, step: string): NonNullable<Tally["effort"]> {
  const tally = loop.tally(step);
  tally.effort ??= { from: loop.journal.plans, paths: [] };
  return tally.effort;
}

/** Before a step's first run, finds out whether its `verify` passes without the work. */
export async function verifyBeforehand(loop: Loop, run: OpenRun, step: StepView): Promise<void> {
  const effort = effortOn(loop, run.step);
  if (step.verify.length === 0 || effort.passedBefore !== undefined) return;
  try {
    effort.passedBefore = (await failedVerifies([step], loop.checkShell(run.folder))).size === 0;
  } catch (thrown) {
    if (!loop.setup.signal.aborted) throw thrown;
  }
  // What the command wrote is not the agent's doing.
  run.primed = new WorkingCopy(loop, loop.setup.home.at(run.folder)).snapshot().commit;
  loop.save();
}

/** Notes the files that a run's agent changed, up to the commit `left`. */
export function noteEffort(loop: Loop, run: OpenRun, workspace: Workspace, left: string): void {
  const effort = effortOn(loop, run.step);
  const changed = loop.setup.home.changedPaths(run.primed ?? run.plans ?? run.base, left);
  const paths = changed.filter((path) => !definesPlans(workspace, path));
  effort.paths = [...new Set([...effort.paths, ...paths])].slice(0, 1000);
}

/** `tree` without its harm to tests and protected paths, which thus never lands, and a sentence on each. */
export function withoutHarm(
  loop: Loop,
  checkout: Checkout,
  step: StepView,
  tree: string,
): { tree: string; harm: string[] } {
  const { plans } = loop.journal;
  const paths = checkout.changedPaths(plans, tree);
  if (paths.length === 0) return { tree, harm: [] };
  const work = { before: checkout.files(plans), after: checkout.files(tree), paths };
  const harm = harmIn(work, step.outputs, step.plan.protect);
  const harmed = new Set(harm.map(({ path }) => path));
  return {
    tree: harm.length > 0 ? checkout.withPathsOf(tree, plans, (path) => harmed.has(path)) : tree,
    harm: harm.map(({ what }) => what),
  };
}

/** The rule for "done", on a tree that would follow the loop's tip. */
export function assessTree(
  loop: Loop,
  checkout: Checkout,
  workspace: Workspace,
  step: StepView,
  tree: string,
): Assessment {
  const files = { ...checkout.files(tree), history: checkout.history(loop.journal.tip) };
  return assess({ ...workspace, files }, step);
}

/** The record of a step whose work, in `tree`, has passed every check. */
export function recordOf(
  loop: Loop,
  checkout: Checkout,
  step: StepView,
  found: Evidence,
  tree: string,
): Evidence {
  const { from, paths, passedBefore } = effortOn(loop, step.id);
  const evidence = step.verify.length > 0 ? withVerifyPassed(found, step) : found;
  const before = checkout.files(checkout.commitOf(from) ?? loop.journal.plans);
  const provesNothing = paths.length === 0 || (passedBefore && step.outputs.length === 0);
  return {
    ...evidence,
    level: provesNothing ? "none" : evidence.level,
    notes: [
      ...evidence.notes,
      ...(paths.length === 0 ? ["Its run changed nothing."] : []),
      ...(passedBefore ? ["Its verify command passed before the run too."] : []),
      ...remarksOn({ before, after: checkout.files(tree), paths }),
    ],
  };
}
