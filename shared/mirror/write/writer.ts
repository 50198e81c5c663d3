import { countedSince } from "../../github/budget.ts";
import type { GitHub } from "../../github/client.ts";
import { failedAs, GitHubError } from "../../github/errors.ts";
import { becomeReadable, NEW_FOR_MS } from "../../github/new-objects.ts";
import { describeWrite, type Made, sendWrites, type Write } from "../../github/writes.ts";
import { type Room, roomFor, type Spending } from "../diff/state.ts";
import { type Limits, paceFor } from "./limits.ts";

/** The lease has run out, so no more may be written under it. */
export class OutOfTime extends Error {}

/** What a run has written and learnt, over all its passes. */
export interface Journal {
  /** Nothing is sent, and every write is taken to succeed. */
  dryRun: boolean;
  written: Write[];
  /** Halved when GitHub times out on a batch. */
  batchSize: number;
  labelRefused: boolean;
  /** The nodes that it has made or been told of, and when. GitHub may not find them at first. */
  newNodes: Map<string, { at: number; holdsMarker: boolean }>;
}

/** A queued write. What it made is filled in once it has been sent. */
export interface Receipt {
  write: Write;
  made: Made | undefined;
}

/** What all the writers of one pass share. */
interface Outbox {
  repositoryId: string;
  journal: Journal;
  /** The pass's entry in the budget. */
  burst: number;
  count: number;
  /** Writes have been sent twice, so the budget may not cover what the pass has planned. */
  hasResent: boolean;
  hasReordered: boolean;
  /** When its last request was answered. */
  sentAt: number;
  /** The nodes that GitHub has found for a write. */
  found: Set<unknown>;
  queue: Receipt[];
  refusals: { write: Write; error: GitHubError }[];
}

const BATCH_SIZE = 20;
/** The end of the lease's time is kept for the tracking issues and the replies. */
const WIND_UP_MS = 30_000;
/** How long a batch that timed out may go on landing. */
const LANDING_MS = 5000;
/** A pass that writes this much, or into the commands' share, records its count even if nothing else has changed. */
const WORTH_RECORDING = 10;

export const openJournal = (dryRun: boolean): Journal => ({
  dryRun,
  written: [],
  batchSize: BATCH_SIZE,
  labelRefused: false,
  newNodes: new Map(),
});

export const refusalText = ({ write, error }: Outbox["refusals"][number]): string =>
  `Could not ${describeWrite(write)}. ${error.message}`;

/** Whether it makes an issue of ours, or our comment on an adopted one. */
export const makesMarker = (write: Write): boolean =>
  write.kind === "create" || (write.kind === "section" && !write.comment);

/** Making an issue is the slowest write, and a request has ten seconds. */
const weightOf = (write: Write): number => (write.kind === "create" ? 4 : 1);

/** Sends one pass's writes in order and in batches, and counts them. It never resends one that may have landed. */
export class Writer {
  readonly #github: GitHub;
  readonly #outbox: Outbox;
  readonly #limits: Limits;

  private constructor(github: GitHub, outbox: Outbox, limits: Limits) {
    this.#github = github;
    this.#outbox = outbox;
    this.#limits = limits;
  }

  static open(github: GitHub, repositoryId: string, journal: Journal): Writer {
    const { budget } = github;
    const outbox = {
      repositoryId,
      journal,
      burst: budget.open(github.now()),
      count: 0,
      hasResent: false,
      hasReordered: false,
      sentAt: 0,
      found: new Set(),
      queue: [],
      refusals: [],
    };
    const reserve = { tracking: 0, closing: 0 };
    return new Writer(github, outbox, { pace: budget.pace, deadline: Number.POSITIVE_INFINITY, reserve });
  }

