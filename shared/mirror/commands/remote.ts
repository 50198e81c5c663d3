import { randomUUID } from "node:crypto";
import type { Invocation } from "../../commands/command.ts";
import type { Context } from "../../commands/draft.ts";
import type { GitHub } from "../../github/client.ts";
import { locate, observe, targetsOf } from "../observe/observe.ts";
import { persist } from "../write/retry.ts";
import { openJournal, Writer } from "../write/writer.ts";
import { compareUrl } from "./command-branch.ts";
import { Executor, type Outcome } from "./commit.ts";

/**
 * Runs one command on the default branch. It takes no lease: the commit's expected head is enough
 * to make a claim exclusive, and the loser of a race runs its command again on the winner's plan.
 */
export function runRemotely(
  github: GitHub,
  invocation: Invocation,
  context: Context,
  patienceMs: number,
): Promise<Outcome & { repositoryId: string }> {
  const [key, givenAt] = [randomUUID(), github.now()];
  return persist(github, patienceMs, async () => {
    const seen = await observe(github);
    const targets = targetsOf(await locate(github, seen, () => false));
    const writer = new Writer(github, seen.repository.id, seen.main.workspace.settings, openJournal(false));
    const order = {
      key,
      givenAt,
      invocations: [invocation],
      context: { ...context, issue: (number: number) => targets.get(number) },
    };
    const outcome = await new Executor(github, writer, seen).run(order);
    const { awaiting, commit } = outcome;
    const where =
      awaiting &&
      (awaiting.pull
        ? `${seen.repository.url}/pull/${awaiting.pull}`
        : compareUrl(seen.repository, awaiting.branch));
    const notes = [
      commit && `Committed to ${seen.repository.name}: ${commit.url}`,
      where && `The default branch is protected, so this awaits merging: ${where}`,
    ];
    return {
      ...outcome,
      repositoryId: seen.repository.id,
      lines: [...outcome.lines, ...notes.flatMap((note) => (note ? [[note]] : []))],
    };
  });
}
