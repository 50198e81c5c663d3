import type { Transcript } from "./transcript.ts";

/** Less than this buys nothing. */
const LEAST_USD = 0.01;

const dollars = (usd: number): string => `$${usd.toFixed(2)}`;

/** What the agents say that they have used, against the cap on it. */
export class Spending {
  costUsd: number | undefined;
  tokens: number | undefined;
  /** How many runs did work and reported no cost, as one that is cut off does. */
  unpriced = 0;
  readonly #capUsd: number | undefined;
  /** The shares of the runs that are going on. */
  readonly #shares = new Map<object, number>();

  constructor(capUsd: number | undefined) {
    this.#capUsd = capUsd;
  }

  /** A cap that can no longer be checked counts as reached. */
  get capReached(): boolean {
    return (
      this.#capUsd !== undefined && (this.unpriced > 0 || this.#capUsd - (this.costUsd ?? 0) < LEAST_USD)
    );
  }

  /** Sets aside what a run may spend, so that `slots` runs side by side stay within the cap together. */
  reserve(run: object, slots: number): number | undefined {
    if (this.#capUsd === undefined) return undefined;
    const free = [...this.#shares.values()].reduce(
      (rest, share) => rest - share,
      this.#capUsd - (this.costUsd ?? 0),
    );
    const share = Math.max(LEAST_USD, free / Math.max(1, slots - this.#shares.size));
    this.#shares.set(run, share);
    return share;
  }

  settle(run: object, { costUsd, tokens }: Transcript["closing"], worked: boolean): void {
    this.#shares.delete(run);
    if (costUsd !== undefined) this.costUsd = (this.costUsd ?? 0) + costUsd;
    else if (worked) this.unpriced++;
    if (tokens !== undefined) this.tokens = (this.tokens ?? 0) + tokens;
  }

  /** The total so far, if any run has reported one. */
  get text(): string | undefined {
    if (this.costUsd !== undefined) return `${this.unpriced > 0 ? "at least " : ""}${dollars(this.costUsd)}`;
    return this.tokens === undefined ? undefined : `${this.tokens.toLocaleString("en")} tokens`;
  }
}
