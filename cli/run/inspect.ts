import type { Files } from "../../shared/plan/files.ts";
import { missingOutputs } from "../../shared/plan/outputs.ts";
import type { StepView } from "../../shared/plan/state.ts";
import { failedVerifies } from "../../shared/verify/steps.ts";
import { diskFiles } from "../work-tree.ts";
import type { Loop } from "./loop.ts";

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
    else if (ignored.length > 0) found.set(step, `git ignores the outputs: ${ignored.join(", ")}.`);
  }
  const present = steps.filter((step) => !found.has(step));
  for (const [step, failure] of await failedVerifies(present, loop.shell(folder)))
    found.set(step, `its verify command ${failure}`);
  return found;
}
