import type { Budget } from "../../shared/github/budget.ts";
import type { Task } from "../task.ts";

/** Is given all of one repository's tasks, oldest first, and returns those that are left. */
export type Turn = (tasks: Task[]) => Promise<Task[]>;

export interface Load {
  running: number;
  /** Turns that are due and wait for a free worker. */
  waiting: number;
  delayed: number;
}

/** Gives each repository a turn when a task of its is due, one turn at a time, background work last. */
export interface Queue {
  /** Resolves once the task is stored. */
  add(task: Task): Promise<void>;
  work(turn: Turn, concurrency: number): void;
  /** Whether this replica is the first to ask for `duty` in `ms`. */
  claim(duty: string, ms: number): Promise<boolean>;
  /** Tells other replicas of the budget's writes, and the budget of theirs. */
  share(installation: number, budget: Budget): Promise<void>;
  load(): Promise<Load>;
  /** Lets turns that have begun finish. */
  close(): Promise<void>;
}
