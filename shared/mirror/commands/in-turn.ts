import { mayWrite } from "../../commands/command.ts";
import type { Context, Draft } from "../../commands/draft.ts";
import { findAgain, nameOfStep } from "../../commands/given.ts";
import { Refusal, UsageError } from "../../commands/refusal.ts";
import { settle } from "../../github/commit-files.ts";
import type { Entry } from "../../pending/entry.ts";
import { doneElsewhere } from "../../pending/other-plans.ts";
import { likenessOf } from "../../pending/renamed-plan.ts";
import { changedPlans, mustWait, replay } from "../../pending/replay.ts";
import { isWrittenOver } from "../../pending/written-over.ts";
import { equal } from "../../plan/field-changes.ts";
import type { StepView } from "../../plan/state.ts";
import { numberedAsSeen } from "../../render/pending.ts";
import { type Line, plainText } from "../../render/text.ts";
import type { Observation } from "../observe/repository.ts";
import { awaitedIn, entriesOf, waitingPlans } from "../pending/pending.ts";
import { type Order, type Trial, tryOrder } from "./commit.ts";

// Commands mean what they would do in the order given. Progress is replayed ahead of those that await
// merging, so it counts at once only where that makes no difference. Otherwise it waits or is refused.

interface Turn {
  trial: Trial;
  /** Set if the trial goes by commands that await merging, so that it cannot be committed as it is. */
  waits?: boolean;
}

type TryLater = (more?: Partial<Context>) => Promise<Trial | Refusal>;

/** Runs an order on the plans that people see, or else on those that merging will give. Throws a `Refusal`. */
export async function tryInTurn(seen: Observation, order: Order): Promise<Turn> {
  const { accepted, proposed } = seen.pending;
  if (waitingPlans(seen.pending).length === 0 || !order.invocations.some(mayWrite))
    return { trial: await tryOrder(accepted, order) };

  const now = await tryOrder(accepted, order).catch(asRefusal);
  const tryLater: TryLater = (more) =>
    tryOrder(proposed, { ...order, context: { ...order.context, numbering: accepted, ...more } }).catch(
      asRefusal,
    );
  if (!(now instanceof Refusal) && changes(now)) {
    return mustWait(accepted, now.draft)
      ? workInTurn(seen, now, await tryLater())
      : progressInTurn(seen, order, now, tryLater);
  }
  // A pull request's check has predicted this from the plans that people see.
  const later = order.byMerge ? now : await tryLater();
  if (later instanceof Refusal) {
    const isAlike =
      now instanceof Refusal && plainText(numberedAsSeen(later.lines, accepted)) === now.message;
    throw isAlike ? now : refusedAfter(seen, order, later.lines, later);
  }
  if (!(now instanceof Refusal)) return changes(later) ? { trial: later, waits: true } : { trial: now };
  if (!changes(later)) throw refusedAfter(seen, order, [["That has been asked for already."]], now);
  // An agent would take a start that only waits for a claim that it has won.
  const isAgent = order.context.isAgent || order.context.owner;
  if (isAgent && !(now instanceof UsageError) && !mustWait(proposed, later.draft))
    throw reworded(now, [...now.lines, [`That changes once ${awaitedIn(seen, order.context)} is merged.`]]);
  return { trial: later, waits: true };
}

/** A change to the work will run after those that wait, so its reply must tell what it replaces there. */
function workInTurn({ pending }: Observation, now: Trial, later: Trial | Refusal): Turn {
  const plans = changedPlans(pending.accepted, now.draft);
  const isBehind = plans.some((plan) => waitingPlans(pending).includes(plan));
  if (!isBehind || later instanceof Refusal || !changes(later)) return { trial: now };
  const isSame = equal(plans, changedPlans(pending.accepted, later.draft)) && namesSameSteps(now, later);
  return isSame ? { trial: later, waits: true } : { trial: now };
}

async function progressInTurn(
  seen: Observation,
  order: Order,
  now: Trial,
  tryLater: TryLater,
): Promise<Turn> {
  const { pending } = seen;
  const entry = entryFor(seen, order, now.draft);
  const [clash] = (await settle(() => replay(pending.proposed, [entry], order.context))).withdrawn;
  if (order.byMerge) {
    const warning = `The commands that await merging in ${awaitedIn(seen, order.context)} would not allow this, so look at them again.`;
    return { trial: clash ? { ...now, lines: [...now.lines, [warning]] } : now };
  }
  if (clash) {
    // Where the step was chosen for the caller, another will do, if it is free both now and after the merge.
    const mayChoose = (step: StepView): boolean => {
      const shown = findAgain(pending.accepted, nameOfStep(step));
      return shown?.state === step.state && shown.owner === step.owner;
    };
    const other =
      order.invocations.every(({ command }) => command.repeatsAs) && (await tryLater({ mayChoose }));
    if (other && !(other instanceof Refusal) && changes(other)) return { trial: other, waits: false };
    throw refusedAfter(seen, order, clash.reason);
  }
  if (!(await settle(() => isWrittenOver(pending, now.draft.workspace)))) return { trial: now };
  const later = await tryLater();
  if (later instanceof Refusal) throw refusedAfter(seen, order, later.lines, later);
  return changes(later) ? { trial: later, waits: true } : { trial: now };
}

/** The order as the draft has understood it, to follow the entries that are pending. */
export function entryFor({ github, pending }: Observation, order: Order, draft: Draft): Entry {
  const { givenAt, invocations, context, ...origin } = order;
  const [plan = ""] = changedPlans(pending.accepted, draft);
  return {
    ...origin,
    at: Math.max(github.now(), (entriesOf(pending).at(-1)?.at ?? 0) + 1),
    plan,
    likeness: likenessOf(pending.accepted, plan),
    restsOn: doneElsewhere(pending.accepted, draft.given),
    actor: context.actor(),
    today: context.today,
    commands: draft.given,
  };
}

/** A refusal for a reason that people cannot see on the issues yet. */
export function refusedAfter(
  seen: Observation,
  { context }: Order,
  reason: Line[],
  kind = new Refusal(),
): Refusal {
  const note = `This goes by the commands that await merging in ${awaitedIn(seen, context)}.`;
  return reworded(kind, [...numberedAsSeen(reason, seen.pending.accepted), [note]]);
}

/** Hosts tell refusals apart by their class. */
const reworded = (refusal: Refusal, lines: Line[]): Refusal =>
  new (refusal.constructor as typeof Refusal)(...lines);

function asRefusal(thrown: unknown): Refusal {
  if (thrown instanceof Refusal) return thrown;
  throw thrown;
}

const changes = ({ draft }: Trial): boolean => draft.changes.length > 0;

/** Within one comment, a number can also mean a position that an earlier line has changed. */
function namesSameSteps(one: Trial, other: Trial): boolean {
  const named = ({ draft }: Trial): string[] =>
    draft.given.flatMap(({ steps }) => steps.map(([, { plan, id }]) => `${plan}/${id}`));
  return equal(named(one), named(other));
}
