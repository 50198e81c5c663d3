import { createHmac } from "node:crypto";
import type { Logger, Probot } from "probot";
import { Account } from "./account.ts";
import { CatchUp } from "./catch-up.ts";
import { describeError } from "./log.ts";
import { createMetrics, type Metrics } from "./metrics.ts";
import { MemoryQueue } from "./queue/memory.ts";
import type { Queue } from "./queue/queue.ts";
import { DEFAULT_SECRET, unsafeSecret, type WorkSettings } from "./settings.ts";

/** What the parts of a running App share. */
export interface Services {
  account: Account;
  queue: Queue;
  catchUp: CatchUp;
  metrics: Metrics;
  log: Logger;
}

export interface Hosting {
  settings: WorkSettings;
  /** Whether events come over HTTP. If not, the caller of Probot's `receive` waits for the job. */
  isServed: boolean;
  log?: Logger;
}

/** Makes no request to GitHub. */
export async function openServices(app: Probot, hosting: Hosting): Promise<Services> {
  const { settings, isServed } = hosting;
  const account = await Account.of(await app.auth());
  const mayBeReached = isServed || (settings.NODE_ENV === "production" && account.appId !== undefined);
  if (mayBeReached && (await hasDefaultSecret(app))) throw unsafeSecret("not set, or is Probot's default");
  const log = hosting.log ?? app.log.child({ app: "stepsync" }, { serializers: { err: describeError } });
  const queue =
    isServed && settings.REDIS_URL
      ? await (await import("./queue/redis.ts")).RedisQueue.open(settings.REDIS_URL, account.appId ?? 0, log)
      : new MemoryQueue({ awaitsEvents: !isServed });
  return {
    account,
    queue,
    log,
    metrics: createMetrics(queue),
    catchUp: new CatchUp({ account, queue, log }),
  };
}

/** Probot does not show its secret, but tells whether a signature was made with it. */
const hasDefaultSecret = ({ webhooks }: Probot): Promise<boolean> =>
  webhooks.verify("{}", `sha256=${createHmac("sha256", DEFAULT_SECRET).update("{}").digest("hex")}`);
