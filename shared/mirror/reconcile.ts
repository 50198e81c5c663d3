import type { GitHub } from "../github/client.ts";
import { failedAs } from "../github/errors.ts";
import { describeWrite, type Write } from "../github/writes.ts";
import { count } from "../render/text.ts";
import { backlog } from "./diff/diff.ts";
import { Unavailable } from "./observe/observe.ts";
import { type PassResult, pass, passIfNeeded } from "./pass.ts";
import { Run, type RunOptions } from "./run.ts";
import { Busy, isLeaseWrite, waitForLease } from "./write/lease.ts";
import { LEAST_USEFUL } from "./write/limits.ts";
import { Backoff } from "./write/retry.ts";

/** After so many passes in a row that got nowhere, the rest is left to a later run. */
const MAX_IDLE_PASSES = 20;
const LATER_MS = 60_000;
const SOON_MS = 2000;

export interface ReconcileOptions extends RunOptions {
  /** The longest that it will wait at a stretch. Past that it stops, and says when to go on. */
  patienceMs: number;
  /** The repository's id, if the caller knows that there is work. */
  workIn?: string | undefined;
  onProgress?(progress: { written: number; left: number; waitMs: number }): void;
}

export interface Reconciled extends Pick<Run, "first" | "latest"> {
  /** What was written, the lease aside. */
  writes: Write[];
  /** Set if it stopped short: when to go on, and about how many writes are left. */
  unfinished?: { resumeAt: number; left: number };
  /** Why nothing could be done here. */
  unavailable?: string;
  warnings: string[];
  /** Pull requests whose branches commands have moved. */
  pulls: number[];
}

type Ending = Partial<Pick<Reconciled, "unfinished" | "unavailable" | "warnings">>;

/**
 * Answers what people have asked for, and makes the issues match the default branch. Whatever goes
 * wrong, the remedy is the same: look again, and do what is still to do.
 */
export async function reconcile(github: GitHub, options: ReconcileOptions): Promise<Reconciled> {
  const run = new Run(github, options);
  const ending = await passUntilDone(run, options).catch(asUnavailable);
  const { first, latest, pulls } = run;
  return { writes: writesOf(run), warnings: [], pulls: [...pulls], first, latest, ...ending };
}

async function passUntilDone(run: Run, options: ReconcileOptions): Promise<Ending> {
  const { patienceMs, onProgress } = options;
  const { github } = run;
  const backoff = new Backoff();
  const affordable = github.budget.left(github.now(), github.budget.pace) >= LEAST_USEFUL;
  // Where work is as good as certain, the look before the lease is spared.
  let workIn = affordable ? (options.workIn ?? run.expected[0]?.repositoryId) : undefined;
  let refusedBefore = false;
  for (let idle = 0; idle < MAX_IDLE_PASSES; idle++) {
    const before = writesOf(run).length;
    const result: PassResult | Error = await (workIn ? pass(run, workIn) : passIfNeeded(run)).catch(
      (thrown: Error) => thrown,
    );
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
    else if (result.unfinished && !run.journal.dryRun) {
      resumeAt = github.budget.freeAt(resumeAt, result.unfinished, LEAST_USEFUL);
      if (headway) workIn = run.latest?.seen.repository.id;
    } else if (result.refusals.length === 0 || refusedBefore) return { warnings: warningsOf(result) };
    // A refusal may only mean that someone got there first, which one more look will show.
    else refusedBefore = true;

    const waitMs = resumeAt - github.now();
    if (waitMs > patienceMs) return stopped(run, resumeAt);
    onProgress?.({ written: writesOf(run).length, left: writesLeft(run), waitMs });
    if (waitMs > 0) await github.sleep(waitMs);
  }
  return stopped(run, github.now() + LATER_MS);
}

const writesOf = ({ journal }: Run): Write[] => journal.written.filter((write) => !isLeaseWrite(write));

const writesLeft = ({ latest }: Run): number => Math.max(1, latest ? backlog(latest.mirror) : 0);

const stopped = (run: Run, resumeAt: number): Ending => ({ unfinished: { resumeAt, left: writesLeft(run) } });

const warningsOf = ({ refusals }: PassResult): string[] =>
  refusals.map(({ write, error }) => `Could not ${describeWrite(write)}. ${error.message}`);

function asUnavailable(thrown: unknown): Ending {
  if (thrown instanceof Unavailable) return { unavailable: thrown.message };
  if (!failedAs(thrown, "forbidden")) throw thrown;
  return { unavailable: `${thrown.message}. The token cannot write issues here, so nothing is mirrored.` };
}

export const unfinishedText = ({ resumeAt, left }: NonNullable<Reconciled["unfinished"]>): string =>
  `Stopped to stay within GitHub's limits or to let another run finish, with about ${count(left, "write")} left. ` +
  `A run after ${new Date(resumeAt).toISOString().slice(11, 16)} UTC goes on from here.`;
