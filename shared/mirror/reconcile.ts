import type { Pace } from "../github/budget.ts";
import { apply } from "./apply/apply.ts";
import { takeTurns } from "./commands/turns.ts";
import { type RunContext, remember } from "./context.ts";
import { diff, isBehind } from "./diff/diff.ts";
import { mirrorOf } from "./diff/mirror.ts";
import type { State } from "./diff/state.ts";
import { registerApp } from "./observe/apps.ts";
import { observeDetails } from "./observe/details.ts";
import { observe } from "./observe/observe.ts";
import { type Claim, withLease } from "./write/lease.ts";
import { bulkPace, mirrorLimits } from "./write/limits.ts";
import type { Writer } from "./write/writer.ts";

/**
 * One pass over a repository: takes the lease, observes, runs commands, makes the issues match the
 * plans, and replies. If the budget leaves something undone, it returns the pace at which to go on.
 */
export function reconcile(run: RunContext, unleased: Writer, claim: Claim): Promise<Pace | undefined> {
  const { github, journal } = run;
  return withLease(github, unleased, claim, async (leased) => {
    const { seen: before, requests } = await observe(run, "all");
    const { settings } = before.main.workspace;
    await registerApp(github, leased);

    const { seen, replies, unanswered, finished } = await takeTurns(
      run,
      leased.within({ pace: settings }),
      before,
      requests,
    );

    const limits = mirrorLimits(seen.mirror, requests.length, replies.length);
    const writer = leased.within(limits);
    const details = await observeDetails(github, seen.mirror);
    const { room, spending } = writer;
    let state: State = {
      ...seen.mirror,
      ...details,
      unanswered,
      labelsSingly: journal.labelRefused,
      room,
      spending,
    };
    for (let changes = diff(state); changes.length > 0; changes = diff(state))
      state = await apply(writer, state, changes);

    for (const reply of replies) await writer.add(reply);
    remember(run, { ...seen, mirror: mirrorOf(state) });
    if (!finished) return settings;
    return state.room.backlog === 0 && isBehind(state) ? bulkPace(settings) : undefined;
  });
}
