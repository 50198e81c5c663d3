import type { GitHub } from "../../github/client.ts";
import { type Failure, GitHubError } from "../../github/errors.ts";
import { Busy } from "./lease.ts";
import { OutOfTime } from "./writer.ts";

interface Policy {
  tries: number;
  waitMs(failures: number, now: number): number;
}

const atOnce = (tries: number): Policy => ({ tries, waitMs: () => 0 });
const doubling = (tries: number, firstMs: number): Policy => ({
  tries,
  waitMs: (failures) => firstMs * 2 ** Math.min(failures - 1, 6),
});

/** What may pass by itself, and how patiently to wait for that. */
const POLICIES: Partial<Record<Failure | "busy" | "late", Policy>> = {
  limit: doubling(Number.POSITIVE_INFINITY, 60_000),
  uncertain: doubling(8, 250),
  // Each lost race is another's commit that landed. Rivals' clocks differ, which spreads their next tries.
  stale: { tries: 40, waitMs: (failures, now) => now % (50 * failures) },
  busy: { tries: 50, waitMs: (failures) => Math.min(250 * failures, 5000) },
  late: atOnce(8),
  // The client has dropped the feature.
  unsupported: atOnce(4),
  // The client will ask for a new token, which can take a moment to work everywhere.
  unauthorized: doubling(4, 250),
  // Someone changed or deleted what was about to be written to.
  refused: atOnce(2),
  "not-found": atOnce(2),
  // What another run has just made may not be listed yet.
  taken: doubling(4, 250),
};

function setbackOf(thrown: unknown): keyof typeof POLICIES | undefined {
  if (thrown instanceof GitHubError) return thrown.kind;
  if (thrown instanceof Busy) return "busy";
  return thrown instanceof OutOfTime ? "late" : undefined;
}

/** Counts the failures of each kind since the last headway. */
export class Backoff {
  readonly #failures = new Map<string, number>();

  reset(): void {
    this.#failures.clear();
  }

  /** When to try again. Rethrows what waiting will not cure. */
  after(thrown: unknown, now: number): number {
    const setback = setbackOf(thrown);
    const policy = setback && POLICIES[setback];
    if (!policy) throw thrown;
    const failures = (this.#failures.get(setback) ?? 0) + 1;
    if (failures > policy.tries) throw thrown;
    this.#failures.set(setback, failures);
    const told = setback === "limit" ? (thrown as GitHubError).retryAt : undefined;
    return told ? Math.max(told, now + 1000) : now + policy.waitMs(failures, now);
  }
}

/** Tries `work` again for as long as its failures may pass. It must look before it writes. */
export async function persist<T>(github: GitHub, patienceMs: number, work: () => Promise<T>): Promise<T> {
  const backoff = new Backoff();
  for (;;) {
    try {
      return await work();
    } catch (thrown) {
      const now = github.now();
      const waitMs = backoff.after(thrown, now) - now;
      if (waitMs > patienceMs) throw thrown;
      await github.sleep(waitMs);
    }
  }
}
