import { type Burst, type Pace, stillCounted } from "../../github/budget.ts";
import type { GitHub } from "../../github/client.ts";
import { failedAs, GitHubError } from "../../github/errors.ts";
import { type Made, sendWrites, type Write } from "../../github/writes.ts";

/** No more may be written for now, because the budget or the lease has run out. */
export class OutOfRoom extends Error {}

interface Queued {
  write: Write;
  settled(outcome: Made | GitHubError): void;
}

/** What a run has written, over all its passes. */
export interface Journal {
  /** Nothing is sent, and every write is taken to succeed. */
  dryRun: boolean;
  written: Write[];
  /** Halved when GitHub times out on a batch. */
  batchSize: number;
  /** Set once a label is refused, as an archived one is. Each is then applied by itself, and holds nothing else up. */
  labelRefused?: boolean;
}

const BATCH_SIZE = 20;
/** The end of the lease's time is kept for winding up. */
const WIND_UP_MS = 30_000;
/** A marker has room for so many bursts. */
const MAX_BURSTS = 60;

export const openJournal = (dryRun: boolean): Journal => ({ dryRun, written: [], batchSize: BATCH_SIZE });

const LANDING_MS = 5000;

/** Making an issue is the slowest write, and a request has ten seconds. */
const costOf = ({ write }: Queued): number => (write.kind === "create" ? 4 : 1);

/** Sends one pass's writes in order, in batches, within the budget. It never sends one twice. */
export class Writer {
  pace: Pace;
  /** When the lease can no longer be relied on. */
  deadline = Number.POSITIVE_INFINITY;
  readonly refusals: { write: Write; error: GitHubError }[] = [];
  readonly #github: GitHub;
  readonly #repositoryId: string;
  readonly #journal: Journal;
  readonly #burst: number;
  #kept = { writes: 0, ms: WIND_UP_MS };
  #queue: Queued[] = [];
  #count = 0;

  constructor(github: GitHub, repositoryId: string, pace: Pace, journal: Journal) {
    this.#github = github;
    this.#repositoryId = repositoryId;
    this.pace = pace;
    this.#journal = journal;
    this.#burst = github.budget.open(github.now());
  }

  get count(): number {
    return this.#count;
  }

  get queued(): number {
    return this.#queue.length;
  }

  get room(): number {
    if (this.#journal.dryRun) return Number.POSITIVE_INFINITY;
    const now = this.#github.now();
    if (now > this.deadline - this.#kept.ms) return 0;
    return this.#github.budget.left(now, this.pace) - this.#kept.writes;
  }

  get labelsSingly(): boolean {
    return this.#journal.labelRefused ?? false;
  }

  get roomThisHour(): number {
    return this.#github.budget.leftThisHour(this.#github.now(), this.pace);
  }

  /** Keeps so many writes for winding up. */
  keepBack(writes: number): void {
    this.#kept.writes = writes;
  }

  /** Frees the writes and the time that were kept back. */
  windUp(): void {
    this.#kept = { writes: 0, ms: 0 };
  }

  /** The count of writes to hand on to later runs: other accounts' as `recorded`, and ours with those `coming`. */
  spending(coming: number, recorded: Record<string, Burst[]> = {}): Record<string, Burst[]> {
    const { budget, viewer } = this.#github;
    const now = this.#github.now();
    const earlier = budget.recent(now).filter(([start]) => start !== this.#burst);
    const own: Burst[] = [...earlier.slice(-MAX_BURSTS), [this.#burst, now, this.#count + coming]];
    const others = Object.entries(recorded)
      .filter(([account]) => account !== viewer)
      .map(([account, bursts]) => [account, stillCounted(bursts, now).slice(-MAX_BURSTS / 3)] as const)
      .filter(([, bursts]) => bursts.length > 0);
    return Object.fromEntries([[viewer, own], ...others.slice(0, 2)]);
  }

  /** A refusal of this one write is noted, and the others go on. */
  add(write: Write, landed?: (made: Made) => void): void {
    this.#queue.push({
      write,
      settled: (outcome) => {
        if (!(outcome instanceof GitHubError)) return landed?.(outcome);
        this.refusals.push({ write, error: outcome });
        this.#journal.labelRefused ||= outcome.kind === "refused" && /label/i.test(outcome.message);
      },
    });
  }

  /** Sends now, whatever the budget says, and leaves each outcome to the caller. */
  async sendNow(writes: Write[]): Promise<(Made | GitHubError)[]> {
    if (this.#journal.dryRun) return writes.map((write) => this.#pretend(write));
    const { budget } = this.#github;
    this.#count += writes.length;
    // Counted before they are sent, since the App's runs share a budget, and dated when they have ended.
    budget.spend(this.#burst, this.#github.now(), writes.length);
    try {
      const outcomes = await sendWrites(this.#github, this.#repositoryId, writes);
      this.#journal.written.push(...writes.filter((_, index) => !(outcomes[index] instanceof GitHubError)));
      return outcomes;
    } finally {
      budget.spend(this.#burst, this.#github.now(), 0);
    }
  }

  async send(write: Write): Promise<Made> {
    const [outcome] = await this.sendNow([write]);
    if (outcome instanceof GitHubError) throw outcome;
    return outcome as Made;
  }

  /** What is short enough stays queued, to share a request with the last writes of the pass. */
  async flushUnlessShort(): Promise<void> {
    if (this.queued > Math.min(this.room, 2 * this.#journal.batchSize)) await this.flush();
  }

  /**
   * After any failure the rest is dropped: only a fresh look can tell what is still to do. A refusal
   * counts as a failure only for the kind of write that is insisted on.
   */
  async flush({ insistingOn }: { insistingOn?: Write["kind"] } = {}): Promise<void> {
    const queue = this.#queue;
    this.#queue = [];
    for (let next = 0; next < queue.length; ) {
      const { room } = this;
      if (room <= 0) throw new OutOfRoom();
      let cost = 0;
      const batch = queue
        .slice(next, next + Math.min(room, this.#journal.batchSize))
        .filter((item, index) => {
          cost += costOf(item);
          return index === 0 || cost <= this.#journal.batchSize;
        });
      next += batch.length;
      await this.#sendBatch(batch);
      const refusal = this.refusals.find(({ write }) => write.kind === insistingOn);
      if (refusal) throw refusal.error;
    }
  }

  async #sendBatch(batch: Queued[]): Promise<void> {
    try {
      const outcomes = await this.sendNow(batch.map(({ write }) => write));
      const stopping = outcomes.find((outcome) =>
        failedAs(outcome, "limit", "uncertain", "unauthorized", "unsupported"),
      );
      batch.forEach(({ settled }, index) => {
        const outcome = outcomes[index] as Made | GitHubError;
        if (!stopping || !(outcome instanceof GitHubError)) settled(outcome);
      });
      if (stopping) throw stopping;
    } catch (thrown) {
      if (failedAs(thrown, "uncertain")) {
        this.#journal.batchSize = Math.max(4, Math.ceil(this.#journal.batchSize / 2));
        // The batch may still be landing, and the next look must not miss what it makes.
        if (batch.some(({ write }) => write.kind === "create")) await this.#github.sleep(LANDING_MS);
      }
      throw thrown;
    }
  }

  #pretend(write: Write): Made {
    const number = -this.#journal.written.push(write);
    return { id: String(number), number, oid: "", url: "" };
  }
}
