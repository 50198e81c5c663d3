import { Counter, Gauge, Histogram, Registry } from "prom-client";
import type { Queue } from "./queue/queue.ts";

export interface Metrics {
  registry: Registry;
  webhooks: Counter;
  runs: Counter;
  requests: Counter;
  waits: Histogram;
  durations: Histogram;
}

/** No label names a repository or an account. */
export function createMetrics(queue: Queue): Metrics {
  const registry = new Registry();
  const registers = [registry];
  const counter = (name: string, help: string, ...labelNames: string[]): Counter =>
    new Counter({ name: `stepsync_${name}_total`, help, labelNames, registers });
  const seconds = (name: string, help: string): Histogram =>
    new Histogram({
      name: `stepsync_${name}_seconds`,
      help,
      labelNames: ["kind"],
      buckets: [0.1, 0.5, 1, 2, 5, 15, 60, 600],
      registers,
    });
  new Gauge({
    name: "stepsync_queue",
    help: "Turns in the queue, over all replicas",
    labelNames: ["state"],
    registers,
    async collect() {
      this.reset();
      // The other figures matter most when Redis is away.
      const load = await queue.load().catch(() => ({}));
      for (const [state, turns] of Object.entries(load)) this.set({ state }, turns);
    },
  });
  return {
    registry,
    webhooks: counter("webhooks", "Signed deliveries", "outcome"),
    runs: counter("runs", "Runs of a job", "kind", "outcome"),
    requests: counter("github_requests", "Requests that runs sent to GitHub"),
    waits: seconds("wait", "How long a task was due before it ran"),
    durations: seconds("run", "How long a run took"),
  };
}
