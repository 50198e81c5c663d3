import { randomUUID } from "node:crypto";
import type { Invocation } from "../../commands/command.ts";
import type { Context } from "../../commands/draft.ts";
import type { GitHub } from "../../github/client.ts";
import { observeRepository } from "../observe/repository.ts";
import { persist } from "../write/retry.ts";
import { openJournal, Writer } from "../write/writer.ts";
import { compareUrl } from "./command-branch.ts";
import { commitOrder, type Outcome } from "./commit.ts";
import { targetsOf } from "./targets.ts";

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
    const seen = await observeRepository(github, "none");
    const targets = targetsOf(seen.mirror);
    const writer = Writer.open(github, seen.repository.id, openJournal(false));
    const order = {
      key,
      givenAt,
      invocations: [invocation],
      context: { ...context, issue: (number: number) => targets.get(number) },
    };
    const outcome = await commitOrder(github, writer, seen, order);
    const { awaiting, commit } = outcome;
    const where =
      awaiting &&
      (awaiting.branch.pull
        ? `${seen.repository.url}/pull/${awaiting.branch.pull}`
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
