import { Queue as Bull, Worker } from "bullmq";
import { Redis } from "ioredis";
import type { Logger } from "pino";
import { Refusal } from "../../shared/commands/refusal.ts";
import type { Budget } from "../../shared/github/budget.ts";
import { nextTurn, type Task } from "../task.ts";
import type { Load, Queue, Turn } from "./queue.ts";

/** Adding takes two commands, and must fail before Probot answers "still processing" at nine seconds. */
const COMMAND_TIMEOUT_MS = 3000;
/** A dead replica's turns pass to another once its locks have run out and that has been noticed. */
const LOCK_MS = 15_000;
const STALL_CHECK_MS = 5000;
/** Writes are dated by GitHub's clock, and ours may be this far ahead of that. */
const CLOCK_ERROR_MS = 3_600_000;
const BUDGET_LIFETIME_MS = 3_600_000 + CLOCK_ERROR_MS;

/**
 * A queue that replicas share. Tasks wait in one list for each repository, and leave it only when a
 * turn has ended. BullMQ's jobs carry just the repository's id: a `turn`, of which it allows one running
 * and one waiting, and an `alarm`, which asks for a turn later. So a delayed task never blocks a new one.
 */
export class RedisQueue implements Queue {
  readonly #url: string;
  readonly #prefix: string;
  readonly #log: Logger;
  readonly #redis: Redis;
  readonly #bull: Bull<number>;
  #worker: Worker<number> | undefined;

  static async open(url: string, appId: number, log: Logger): Promise<RedisQueue> {
    const redis = new Redis(url, {
      lazyConnect: true,
      enableOfflineQueue: false,
      commandTimeout: COMMAND_TIMEOUT_MS,
    });
    redis.on("error", (err) => log.warn({ err }, "Redis does not answer"));
    await redis.connect().catch(() => {
      redis.disconnect();
      throw new Refusal("Redis could not be reached. Check REDIS_URL, or unset it to run a single process.");
    });
    return new RedisQueue(url, `stepsync:${appId}`, redis, log);
  }

  private constructor(url: string, prefix: string, redis: Redis, log: Logger) {
    this.#url = url;
    this.#prefix = prefix;
    this.#log = log;
    this.#redis = redis;
    this.#bull = new Bull("turns", {
      connection: redis,
      prefix,
      streams: { events: { maxLen: 100 } },
      // A job fails only when Redis does.
      defaultJobOptions: { removeOnComplete: true, removeOnFail: true, attempts: 100, backoff: 2000 },
    });
    // It repeats the connection's errors.
    this.#bull.on("error", () => {});
  }

  async add(task: Task): Promise<void> {
    await this.#redis.rpush(this.#tasksKey(task.repository.id), JSON.stringify(task));
    await this.#schedule(task.repository.id, [task]);
  }

  work(turn: Turn, concurrency: number): void {
    this.#worker = new Worker<number>(
      "turns",
      ({ name, data: id }) => (name === "alarm" ? this.#askForTurn(id) : this.#run(id, turn)),
      {
        connection: { url: this.#url },
        prefix: this.#prefix,
        concurrency,
        lockDuration: LOCK_MS,
        stalledInterval: STALL_CHECK_MS,
        maxStalledCount: 3,
      },
    );
    this.#worker.on("error", (err) => this.#log.debug({ err }, "The queue's worker met an error"));
    this.#worker.on("stalled", () => this.#log.warn("Took over a turn from a replica that stopped"));
  }

  async claim(duty: string, ms: number): Promise<boolean> {
    return (await this.#redis.set(`${this.#prefix}:duty:${duty}`, "", "PX", ms, "NX")) !== null;
  }

  async share(installation: number, budget: Budget): Promise<void> {
    const key = `${this.#prefix}:writes:${installation}`;
    const shared = new Set(await this.#redis.zrange(key, 0, -1));
    for (const burst of shared) budget.record(JSON.parse(burst));
    const now = Date.now();
    const fresh = budget.recent(now - CLOCK_ERROR_MS).filter((burst) => !shared.has(JSON.stringify(burst)));
    if (fresh.length === 0) return;
    await this.#redis
      .multi()
      .zadd(key, ...fresh.flatMap((burst) => [burst[1], JSON.stringify(burst)]))
      .zremrangebyscore(key, 0, now - BUDGET_LIFETIME_MS)
      .pexpire(key, BUDGET_LIFETIME_MS)
      .exec();
  }

  async load(): Promise<Load> {
    const counts = await this.#bull.getJobCounts("active", "wait", "prioritized", "delayed");
    const { active = 0, wait = 0, prioritized = 0, delayed = 0 } = counts;
    return { running: active, waiting: wait + prioritized, delayed };
  }

  async close(): Promise<void> {
    await this.#worker?.close();
    await this.#bull.close();
    this.#redis.disconnect();
  }

  #tasksKey(id: number): string {
    return `${this.#prefix}:tasks:${id}`;
  }

  async #askForTurn(id: number): Promise<void> {
    await this.#bull.add("turn", id, { deduplication: { id: `turn-${id}`, keepLastIfActive: true } });
  }

  /** BullMQ takes a job that has a priority only when none without one waits. */
  async #schedule(id: number, tasks: Task[]): Promise<void> {
    const { at, background } = nextTurn(tasks);
    const delay = Math.max(0, at - Date.now());
    if (delay === 0 && !background) return this.#askForTurn(id);
    const priority = background ? 1 : 0;
    const deduplication = { id: `alarm-${id}-${at}-${priority}`, keepLastIfActive: true };
    await this.#bull.add("alarm", id, { delay, priority, deduplication });
  }

  async #run(id: number, turn: Turn): Promise<void> {
    const key = this.#tasksKey(id);
    const stored = await this.#redis.lrange(key, 0, -1);
    if (stored.length === 0) return;
    const tasks: Task[] = stored.map((text) => JSON.parse(text));
    const left = await turn(tasks);
    if (left !== tasks) {
      // By value, not by position: a replica that was taken for dead may be ending the same turn.
      const swap = this.#redis.multi();
      for (const text of stored) swap.lrem(key, 1, text);
      for (const task of left.toReversed()) swap.lpush(key, JSON.stringify(task));
      await swap.exec();
    }
    if (left.length > 0) await this.#schedule(id, left);
  }
}
