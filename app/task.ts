import { type Job, mergeJobs } from "../shared/mirror/job.ts";

/** Events come in bursts, so they wait for this much quiet, but no longer than the second figure. */
const QUIET_MS = 500;
const MAX_SETTLING_MS = 5000;

export interface Repository {
  /** Stays the same when the repository is renamed or transferred. */
  id: number;
  /** `owner/name` */
  name: string;
  installation: number;
}

/** A job that waits for its turn. It is plain data, so that it can wait in Redis. */
export interface Task {
  repository: Repository;
  job: Job;
  /** `bulk` is the rest of a mirror that ran out of budget; a `retry` is any other work that was put off. */
  kind: "event" | "retry" | "catch-up" | "bulk";
  queuedAt: number;
  dueAt: number;
  failures: number;
}

export const isBackground = ({ kind }: Task): boolean => kind === "catch-up" || kind === "bulk";

export const hasCommand = ({ job }: Task): boolean => job.announced.length > 0;

export function eventTask(repository: Repository, job: Job, now: number): Task {
  const task: Task = { repository, job, kind: "event", queuedAt: now, dueAt: now, failures: 0 };
  return hasCommand(task) ? task : { ...task, dueAt: now + QUIET_MS };
}

export const putOff = (task: Task, dueAt: number): Task => ({
  ...task,
  kind: task.kind === "event" ? "retry" : task.kind,
  dueAt,
});

/** When a repository's tasks should next be looked at, and whether it is only for background work. */
export function nextTurn(tasks: Task[]): { at: number; background: boolean } {
  const events = tasks.filter(({ kind }) => kind === "event");
  const first = events[0]?.dueAt ?? Number.POSITIVE_INFINITY;
  const settledAt = Math.min(events.at(-1)?.dueAt ?? first, first + MAX_SETTLING_MS);
  const at = tasks
    .filter((task) => task.kind !== "event" || hasCommand(task))
    .reduce((earliest, { dueAt }) => Math.min(earliest, dueAt), settledAt);
  return { at, background: !tasks.some((task) => !isBackground(task) && task.dueAt <= at) };
}

/** One task that does the work of all, which must be oldest first. It is as urgent as the most urgent. */
export const mergeTasks = (tasks: Task[]): Task =>
  tasks.reduce((earlier, later) => ({
    repository: later.repository,
    job: mergeJobs(earlier.job, later.job),
    kind: isBackground(earlier) || later.kind === "event" ? later.kind : earlier.kind,
    queuedAt: Math.max(earlier.queuedAt, later.queuedAt),
    dueAt: Math.min(earlier.dueAt, later.dueAt),
    failures: Math.min(earlier.failures, later.failures),
  }));

/** Merges tasks that are alike, so that a long delay does not make a long list. */
export function compact(tasks: Task[]): Task[] {
  const likeness = ({ kind, failures }: Task): string => `${kind} ${failures}`;
  return [...new Set(tasks.map(likeness))].map((key) =>
    mergeTasks(tasks.filter((task) => likeness(task) === key)),
  );
}
