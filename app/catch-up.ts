import type { Logger } from "probot";
import { CATCH_UP } from "../shared/mirror/job.ts";
import { type Account, Uninstalled } from "./account.ts";
import type { Queue } from "./queue/queue.ts";
import type { Repository } from "./task.ts";

const SPACING_MS = 100;
const RETRY_MS = 60_000;
const MAX_RETRIES = 6;

interface Needs {
  account: Account;
  queue: Queue;
  log: Logger;
}

/** Looks at every repository now and then, since GitHub never resends a webhook that was missed. */
export class CatchUp {
  /** How many lists of repositories are being read. */
  listing = 0;
  readonly #services: Needs;

  constructor(services: Needs) {
    this.#services = services;
  }

  /** Now, and then on a timer, which one replica acts on for all. */
  start(everyMs: number): void {
    const { queue } = this.#services;
    void this.#insisting(() => this.#everywhere());
    const onTimer = async (): Promise<void> => {
      if (await queue.claim("catch-up", everyMs - 1000).catch(() => true))
        await this.#insisting(() => this.#everywhere());
    };
    setInterval(onTimer, everyMs).unref();
  }

  /** An installation's event need not name its repositories. */
  installation(
    id: number,
    spread: (repository: Repository) => Promise<void> = this.#spreader(),
  ): Promise<void> {
    return this.#insisting(async () => {
      for await (const repository of this.#services.account.repositories(id)) await spread(repository);
    });
  }

  async repositories(repositories: Repository[]): Promise<void> {
    await Promise.all(repositories.map(this.#spreader()));
  }

  async #everywhere(): Promise<void> {
    const spread = this.#spreader();
    for await (const id of this.#services.account.installationIds()) await this.installation(id, spread);
  }

  /** Queues repositories so that they come due one after another. */
  #spreader(): (repository: Repository) => Promise<void> {
    let dueAt = 0;
    return (repository) => {
      const queuedAt = Date.now();
      dueAt = Math.max(dueAt + SPACING_MS, queuedAt);
      return this.#services.queue.add({
        repository,
        job: CATCH_UP,
        kind: "catch-up",
        queuedAt,
        dueAt,
        failures: 0,
      });
    };
  }

  async #insisting(list: () => Promise<void>, failures = 0): Promise<void> {
    this.listing++;
    try {
      await list();
    } catch (err) {
      if (err instanceof Uninstalled) return;
      this.#services.log.warn({ err }, "Repositories could not be listed for a catch-up");
      if (failures < MAX_RETRIES)
        setTimeout(() => this.#insisting(list, failures + 1), RETRY_MS * 2 ** failures).unref();
    } finally {
      this.listing--;
    }
  }
}
