import type { Pace } from "../github/budget.ts";
import type { GitHub } from "../github/client.ts";
import { failedAs, type GitHubError } from "../github/errors.ts";
import type { Write } from "../github/writes.ts";
import { count } from "../render/text.ts";
import { forecast } from "./apply/forecast.ts";
import { unsentReplies } from "./commands/owed-replies.ts";
import { dueOwnCommands } from "./commands/own-commands.ts";
import { acknowledge, openRun, type RunContext, type RunOptions } from "./context.ts";
import { isBehind } from "./diff/diff.ts";
import { observe } from "./observe/observe.ts";
import { type Observation, Unavailable } from "./observe/repository.ts";
import { needsUpkeep } from "./pending/chores.ts";
import { reconcile } from "./reconcile.ts";
import { Busy, type Claim, isHeld, isLeaseWrite, waitForLease } from "./write/lease.ts";
import { LEAST_USEFUL, paceFor, urgencyOf } from "./write/limits.ts";
import { Backoff } from "./write/retry.ts";
import { refusalText, Writer } from "./write/writer.ts";

/** After so many passes in a row that got nowhere, the rest is left to a later run. */
const MAX_IDLE_PASSES = 20;
const LATER_MS = 60_000;
const SOON_MS = 2000;
/** So many comments get their 👀 in the request that takes the lease. The rest get it with their replies. */
const EARLY_REACTIONS = 3;

export interface ReconcileOptions extends RunOptions {
  /** The longest that it will wait at a stretch. Past that it stops, and says when to go on. */
  patienceMs: number;
  onProgress?(progress: { written: number; left: number; waitMs: number }): void;
}

export interface Reconciled {
  /** The repository as the run found it, and as it left it. */
  first: Observation | undefined;
  latest: Observation | undefined;
  /** What was written, the lease aside. */
  writes: Write[];
  /** Set if it stopped short: when to go on, and about how many writes are left. */
  unfinished?: { resumeAt: number; left: number };
  /** Why nothing could be done here. */
  unavailable?: string;
  /** Set if that is because the token may not write. */
  denied?: GitHubError;
  warnings: string[];
  /** Pull requests whose branches commands have moved. */
  pulls: number[];
}

type Ending = Partial<Pick<Reconciled, "unfinished" | "unavailable" | "denied" | "warnings">>;

interface PassResult {
  /** Set if there is more to do, and says at what pace. */
  unfinished?: Pace | undefined;
  warnings: string[];
  /** A refusal may only mean that someone got there first. One more look will show that, or a wrong order. */
  isInDoubt?: boolean;
}

/** Reconciles until nothing is left to do. Whatever goes wrong, the remedy is the same: another pass. */
export async function reconcileFully(github: GitHub, options: ReconcileOptions): Promise<Reconciled> {
  const run = openRun(github, options);
  const ending = await repeatPasses(run, options).catch(asUnavailable);
  const { first, latest, movedPulls } = run;
  return {
    writes: writesOf(run),
    warnings: [],
    pulls: [...movedPulls],
    first,
    latest: latest?.seen,
    ...ending,
  };
}

async function repeatPasses(run: RunContext, options: ReconcileOptions): Promise<Ending> {
  const [{ github, journal }, { patienceMs, onProgress }] = [run, options];
  const backoff = new Backoff();
  const affordable = github.budget.left(github.now(), github.budget.pace) >= LEAST_USEFUL;
  // Where work is as good as certain, the look before the lease is spared.
  let workIn = affordable ? (options.workIn ?? expectedCommands(run)[0]?.repositoryId) : undefined;
  let doubtedBefore = false;
  for (let idle = 0; idle < MAX_IDLE_PASSES; idle++) {
    const before = writesOf(run).length;
    const result = await (workIn ? pass(run, workIn) : passIfNeeded(run)).catch((thrown: Error) => thrown);
    // A single write may be no more than the tracking issue's count of writes.
    const headway = writesOf(run).length > before + 1;
    if (headway) {
      backoff.reset();
      idle = 0;
    }

    workIn = undefined;
    let resumeAt = github.now();
    if (result instanceof Busy) {
      if (await waitForLease(github, run.holder, patienceMs)) continue;
      return stopped(run, github.now() + SOON_MS);
    }
    if (result instanceof Error) resumeAt = backoff.after(result, resumeAt);
    else if (result.unfinished && !journal.dryRun) {
      resumeAt = github.budget.freeAt(resumeAt, result.unfinished, LEAST_USEFUL);
      if (headway) workIn = run.latest?.seen.repository.id;
    } else if (!result.isInDoubt || doubtedBefore) return { warnings: result.warnings };
    else doubtedBefore = true;

    const waitMs = resumeAt - github.now();
    // An outage is a failure, so that a host with a queue waits longer each time and in the end gives up.
    if (waitMs > patienceMs && failedAs(result, "uncertain", "unauthorized")) throw result;
    if (waitMs > patienceMs) return stopped(run, resumeAt);
    onProgress?.({ written: writesOf(run).length, left: writesLeft(run), waitMs });
    if (waitMs > 0) await github.sleep(waitMs);
  }
  return stopped(run, github.now() + LATER_MS);
}

