import { DEFAULT_SETTINGS } from "../plan/settings.ts";
import { GitHubError } from "./errors.ts";

const SLACK_MS = 2000;
const MINUTE_MS = 60_000 + SLACK_MS;
const HOUR_MS = 3_600_000 + SLACK_MS;

export interface Pace {
  writesPerMinute: number;
  writesPerHour: number;
}

/** A burst of writes. All of them are counted as made at its end. */
export type Burst = [startMs: number, endMs: number, writes: number];

/** Writes made before this time no longer count toward any limit. */
export const countedSince = (now: number): number => now - HOUR_MS;

/**
 * What one account has lately written. GitHub limits content creation but does not say how much is
 * left, so every mutation is counted here, and runs hand the count on through the tracking issue.
 */
export class Budget {
  /** The pace that a default branch's settings last gave, for writes that are made without reading them. */
  pace: Pace = DEFAULT_SETTINGS;
  readonly #bursts = new Map<number, Burst>();

  /** Safe to repeat. */
  record(...bursts: Burst[]): void {
    for (const [start, end, writes] of bursts) {
      const [, knownEnd = 0, known = 0] = this.#bursts.get(start) ?? [];
      this.#bursts.set(start, [start, Math.max(end, knownEnd), Math.max(writes, known)]);
    }
  }

  /** Begins a burst, and returns the start that identifies it. */
  open(now: number): number {
    let start = now;
    while (this.#bursts.has(start)) start++;
    this.#bursts.set(start, [start, now, 0]);
    return start;
  }

  spend(start: number, now: number, writes: number): void {
    this.record([start, now, (this.#bursts.get(start)?.[2] ?? 0) + writes]);
  }

  recent(now: number): Burst[] {
    for (const [start, end] of this.#bursts.values()) if (end <= now - HOUR_MS) this.#bursts.delete(start);
    return [...this.#bursts.values()].filter(([, , writes]) => writes > 0);
  }

  leftThisHour(now: number, pace: Pace): number {
    return pace.writesPerHour - this.#spentSince(now - HOUR_MS);
  }

  left(now: number, pace: Pace): number {
    return Math.min(pace.writesPerMinute - this.#spentSince(now - MINUTE_MS), this.leftThisHour(now, pace));
  }

  /** The earliest time at which `writes` more are allowed. */
  freeAt(now: number, pace: Pace, writes: number): number {
    const expiries = this.recent(now).flatMap(([, end]) => [end + MINUTE_MS, end + HOUR_MS]);
    const times = [now, ...expiries.filter((time) => time > now).sort((a, b) => a - b)];
    return times.find((time) => this.left(time, pace) >= writes) ?? times.at(-1) ?? now;
  }

  /** Throws a limit, as GitHub would, unless so many writes are allowed now. */
  insistOn(now: number, writes: number): void {
    if (this.left(now, this.pace) >= writes) return;
    throw new GitHubError("limit", "The budget of writes is spent.", this.freeAt(now, this.pace, writes));
  }

  #spentSince(time: number): number {
    let spent = 0;
    for (const [, end, writes] of this.#bursts.values()) if (end > time) spent += writes;
    return spent;
  }
}
