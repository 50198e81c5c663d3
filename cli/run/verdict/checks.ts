import { relative } from "node:path";
import { describeLeftOut, spoilsWork } from "../../../shared/loop/left-out.ts";
import type { Files } from "../../../shared/plan/files.ts";
import { missingOutputs } from "../../../shared/plan/outputs.ts";
import type { StepView } from "../../../shared/plan/state.ts";
import { failedVerifies } from "../../../shared/verify/steps.ts";
import { diskFiles } from "../../work-tree.ts";
import type { Snapshot } from "../git/snapshot.ts";
import { leftoversFolder } from "../git/worktrees.ts";
import type { OpenRun } from "../journal.ts";
import type { Loop } from "../loop.ts";

/** Why each of `steps` is not done in the work tree at `folder`, of which git holds the `committed` files. */
export async function shortfalls(
  loop: Loop,
  folder: string,
  committed: Files,
  steps: StepView[],
): Promise<Map<StepView, string>> {
  const onDisk = diskFiles(folder, { ignored: true });
  const found = new Map<StepView, string>();
  for (const step of steps) {
    const [missing, ignored] = [missingOutputs(onDisk, step), missingOutputs(committed, step)];
    if (missing.length > 0) found.set(step, `outputs are missing: ${missing.join(", ")}.`);
    else if (ignored.length > 0)
      found.set(step, `git ignores the outputs: ${ignored.join(", ")}, or the loop may not commit them.`);
  }
  const present = steps.filter((step) => !found.has(step));
  for (const [step, failure] of await failedVerifies(present, loop.checkShell(folder)))
    found.set(step, `its verify command ${failure}`);
  return found;
}

/** Names what a run leaves that cannot be committed. Returns why its step cannot be done without that. */
export function noteLeftOut(loop: Loop, { leftOut }: Snapshot, run: OpenRun): string | undefined {
  const { home } = loop.setup;
  const atHome = run.folder === home.folder;
  const known = new Map(atHome ? loop.journal.leftOut.map((entry) => [entry.path, entry]) : []);
  const entries = [...leftOut]
    .filter(([path, reason]) => reason !== "uncommitted" && !run.prepared?.includes(path))
    .map(([path, reason]) => ({ path, reason, step: known.get(path)?.step ?? run.step }));
  if (atHome) loop.journal.leftOut = entries;
  // What another step left behind is no fault of this one.
  const own = entries.filter(({ step }) => step === run.step);
  for (const text of describeLeftOut(own)) loop.notices.add(`${run.step}: Not committed: ${text}`);

  const faults = describeLeftOut(own.filter(({ reason }) => spoilsWork(reason)));
  if (faults.length === 0) return undefined;
  const where = atHome ? "" : ` It is kept in ${relative(home.folder, leftoversFolder(loop, run))}.`;
  return `part of the work cannot be committed: ${faults.join(" ")}${where}`;
}