/** The lease costs two writes, so it is taken only if a look shows work that the budget can cover. */
async function passIfNeeded(run: RunContext): Promise<PassResult> {
  const { github, holder, journal } = run;
  if (journal.dryRun) return pass(run, "");
  const { seen, requests } = await observe(run, "plans");
  // A holder may be about to write an older plan's state, so a look taken meanwhile proves nothing.
  if (isHeld(seen.lease, holder, github.now())) throw new Busy();
  const hasWork =
    unsentReplies(run).length > 0 ||
    isBehind(seen.mirror) ||
    dueOwnCommands(seen).length > 0 ||
    needsUpkeep(seen.pending, seen.mirror);
  if (requests.length === 0 && !seen.lease && !hasWork) return { warnings: [] };
  const pace = paceFor(seen.main.workspace.settings, urgencyOf(seen.mirror, requests, run.commanded));
  if (github.budget.left(github.now(), pace) >= LEAST_USEFUL)
    return pass(run, seen.repository.id, seen.lease);
  // No runner is kept waiting for a stranger.
  return {
    unfinished: hasWork || requests.some(({ byStranger }) => !byStranger) ? pace : undefined,
    warnings: [],
  };
}

async function pass(run: RunContext, repositoryId: string, dead?: Claim["dead"]): Promise<PassResult> {
  // A run that died may have written anything.
  if (dead) run.look.whole = true;
  const writer = Writer.open(run.github, repositoryId, run.journal);
  const beside = expectedCommands(run)
    .slice(0, EARLY_REACTIONS)
    .flatMap(({ comment }) => acknowledge(run, comment.id));
  const unfinished = await reconcile(run, writer, { holder: run.holder, dead, beside });
  run.commanded = false;
  const warnings = writer.refusals
    .filter(({ write }) => !isLeaseWrite(write) && write.kind !== "react")
    .map(refusalText);
  const stuck = run.latest?.seen.pending.stuck;
  if (stuck) warnings.push(`Could not update the branch of commands. ${stuck}`);
  return { unfinished, warnings, isInDoubt: warnings.length > 0 || writer.hasReordered };
}

/** Members' comments that events told of, which until the first look are taken to be unanswered. */
const expectedCommands = ({ announced, latest }: RunContext): RunContext["announced"] =>
  latest ? [] : announced.filter(({ comment }) => !comment.author.isBot && !comment.byOutsider);

const writesOf = ({ journal }: RunContext, from = 0): Write[] =>
  journal.written.slice(from).filter((write) => !isLeaseWrite(write));

const writesLeft = (run: RunContext): number =>
  Math.max(1, run.latest ? forecast(run.latest.seen.mirror) - writesOf(run, run.latest.written).length : 0);

const stopped = (run: RunContext, resumeAt: number): Ending => ({
  unfinished: { resumeAt, left: writesLeft(run) },
});

function asUnavailable(thrown: unknown): Ending {
  if (thrown instanceof Unavailable) return { unavailable: thrown.message };
  if (!failedAs(thrown, "forbidden")) throw thrown;
  return {
    unavailable: `${thrown.message}. The token cannot write issues here, so nothing is mirrored.`,
    denied: thrown,
  };
}

export const unfinishedText = ({ resumeAt, left }: NonNullable<Reconciled["unfinished"]>): string =>
  `Stopped to stay within GitHub's limits or to let another run finish, with about ${count(left, "write")} left. ` +
  `A run after ${new Date(resumeAt).toISOString().slice(11, 16)} UTC goes on from here.`;
