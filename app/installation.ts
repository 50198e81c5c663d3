import { Budget, type Pace } from "../shared/github/budget.ts";
import { GitHub } from "../shared/github/client.ts";
import type { GitHubError, Headers } from "../shared/github/errors.ts";
import type { Connection } from "../shared/github/transport.ts";
import { hasCommand, isBackground, type Task } from "./task.ts";

/** How long GitHub asks clients to wait when a limit names no time. */
export const LIMIT_WAIT_MS = 60_000;
/** The share of the hourly requests that background work leaves for events. */
const RESERVE = 0.25;
/** Work that has to wait for other work comes back this far apart. */
const SPACING_MS = 250;
/** Commands aside, so that an installation whose requests are slow cannot take every worker. */
const MAX_RUNNING = 4;
/** What a run writes without asking the budget: its lease, the lease's removal, and a commit or a reaction. */
const UNASKED_WRITES = 3;

/** A budget that keeps room for each of the other runs that draw on it. */
class SharedBudget extends Budget {
  runs = 0;

  override left(now: number, pace: Pace): number {
    return super.left(now, pace) - Math.max(0, this.runs - 1) * UNASKED_WRITES;
  }
}

/** What the jobs of one installation share: GitHub counts their requests and writes together. */
export class Installation {
  readonly budget = new SharedBudget();
  readonly connection: Connection;
  readonly #appId: number | undefined;
  /** Until when all work, background work and bulk work must wait. */
  readonly #held = { all: 0, background: 0, bulk: 0 };
  #inBackground = false;
  #lastInLine = { live: 0, background: 0 };

  constructor(appId: number | undefined, connection: Connection) {
    this.#appId = appId;
    this.connection = { ...connection, onReply: (...reply) => this.#noteLimits(...reply) };
  }

  client(repo: string): GitHub {
    return new GitHub({ ...this.connection, repo, budget: this.budget, appId: this.#appId });
  }

  hold(work: "all" | "background" | "bulk", until: number): void {
    this.#held[work] = Math.max(this.#held[work], until);
  }

  /** When the task may try again, unless it may run now. Background tasks run one at a time. */
  delayFor(task: Task, now: number): number | undefined {
    const { all, background, bulk } = this.#held;
    const freeAt = Math.max(all, isBackground(task) ? background : 0, task.kind === "bulk" ? bulk : 0);
    if (freeAt > now) return freeAt;
    const isFull = this.budget.runs >= MAX_RUNNING || (isBackground(task) && this.#inBackground);
    if (!isFull || hasCommand(task)) return undefined;
    const line = isBackground(task) ? "background" : "live";
    this.#lastInLine[line] = Math.max(this.#lastInLine[line], now) + SPACING_MS;
    return this.#lastInLine[line];
  }

  async running<T>(task: Task, work: () => Promise<T>): Promise<T> {
    this.budget.runs++;
    if (isBackground(task)) this.#inBackground = true;
    return work().finally(() => {
      this.budget.runs--;
      if (isBackground(task)) this.#inBackground = false;
    });
  }

  /** A limit that one repository runs into holds for the others too, and GitHub may ban an App that keeps asking. */
  #noteLimits(headers: Headers, now: number, failure?: GitHubError): void {
    // A limit ends by GitHub's clock, and the queue goes by ours.
    const localTime = (time: number): number => time - now + Date.now();
    const left = Number(headers["x-ratelimit-remaining"]);
    const resetAt = localTime(Number(headers["x-ratelimit-reset"]) * 1000);
    if (failure?.kind === "limit") this.hold("all", localTime(failure.retryAt ?? now + LIMIT_WAIT_MS));
    if (left === 0) this.hold("all", resetAt);
    if (left < Number(headers["x-ratelimit-limit"]) * RESERVE) this.hold("background", resetAt);
  }
}
