import type { Pace } from "../github/budget.ts";
import { apply } from "./apply/apply.ts";
import { takeTurns } from "./commands/turns.ts";
import { type RunContext, remember } from "./context.ts";
import { diff, isBehind } from "./diff/diff.ts";
import { mirrorOf } from "./diff/mirror.ts";
import { registerApp } from "./observe/apps.ts";
import { observeState } from "./observe/details.ts";
import { observe } from "./observe/observe.ts";
import { type Claim, withLease } from "./write/lease.ts";
import { mirrorLimits, paceFor, urgencyOf } from "./write/limits.ts";
import type { Writer } from "./write/writer.ts";

/**
 * One pass over a repository: takes the lease, observes, runs commands, makes the issues match the
 * plans, and replies. If the budget leaves something undone, it returns the pace at which to go on.
 */
export function reconcile(run: RunContext, unleased: Writer, claim: Claim): Promise<Pace | undefined> {
  return withLease(run.github, unleased, claim, async (leased) => {
    const observed = await observe(run, "all");
    const { seen, requests } = observed;
    const { settings } = seen.main.workspace;
    await registerApp(run.github, leased);

    const turns = await takeTurns(run, leased.within({ pace: settings }), seen, requests);

    const urgency = urgencyOf(turns.seen.mirror, requests, run.commanded);
    const writer = leased.within(mirrorLimits(turns.seen.mirror, urgency, turns.replies.length));
    let state = await observeState(run, observed, turns, writer);
    for (let changes = diff(state); changes.length > 0; changes = diff(state))
      state = await apply(writer, state, changes);
    remember(run, { ...turns.seen, mirror: mirrorOf(state) });

    for (const reply of turns.replies) await writer.add(reply);
    if (!turns.finished) return settings;
    return state.room.backlog === 0 && isBehind(state) ? paceFor(settings, "bulk") : undefined;
  });
}
