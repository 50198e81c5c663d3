import { randomInt } from "node:crypto";
import { pino } from "pino";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { CatchUp } from "../../app/catch-up.ts";
import { MemoryQueue } from "../../app/queue/memory.ts";
import { RedisQueue } from "../../app/queue/redis.ts";
import { Budget } from "../../shared/github/budget.ts";
import { CATCH_UP } from "../../shared/mirror/job.ts";
import { until } from "../support/app.ts";
import { QUEUES, REDIS_URL } from "./support.ts";

const log = pino({ level: "silent" });
const repository = (id) => ({ id, name: `acme/r${id}`, installation: 1 });
const task = (id, kind) => ({
  repository: repository(id),
  job: CATCH_UP,
  kind,
  queuedAt: 0,
  dueAt: 0,
  failures: 0,
});

describe.each(QUEUES)("the queue in $where", ({ env: { REDIS_URL } }) => {
  async function open() {
    const queue = REDIS_URL ? await RedisQueue.open(REDIS_URL, randomInt(2 ** 40), log) : new MemoryQueue();
    onTestFinished(() => queue.close());
    return queue;
  }

  test("puts events before catch-ups, even where a repository's catch-up was waiting", async () => {
    const queue = await open();
    for (const id of [1, 2, 3]) await queue.add(task(id, "catch-up"));
    for (const id of [4, 3]) await queue.add(task(id, "event"));
    const turns = [];

    queue.work(
      async (tasks) => turns.push(tasks.map(({ repository, kind }) => `${repository.id} ${kind}`)) && [],
      1,
    );
    await until(() => turns.length === 4);

    expect(turns).toEqual([["4 event"], ["3 catch-up", "3 event"], ["1 catch-up"], ["2 catch-up"]]);
  });

  test("gives what comes during a repository's turn to one more turn, after it", async () => {
    const queue = await open();
    const happenings = [];
    queue.work(async (tasks) => {
      happenings.push(`begin with ${tasks.length}`);
      if (happenings.length === 1) for (let count = 0; count < 5; count++) await queue.add(task(1, "event"));
      happenings.push("end");
      return [];
    }, 8);

    await queue.add(task(1, "event"));
    await until(async () => happenings.length > 0 && Object.values(await queue.load()).every((n) => n === 0));

    expect(happenings).toEqual(["begin with 1", "end", "begin with 5", "end"]);
  });
});

test("catch-ups come at the start and on the timer, spread out, and again if GitHub was away", async () => {
  vi.useFakeTimers({ now: 1000 });
  onTestFinished(() => void vi.useRealTimers());
  const dueTimes = [];
  const queue = { claim: async () => true, add: async ({ dueAt }) => void dueTimes.push(dueAt) };
  const account = {
    installationIds() {
      if (Date.now() === 1000) throw new Error("Server Error");
      return [1];
    },
    repositories: () => [1, 2].map(repository),
  };

  new CatchUp({ account, queue, log }).start(3_600_000);
  await vi.advanceTimersByTimeAsync(3_600_000);

  expect(dueTimes).toEqual([61_000, 61_100, 3_601_000, 3_601_100]);
});

test.runIf(REDIS_URL)(
  "writes count for an hour of GitHub's time, though the server's clock is ahead",
  async () => {
    const queue = await RedisQueue.open(REDIS_URL, randomInt(2 ** 40), log);
    onTestFinished(() => queue.close());
    const [ours, theirs] = [new Budget(), new Budget()];
    const onGitHub = Date.now() - 20 * 60_000;
    ours.spend(1, onGitHub - 50 * 60_000, 400);

    for (const budget of [ours, theirs]) await queue.share(1, budget);

    expect([ours, theirs].map((budget) => budget.leftThisHour(onGitHub, budget.pace))).toEqual([100, 100]);
  },
);
