import { randomUUID } from "node:crypto";
import { type Invocation, mayWrite } from "../../commands/command.ts";
import type { Context } from "../../commands/draft.ts";
import type { GitHub } from "../../github/client.ts";
import { pendingSentence } from "../../render/pending.ts";
import { observeRepository } from "../observe/repository.ts";
import { needsUpkeep } from "../pending/chores.ts";
import { addressOf } from "../pending/pending.ts";
import { keepUp } from "../pending/upkeep.ts";
import { newHolder, withLease } from "../write/lease.ts";
import { persist } from "../write/retry.ts";
import { openJournal, Writer } from "../write/writer.ts";
import { withIssueTitles } from "./adoption.ts";
import type { Outcome } from "./commit.ts";
import { carryOut } from "./order.ts";
import { targetsOf } from "./targets.ts";

/**
 * Runs one command on the default branch. Its commit takes no lease: the expected head is enough to
 * make a claim exclusive, and the loser of a race runs its command again on the winner's plan.
 */
export function runRemotely(
  github: GitHub,
  invocation: Invocation,
  given: Context,
  patienceMs: number,
): Promise<Outcome> {
  const [key, givenAt, holder] = [randomUUID(), github.now(), newHolder()];
  return persist(github, patienceMs, async () => {
    const seen = await observeRepository(github, "none");
    const writer = Writer.open(github, seen.repository.id, openJournal(false));
    // A command can join only a branch that is up to date, and seeing to that takes the lease.
    if (mayWrite(invocation) && needsUpkeep(seen.pending, seen.mirror))
      seen.pending = await withLease(github, writer, { holder, dead: seen.lease }, (leased) =>
        keepUp(leased, seen, "now"),
      );
    const targets = targetsOf(seen.mirror);
    const context = { ...given, options: "--remote", issue: (number: number) => targets.get(number) };
    const by = { login: github.viewer, isBot: github.viewerIsBot };
    const outcome = await carryOut(writer, seen, {
      key,
      givenAt,
      by,
      invocations: await withIssueTitles(seen, [invocation]),
      context,
    });
    await writer.flush();

    const { pending, commit, lines } = outcome;
    const notes = [
      commit && `Committed to ${seen.repository.name}: ${commit.url}`,
      pending && pendingSentence({ link: addressOf(seen.repository, pending.branch), waits: pending.waits }),
    ];
    return {
      ...outcome,
      lines: [...lines, ...(outcome.undo ?? []), ...notes.flatMap((note) => (note ? [[note]] : []))],
    };
  });
}
