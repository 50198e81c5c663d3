import { Refusal } from "../../commands/refusal.ts";
import { settle } from "../../github/commit-files.ts";
import { failedAs } from "../../github/errors.ts";
import type { Entry } from "../../pending/entry.ts";
import { changedPlans, mustWait, replay } from "../../pending/replay.ts";
import { assemble } from "../../plan/workspace.ts";
import { fitsOneCommit } from "../../render/commit-message.ts";
import { numberedAsSeen } from "../../render/pending.ts";
import type { Line } from "../../render/text.ts";
import type { Observation } from "../observe/repository.ts";
import { appliedTo, awaitedIn, branchOf, entriesOf, waitingPlans } from "../pending/pending.ts";
import { offerPull } from "../pending/pull.ts";
import { keepUp } from "../pending/upkeep.ts";
import type { Writer } from "../write/writer.ts";
import { commitTrial, findCommitted, type Order, type Outcome, type Trial } from "./commit.ts";
import { entryFor, refusedAfter, tryInTurn } from "./in-turn.ts";

/**
 * Runs an order on the plans that people see, and commits it to the default branch. If that is
 * protected, or the plan has pending commands already, it joins those instead.
 */
export async function carryOut(writer: Writer, seen: Observation, order: Order): Promise<Outcome> {
  const { github, main, pending } = seen;
  const earlier = (await findPending(writer, seen, order)) ?? (await findCommitted(github, main, order));
  if (earlier) return { seen, ...earlier };

  const { trial, waits } = await tryInTurn(seen, order);
  const plans = changedPlans(pending.accepted, trial.draft);
  if (plans.length === 0) return { ...trial, seen };
  const frozen = plans.find((plan) => pending.frozen.has(plan));
  if (frozen)
    throw new Refusal(
      `Earlier commands for "${frozen}" wait for an invalid plan to be mended. Mend that first.`,
    );

  if (waits === undefined && plans.every((plan) => appliedTo(pending, plan).length === 0)) {
    try {
      const commit = await commitTrial(writer, main, trial, order);
      return { ...trial, commit, seen: commit ? await afterCommit(seen, trial, commit.oid) : seen };
    } catch (thrown) {
      if (!failedAs(thrown, "protected")) throw thrown;
    }
  }
  if (plans.length > 1)
    throw new Refusal(
      "The default branch is protected, so each plan has its own pull request. Give each plan's commands in a comment of their own.",
    );
  const entry = {
    ...entryFor(seen, order, trial.draft),
    waits: waits ?? mustWait(pending.accepted, trial.draft),
  };
  const outcome = await addPending(writer, seen, order, entry);
  const isRepeat = !outcome.pending && waitingPlans(outcome.seen.pending).includes(entry.plan);
  const lines: Line[] = isRepeat
    ? [[`Nothing to do after the commands that await merging in ${awaitedIn(seen, order.context)}.`]]
    : numberedAsSeen(trial.lines, pending.accepted);
  return { ...trial, ...(isRepeat && { undo: [] }), lines, ...outcome };
}

async function addPending(
  writer: Writer,
  seen: Observation,
  order: Order,
  entry: Entry,
): Promise<Pick<Outcome, "seen" | "pending">> {
  const replayed = await settle(() => replay(seen.main.workspace, [...entriesOf(seen.pending), entry]));
  const refused = replayed.withdrawn.find((each) => each.entry.key === entry.key);
  if (refused) throw refusedAfter(seen, order, refused.reason);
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
    lines: numberedAsSeen(applied.lines, seen.pending.accepted),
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
