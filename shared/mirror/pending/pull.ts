import type { BranchPull } from "../../github/branches.ts";
import type { GitHub } from "../../github/client.ts";
import { failedAs, GitHubError } from "../../github/errors.ts";
import { readMergeMethod } from "../../github/pulls.ts";
import { commandPull } from "../../render/pending.ts";
import type { Observation } from "../observe/repository.ts";
import type { Writer } from "../write/writer.ts";
import { appliedTo, type CommandBranch } from "./pending.ts";

/** Opens the branch's pull request if it has none, and asks for its merging if the settings say so. */
export async function offerPull(
  writer: Writer,
  { github, main, pending }: Observation,
  plan: string,
  branch: CommandBranch,
): Promise<CommandBranch> {
  try {
    const pull = branch.pull ?? (await open(writer, branch.name, main.name, plan));
    const mayMerge =
      main.workspace.settings.autoMerge && !appliedTo(pending, plan).some(({ waits }) => waits);
    if (!mayMerge || pull.autoMerge) return { ...branch, pull };
    const autoMerge = await askToMerge(github, writer, pull, branch.oid);
    return { ...branch, pull: { ...pull, autoMerge }, isMerging: !autoMerge };
  } catch (thrown) {
    // It has one, which the list did not show yet.
    if (failedAs(thrown, "taken")) throw new GitHubError("uncertain", thrown.message);
    if (!failedAs(thrown, "forbidden", "refused")) throw thrown;
    return { ...branch, refusal: thrown.message };
  }
}

async function open(writer: Writer, branch: string, base: string, plan: string): Promise<BranchPull> {
  const { id, number } = await writer.send({ kind: "open-pull", branch, base, ...commandPull(plan) });
  return { id, number, state: "OPEN", branch, autoMerge: false, isBehind: false };
}

/** GitHub turns auto-merge down where nothing is left to wait for, so then the merge itself is asked for. */
async function askToMerge(github: GitHub, writer: Writer, pull: BranchPull, head: string): Promise<boolean> {
  const method = await readMergeMethod(github);
  const [outcome] = await writer.sendNow([{ kind: "auto-merge", pull, head, method }]);
  if (!(outcome instanceof GitHubError)) return true;
  if (failedAs(outcome, "limit", "uncertain")) throw outcome;
  // The rules still decide, and a refusal becomes a warning.
  await writer.add({ kind: "merge-pull", pull, head, method });
  return false;
}
