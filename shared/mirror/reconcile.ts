import { randomUUID } from "node:crypto";
import type { GitHub } from "../github/client.ts";
import { failedAs } from "../github/errors.ts";
import { describeWrite, type Write } from "../github/writes.ts";
import { DEFAULT_SETTINGS } from "../plan/settings.ts";
import { count } from "../render/text.ts";
import { backlog } from "./diff.ts";
import { Busy, isHeld, isLeaseWrite, readLease } from "./lease.ts";
import type { Mirror } from "./mirror.ts";
import { type Observation, Unavailable } from "./observe.ts";
import { LEAST_USEFUL, pass, type Run } from "./pass.ts";
import type { Announced } from "./requests.ts";
import { OutOfRoom } from "./writer.ts";

const MAX_FAILURES = 8;
const BATCH_SIZE = 20;

export interface ReconcileOptions {
  /** Comments that events have told of. */
  announced?: Announced[];
  /** Look for unanswered commands in every thread of the last week, not only the busiest. */
  thorough?: boolean;
  dryRun?: boolean;
  /** The longest that it will wait at a stretch. Past that it stops, and says when to go on. */
  patienceMs: number;
  onProgress?(progress: { written: number; left: number; waitMs: number }): void;
}

export interface Reconciled {
  /** What was written, the lease aside. */
  writes: Write[];
  /** Set if it stopped short: when to go on, and about how many writes are left. */
  unfinished?: { resumeAt: number; left: number };
  /** Why nothing could be done here. */
  unavailable?: string;
  warnings: string[];
  /** Pull requests whose branches commands have moved. */
  pulls: number[];
  first: Mirror | undefined;
  latest: { seen: Observation; mirror: Mirror } | undefined;
}

/**
 * Answers what people have asked for, and makes the issues match the default branch. Whatever goes
 * wrong, the remedy is the same: look again, and do what is still to do.
 */
export async function reconcile(github: GitHub, options: ReconcileOptions): Promise<Reconciled> {
  const { announced = [], thorough = false, dryRun = false, patienceMs, onProgress } = options;
  const journal = { dryRun, written: [], batchSize: BATCH_SIZE };
  const run: Run = {
    github,
    holder: randomUUID().slice(0, 8),
    announced,
    thorough,
    journal,
    acknowledged: new Set(),
    pulls: new Set(),
  };
  const result = (more: Partial<Reconciled>): Reconciled => ({
    writes: run.journal.written.filter((write) => !isLeaseWrite(write)),
    warnings: [],
    pulls: [...run.pulls],
    first: run.first,
    latest: run.latest,
    ...more,
  });
  const left = (): number => Math.max(1, run.latest ? backlog(run.latest.mirror) : 0);

  const affordable = github.budget.left(github.now(), DEFAULT_SETTINGS) >= LEAST_USEFUL;
  let expectWorkIn = affordable
    ? announced.find(({ comment }) => !comment.author.isBot)?.repositoryId
    : undefined;
  let failures = 0;
  let refusedBefore = false;
  for (;;) {
    let resumeAt = github.now();
    const [repositoryId, written] = [expectWorkIn, run.journal.written.length];
    expectWorkIn = undefined;
    try {
      const { unfinished, refusals } = await pass(run, repositoryId);
      const warnings = refusals.map(
        ({ write, error }) => `Could not ${describeWrite(write)}. ${error.message}`,
      );
      // A refusal may only mean that someone got there first, which one more look will show.
      if (dryRun || (!unfinished && (refusals.length === 0 || refusedBefore))) return result({ warnings });
      refusedBefore = refusals.length > 0;
      const headway = run.journal.written.length > written + 3;
      if (!headway && run.journal.written.length > written && ++failures > MAX_FAILURES)
        return result({ warnings });
      if (headway) failures = 0;
      if (unfinished) resumeAt = github.budget.freeAt(github.now(), unfinished, LEAST_USEFUL);
      if (unfinished && headway) expectWorkIn = run.latest?.seen.repository.id;
    } catch (thrown) {
      if (thrown instanceof Unavailable) return result({ unavailable: thrown.message });
      if (failedAs(thrown, "forbidden"))
        return result({
          unavailable: `${thrown.message}. The token cannot write issues here, so nothing is mirrored.`,
        });
      if (thrown instanceof Busy) {
        if (await leaseFreed(run, patienceMs)) continue;
        return result({ unfinished: { resumeAt: github.now() + 2000, left: left() } });
      }
      if (run.journal.written.length > written + 3) failures = 0;
      resumeAt = retryTime(github, thrown, ++failures);
    }
    const waitMs = resumeAt - github.now();
    if (waitMs > patienceMs) return result({ unfinished: { resumeAt, left: left() } });
    onProgress?.({ written: run.journal.written.length, left: left(), waitMs });
    if (waitMs > 0) await github.sleep(waitMs);
  }
}

/** Rethrows what waiting will not cure. */
export function retryTime(github: GitHub, thrown: unknown, failures: number): number {
  const now = github.now();
  if (failedAs(thrown, "limit"))
    return Math.max(now + 1000, thrown.retryAt ?? now + 60_000 * 2 ** (Math.min(failures, 7) - 1));
  if (thrown instanceof OutOfRoom && failures <= MAX_FAILURES) return now;
  if (failedAs(thrown, "unsupported") && failures <= 4) return now;
  // Each lost race is another's commit that landed, so it deserves more tries than a fault does.
  if (failedAs(thrown, "stale") && failures <= 5 * MAX_FAILURES) return now + Math.random() * 50 * failures;
  if (failedAs(thrown, "uncertain") && failures <= MAX_FAILURES) return now + 250 * 2 ** (failures - 1);
  if (failedAs(thrown, "unauthorized", "refused", "not-found") && failures <= 2) return now;
  throw thrown;
}

/** Polls by reading, which costs far less than trying to take the lease. */
async function leaseFreed({ github, holder }: Run, patienceMs: number): Promise<boolean> {
  const giveUpAt = github.now() + patienceMs;
  for (let pauseMs = 250; github.now() + pauseMs <= giveUpAt; pauseMs = Math.min(pauseMs * 1.5, 10_000)) {
    await github.sleep(pauseMs);
    // A failed read leaves the question to the next pass, which knows what to do about failures.
    const lease = await readLease(github).catch(() => undefined);
    if (!isHeld(lease, holder, github.now())) return true;
  }
  return false;
}

/** Tries `work` again for as long as its failures may pass. It must look before it writes. */
export async function persist<T>(github: GitHub, patienceMs: number, work: () => Promise<T>): Promise<T> {
  for (let failures = 1; ; failures++) {
    try {
      return await work();
    } catch (thrown) {
      const waitMs =
        thrown instanceof Busy
          ? Math.min(250 * failures, 5000)
          : retryTime(github, thrown, failures) - github.now();
      if (waitMs > patienceMs || (thrown instanceof Busy && failures > 50)) throw thrown;
      await github.sleep(waitMs);
    }
  }
}

export const unfinishedText = ({ resumeAt, left }: NonNullable<Reconciled["unfinished"]>): string =>
  `Stopped to stay within GitHub's limits or to let another run finish, with about ${count(left, "write")} left. ` +
  `A run after ${new Date(resumeAt).toISOString().slice(11, 16)} UTC goes on from here.`;