  /** A writer for the same queue, under other limits. */
  within(limits: Partial<Limits>): Writer {
    return new Writer(this.#github, this.#outbox, { ...this.#limits, ...limits });
  }

  /** The queued writes that GitHub turned down. The others went on. */
  get refusals(): Outbox["refusals"] {
    return this.#outbox.refusals;
  }

  /** Whether an issue got its parent out of turn, so that only a fresh look can tell the order of sub-issues. */
  get hasReordered(): boolean {
    return this.#outbox.hasReordered;
  }

  get room(): Room {
    if (this.#outbox.journal.dryRun) return roomFor(Number.POSITIVE_INFINITY);
    const [{ budget }, { pace, deadline, reserve, takesBacklog }] = [this.#github, this.#limits];
    const [now, bulkPace] = [this.#github.now(), paceFor(budget.pace, "bulk")];
    const kept = now > deadline - WIND_UP_MS ? Number.POSITIVE_INFINITY : reserve.tracking + reserve.closing;
    return {
      updates: Math.max(0, budget.left(now, pace) - kept),
      backlog: takesBacklog ? Math.max(0, budget.left(now, bulkPace) - kept) : 0,
      backlogThisHour: budget.leftThisHour(now, bulkPace),
      tracking: Math.max(0, budget.left(now, budget.pace) - reserve.closing),
    };
  }

  /** The account's recent writes, with those that this pass has kept back for its end. */
  get spending(): Spending {
    const [{ burst, count }, { reserve }, now] = [this.#outbox, this.#limits, this.#github.now()];
    const writes = count + reserve.tracking + reserve.closing;
    const { budget } = this.#github;
    const earlier = budget.recent(now).filter(([start]) => start !== burst);
    const worthRecording = writes >= WORTH_RECORDING || budget.left(now, paceFor(budget.pace, "bulk")) <= 0;
    return { bursts: [...earlier, [burst, now, writes]], sinceMs: countedSince(now), worthRecording };
  }

  /** Queues a write, after sending what is queued if that fills a batch. */
  async add(write: Write): Promise<Receipt> {
    const { queue, journal } = this.#outbox;
    const weight = queue.reduce((sum, queued) => sum + weightOf(queued.write), weightOf(write));
    if (weight > journal.batchSize) await this.flush();
    await this.#pause();
    if (this.#outbox.hasResent) this.#insistOn(1);
    const receipt = { write, made: undefined };
    queue.push(receipt);
    this.#spend(1);
    return receipt;
  }

  /** Sends what is queued. After a failure only a fresh look can tell what is still to do, so it throws. */
  async flush(): Promise<void> {
    const { queue, journal, refusals } = this.#outbox;
    const batch = queue.splice(0);
    if (batch.length === 0) return;
    if (this.#github.now() > this.#limits.deadline) throw new OutOfTime();
    const outcomes = await this.#sendBatch(batch.map(({ write }) => write));
    for (const [index, receipt] of batch.entries()) {
      const [{ write }, outcome] = [receipt, outcomes[index]];
      if (!(outcome instanceof GitHubError)) receipt.made = outcome;
      else {
        journal.labelRefused ||= outcome.kind === "refused" && /label/i.test(outcome.message);
        // Later writes need what this one was to make, and a refused create may have left an issue behind.
        if (write.kind === "create" || write.kind === "create-label") throw outcome;
        refusals.push({ write, error: outcome });
      }
    }
  }

  /** Sends at once, past the queue, and leaves each outcome to the caller. */
  sendNow(writes: Write[]): Promise<(Made | GitHubError)[]> {
    this.#spend(writes.length);
    return this.#transmit(writes);
  }

  async send(write: Write): Promise<Made> {
    const [outcome] = await this.sendNow([write]);
    if (outcome instanceof GitHubError) throw outcome;
    return outcome as Made;
  }

  /** Waits until those of the nodes that this run has just made can be found. */
  async awaitNew(nodes: { id: string }[]): Promise<void> {
    const ids = this.#newIds().filter((id) => nodes.some((node) => node.id === id));
    if (ids.length > 0) await becomeReadable(this.#github, ids);
  }

  /** Waits until the markers just made can be read, since whoever missed one would make it again. It never throws. */
  async awaitNewMarkers(mayAsk = true): Promise<void> {
    const [{ found }, { newNodes }] = [this.#outbox, this.#outbox.journal];
    const ids = this.#newIds().filter((id) => newNodes.get(id)?.holdsMarker && !found.has(id));
    if (ids.length === 0) return;
    const sitOut = (): Promise<void> => this.#github.sleep(NEW_FOR_MS);
    await (mayAsk ? becomeReadable(this.#github, ids).catch(sitOut) : sitOut());
    for (const id of ids) newNodes.delete(id);
  }

  /** Keeps the requests of bulk work apart. */
  async #pause(): Promise<void> {
    const waitMs = this.#outbox.sentAt + (this.#limits.gapMs ?? 0) - this.#github.now();
    if (waitMs > 0) await this.#github.sleep(waitMs);
  }

  #newIds(): string[] {
    const since = this.#github.now() - NEW_FOR_MS;
    return [...this.#outbox.journal.newNodes].flatMap(([id, { at }]) => (at >= since ? id : []));
  }

  async #sendBatch(writes: Write[]): Promise<(Made | GitHubError)[]> {
    try {
      const outcomes = await this.#transmit(writes);
      const failure = outcomes.find((each) =>
        failedAs(each, "limit", "uncertain", "unauthorized", "unsupported"),
      );
      if (failure) throw failure;
      return outcomes;
    } catch (thrown) {
      if (!failedAs(thrown, "uncertain")) throw thrown;
      const { journal } = this.#outbox;
      journal.batchSize = Math.max(4, Math.ceil(journal.batchSize / 2));
      // The next look must not miss an issue or a comment that the batch has just made, or is still making.
      if (writes.some(({ kind }) => ["create", "comment", "section"].includes(kind)))
        await this.#github.sleep(LANDING_MS);
      throw thrown;
    }
  }

  async #transmit(writes: Write[]): Promise<(Made | GitHubError)[]> {
    const { journal } = this.#outbox;
    if (journal.dryRun) return writes.map((write) => pretend(journal.written.push(write)));
    const newIds = this.#newIds();
    const outcomes = await this.#post(writes);

    // A write that failed only because it names something too new did nothing, so it can be sent again.
    const early = writes.flatMap((write, index) => {
      const named = failedAs(outcomes[index], "not-found") ? JSON.stringify(write) : "";
      const ids = newIds.filter((id) => named.includes(`"${id}"`));
      return ids.length > 0 ? { write, index, ids } : [];
    });
    const awaited = [...new Set(early.flatMap(({ ids }) => ids))];
    if (early.length === 0) return outcomes;
    await becomeReadable(this.#github, awaited);
    this.#outbox.hasResent = true;
    this.#outbox.hasReordered ||= early.some(({ write }) => "parent" in write);
    if (early.length > 1) this.#insistOn(early.length);
    this.#spend(early.length);
    const again = await this.#post(early.map(({ write }) => write));
    for (const [place, { index }] of early.entries())
      outcomes.splice(index, 1, ...again.slice(place, place + 1));
    return outcomes;
  }

  async #post(writes: Write[]): Promise<(Made | GitHubError)[]> {
    const { journal, repositoryId, found } = this.#outbox;
    // GitHub's window for these writes starts when they have landed, so the burst is dated again then.
    const outcomes = await sendWrites(this.#github, repositoryId, writes).finally(() => this.#spend(0));
    this.#outbox.sentAt = this.#github.now();
    for (const [index, write] of writes.entries()) {
      const made = outcomes[index];
      if (made instanceof GitHubError) continue;
      journal.written.push(write);
      if ("issue" in write) found.add(write.issue.id);
      if ("parent" in write) found.add(write.parent?.id);
      if ("blocker" in write) found.add(write.blocker.id);
      if (made?.id)
        journal.newNodes.set(made.id, { at: this.#github.now(), holdsMarker: makesMarker(write) });
    }
    return outcomes;
  }

  /** Throws a limit unless that many writes leave room for the lease's release. */
  #insistOn(writes: number): void {
    this.#github.budget.insistOn(this.#github.now(), writes + 1);
  }

  /** Writes are counted before they are sent, since the App's runs share a budget. */
  #spend(writes: number): void {
    if (this.#outbox.journal.dryRun) return;
    this.#outbox.count += writes;
    this.#github.budget.spend(this.#outbox.burst, this.#github.now(), writes);
  }
}

const pretend = (count: number): Made => ({ id: String(-count), number: -count, oid: "", url: "" });
