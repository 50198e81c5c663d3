import type { Logger } from "pino";
import type { Account } from "./account.ts";
import type { Metrics } from "./metrics.ts";
import type { Queue } from "./queue/queue.ts";

/** What the parts of a running App share. */
export interface Services {
  account: Account;
  queue: Queue;
  metrics: Metrics;
  log: Logger;
}
