import { setTimeout as sleep } from "node:timers/promises";
import { isBackground, nextTurn, type Task } from "../task.ts";
import type { Load, Queue, Turn } from "./queue.ts";

const DRAIN_MS = 20_000;
const POLL_MS = 50;

/** The queue of a single process. What waits in it when the process dies is left to the next catch-up. */
export class MemoryQueue implements Queue {
  /** All of these go by repository id. */
  readonly #tasks = new Map<number, Task[]>();
  readonly #timers = new Map<number, NodeJS.Timeout>();
  readonly #live = new Set<number>();
  readonly #background = new Set<number>();
  readonly #running = new Set<number>();
  #worker: { turn: Turn; concurrency: number } | undefined;
  #closing = false;
  readonly #awaitsEvents: boolean;

  /** With `awaitsEvents`, adding an event resolves only when it has had its turn. */
  constructor({ awaitsEvents = false } = {}) {
    this.#awaitsEvents = awaitsEvents;
  }

  async add(task: Task): Promise<void> {
    const { id } = task.repository;
    this.#tasks.set(id, [...(this.#tasks.get(id) ?? []), task]);
    this.#schedule(id);
    if (!this.#awaitsEvents || task.kind !== "event") return;
    while (this.#running.has(id) || this.#tasks.get(id)?.includes(task)) await sleep(POLL_MS);
  }

  work(turn: Turn, concurrency: number): void {
    this.#worker = { turn, concurrency };
    this.#dispatch();
  }

  async claim(): Promise<boolean> {
    return true;
  }

  async share(): Promise<void> {}

  async load(): Promise<Load> {
    return {
      running: this.#running.size,
      waiting: this.#live.size + this.#background.size,
      delayed: this.#timers.size,
    };
  }

  /** Events that were acknowledged have nowhere else to wait, so they are seen to first. */
  async close(): Promise<void> {
    this.#closing = true;
    const lastCall = Date.now() + DRAIN_MS;
    const isWorthWaitingFor = (task: Task): boolean => !isBackground(task) && task.dueAt < lastCall;
    while (this.#running.size > 0 || [...this.#tasks.values()].flat().some(isWorthWaitingFor))
      await sleep(POLL_MS);
    for (const timer of this.#timers.values()) clearTimeout(timer);
  }

  #schedule(id: number): void {
    const tasks = this.#tasks.get(id);
    if (!tasks || this.#running.has(id) || this.#live.has(id)) return;
    clearTimeout(this.#timers.get(id));
    this.#timers.delete(id);
    const now = Date.now();
    const { at, background } = nextTurn(tasks);
    if (at > now) {
      this.#timers.set(
        id,
        setTimeout(() => this.#schedule(id), at - now),
      );
    } else if (background && tasks.every(({ kind }) => kind !== "event")) {
      this.#background.add(id);
    } else {
      this.#background.delete(id);
      this.#live.add(id);
    }
    this.#dispatch();
  }

  #dispatch(): void {
    while (this.#worker && this.#running.size < this.#worker.concurrency) {
      const line = this.#live.size > 0 || this.#closing ? this.#live : this.#background;
      const [id] = line;
      if (id === undefined) return;
      line.delete(id);
      void this.#run(id, this.#worker.turn);
    }
  }

  async #run(id: number, turn: Turn): Promise<void> {
    const tasks = this.#tasks.get(id) ?? [];
    this.#tasks.delete(id);
    this.#running.add(id);
    const left = [...(await turn(tasks)), ...(this.#tasks.get(id) ?? [])];
    this.#running.delete(id);
    if (left.length > 0) this.#tasks.set(id, left);
    this.#schedule(id);
    this.#dispatch();
  }
}
