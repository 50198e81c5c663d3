import { mayWrite } from "../../commands/command.ts";
import { Refusal, UsageError } from "../../commands/refusal.ts";
import { settle } from "../../github/commit-files.ts";
import { failedAs } from "../../github/errors.ts";
import type { Entry } from "../../pending/entry.ts";
import { doneElsewhere } from "../../pending/other-plans.ts";
import { likenessOf } from "../../pending/renamed-plan.ts";
import { changedPlans, mustWait, replay } from "../../pending/replay.ts";
import { isWrittenOver } from "../../pending/written-over.ts";
import { assemble } from "../../plan/workspace.ts";
import { fitsOneCommit } from "../../render/commit-message.ts";
import { withoutNewNumbers } from "../../render/pending.ts";
import type { Observation } from "../observe/repository.ts";
import { appliedTo, branchOf, entriesOf } from "../pending/pending.ts";
import { offerPull } from "../pending/pull.ts";
import { keepUp } from "../pending/upkeep.ts";
import type { Writer } from "../write/writer.ts";
import { commitTrial, findCommitted, type Order, type Outcome, type Trial, tryOrder } from "./commit.ts";

/**
 * Runs an order on the plans that people see, and commits it to the default branch. If that is
 * protected, or the plan has pending commands already, it joins those instead.
 */
export async function carryOut(writer: Writer, seen: Observation, order: Order): Promise<Outcome> {
  const { github, main, pending } = seen;
  const earlier = (await findPending(writer, seen, order)) ?? (await findCommitted(github, main, order));
  if (earlier) return { seen, ...earlier };

  const { trial, buildsOnWaiting } = await tryOnPlans(seen, order);
  const plans = changedPlans(pending.accepted, trial.draft);
  if (plans.length === 0) return { ...trial, seen };
  const frozen = plans.find((plan) => pending.frozen.has(plan));
  if (frozen)
    throw new Refusal(
      `Earlier commands for "${frozen}" wait for an invalid plan to be mended. Mend that first.`,
    );

  if (!buildsOnWaiting && plans.every((plan) => appliedTo(pending, plan).length === 0)) {
    try {
      const commit = await commitTrial(writer, main, trial, order);
      return { ...trial, commit, seen: commit ? await afterCommit(seen, trial, commit.oid) : seen };
    } catch (thrown) {
      if (!failedAs(thrown, "protected")) throw thrown;
    }
  }
  const [plan = "", another] = plans;
  if (another)
    throw new Refusal(
      "The default branch is protected, so each plan has its own pull request. Give each plan's commands in a comment of their own.",
    );
  const waits = buildsOnWaiting || mustWait(pending.accepted, trial.draft);
  const { givenAt, invocations, context, ...origin } = order;
  const at = Math.max(github.now(), (entriesOf(pending).at(-1)?.at ?? 0) + 1);
  const commands = trial.draft.given;
  const entry: Entry = {
    ...origin,
    at,
    plan,
    likeness: likenessOf(pending.accepted, plan),
    restsOn: doneElsewhere(pending.accepted, commands),
    waits,
    actor: context.actor(),
    today: context.today,
    commands,
  };
  return {
    ...trial,
    lines: withoutNewNumbers(trial.lines, pending.accepted),
    ...(await addPending(writer, seen, entry)),
  };
}

/**
 * A command can also be about a step that awaits merging, or change again what such a command has set.
 * Numbers still mean what people see.
 */
async function tryOnPlans(
  { pending }: Observation,
  order: Order,
): Promise<{ trial: Trial; buildsOnWaiting: boolean }> {
  const { accepted, proposed } = pending;
  const trying = tryOrder(accepted, order);
  const mayBuild = proposed !== accepted && order.invocations.some(mayWrite);
  const missed = await trying.then(
    ({ draft }) =>
      mayBuild && (draft.changes.length === 0 || settle(() => isWrittenOver(pending, draft.workspace))),
    (thrown) => mayBuild && thrown instanceof UsageError,
  );
  if (missed) {
    const trial = await tryOrder(proposed, { ...order, context: { ...order.context, numbering: accepted } });
    if (trial.draft.changes.length > 0) return { trial, buildsOnWaiting: true };
  }
  return { trial: await trying, buildsOnWaiting: false };
}

async function addPending(
  writer: Writer,
  seen: Observation,
  entry: Entry,
): Promise<Pick<Outcome, "seen" | "pending">> {
  const replayed = await settle(() => replay(seen.main.workspace, [...entriesOf(seen.pending), entry]));
  const refused = replayed.withdrawn.find((each) => each.entry.key === entry.key);
  if (refused) throw new Refusal("That does not go with the commands that await merging.", ...refused.reason);
  if (!fitsOneCommit(replayed.applied.filter((each) => each.entry.key === entry.key)))
    throw new Refusal("That is too long to wait in a pull request. Put the text in a file, and name that.");
  const dropped = (key: string): boolean => !replayed.applied.some((each) => each.entry.key === key);
  const branches = seen.pending.branches.map((branch) =>
    branch.holds?.keys.some(dropped) ? { ...branch, holds: undefined } : branch,
  );
  const pending = await keepUp(
    writer,
    { ...seen, pending: { ...seen.pending, ...replayed, branches } },
    "now",
  );
  const branch = dropped(entry.key) ? undefined : branchOf(pending, entry.plan);
  return { seen: { ...seen, pending }, ...(branch && { pending: { branch, waits: entry.waits ?? false } }) };
}

/** The outcome of an order that an earlier run made pending, and then failed to reply. */
async function findPending(writer: Writer, seen: Observation, { key }: Order): Promise<Outcome | undefined> {
  const withdrawn = seen.pending.told.find(({ entry }) => entry.key === key);
  if (withdrawn) throw new Refusal(...withdrawn.reason);
  const kept = [...seen.pending.frozen.values()].flat().find((entry) => entry.key === key);
  if (kept) return { seen, lines: [["This command is recorded, and runs once the plan is valid again."]] };
  const applied = seen.pending.applied.find(({ entry }) => entry.key === key);
  const found = applied && branchOf(seen.pending, applied.plan);
  if (!found) return undefined;
  const branch = found.pull || found.refusal ? found : await offerPull(writer, seen, applied.plan, found);
  const branches = seen.pending.branches.map((each) => (each === found ? branch : each));
  return {
    seen: { ...seen, pending: { ...seen.pending, branches } },
    lines: withoutNewNumbers(applied.lines, seen.pending.accepted),
    pending: { branch, waits: applied.waits },
  };
}

/** The trial has other plans' pending progress in it, and the default branch does not. */
async function afterCommit(seen: Observation, { draft }: Trial, oid: string): Promise<Observation> {
  const { main, pending } = seen;
  const onMain = new Map(
    pending.accepted.planFiles.map((file, index) => [file, main.workspace.planFiles[index] ?? file]),
  );
  const planFiles = draft.workspace.planFiles.map((file) => onMain.get(file) ?? file);
  const workspace =
    pending.applied.length > 0 ? assemble({ ...draft.workspace, planFiles }) : draft.workspace;
  const { accepted, proposed } = await settle(() => replay(workspace, entriesOf(pending)));
  return {
    ...seen,
    main: { ...main, oid: oid || main.oid, workspace },
    pending: { ...pending, accepted, proposed },
  };
}
