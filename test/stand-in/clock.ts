import { setTimeout as delay } from "node:timers/promises";

export interface Clock {
  now(): number;
  sleep(ms: number): Promise<void>;
}

export const realClock: Clock = { now: Date.now, sleep: (ms) => delay(ms) };

/**
 * Time that passes only by sleeping. Once no promise can make progress, the earliest sleeper wakes.
 * Sockets and child processes are invisible to it, so pair it with the stand-in's `fetch`.
 */
export function virtualClock(startMs = Date.UTC(2026, 0, 1)): Clock {
  let now = startMs;
  const sleepers: { until: number; wake: () => void }[] = [];

  function wakeEarliest(): void {
    const sleeper = sleepers.shift();
    if (!sleeper) return;
    now = sleeper.until;
    sleeper.wake();
    if (sleepers.length > 0) setImmediate(wakeEarliest);
  }

  return {
    now: () => now,
    sleep: (ms) =>
      new Promise((wake) => {
        const until = now + Math.max(0, ms);
        sleepers.splice(sleepers.findLastIndex((other) => other.until <= until) + 1, 0, { until, wake });
        if (sleepers.length === 1) setImmediate(wakeEarliest);
      }),
  };
}

/** GitHub's timestamps stop at whole seconds. */
export const timestamp = (ms: number): string => `${new Date(ms).toISOString().slice(0, 19)}Z`;

export const timestampOrNull = (ms: number | undefined): string | null =>
  ms === undefined ? null : timestamp(ms);

export const wholeSeconds = (ms: number): number => ms - (ms % 1000);
