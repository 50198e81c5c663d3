import { failedAs } from "../shared/github/errors.ts";
import { type Job, mirrorPart, reviewParts } from "../shared/mirror/job.ts";
import { type JobResult, runJob } from "../shared/mirror/run-job.ts";
import { Busy } from "../shared/mirror/write/lease.ts";
import { Uninstalled } from "./account.ts";
import { type Installation, LIMIT_WAIT_MS } from "./installation.ts";
import { forLog } from "./log.ts";
import type { Services } from "./services.ts";
import { hasCommand, putOff, type Task } from "./task.ts";

/** Any longer wait is spent in the queue, where it holds no worker. */
const PATIENCE_MS = 2000;
/** After the last of these, a job that still fails is left to the next event or catch-up. */
const RETRY_WAITS_MS = [2000, 10_000, 60_000, 300_000, 1_800_000];
const MAX_BUSY_WAIT_MS = 15_000;

interface Ending {
  outcome: "done" | "unavailable" | "delayed" | "failed" | "abandoned";
  left: Task[];
  details?: object;
}

/** From best to worst. */
const LOG_LEVELS = {
  done: "info",
  unavailable: "info",
  delayed: "info",
  failed: "warn",
  abandoned: "error",
} as const;

const OUTCOMES = Object.keys(LOG_LEVELS);

const worse = (a: Ending, b: Ending): Ending =>
  OUTCOMES.indexOf(b.outcome) > OUTCOMES.indexOf(a.outcome) ? b : a;

const partsOf = (job: Job): Job[] => [...(job.mirror ? [mirrorPart(job)] : []), ...reviewParts(job)];

/** A live run frees its lease in seconds and a dead one in minutes, so the looks get further apart. */
function whileBusy(task: Task): Task {
  const now = Date.now();
  const waitMs = Math.min(MAX_BUSY_WAIT_MS, Math.max(PATIENCE_MS, Math.ceil((now - task.queuedAt) / 2)));
  return putOff(task, now + waitMs);
}

/** Runs a task's job, and returns what must be tried again. It never throws. */
export async function attempt(services: Services, installation: Installation, task: Task): Promise<Task[]> {
  const { metrics, log } = services;
  const { repository, kind, job } = task;
  const github = installation.client(repository.name);
  const stopTimer = metrics.durations.startTimer({ kind });
  // GitHub's clock may differ from the one that the queue goes by.
  const localTime = (time: number): number => Math.ceil(time - github.now() + Date.now());
  const result = await runJob(github, job, { comment: true, checkRuns: true, patienceMs: PATIENCE_MS }).catch(
    (thrown: unknown) => ({ thrown }),
  );
  const endings =
    "thrown" in result
      ? [afterFailure(task, result.thrown, localTime)]
      : [
          afterRun(installation, task, result, localTime),
          ...result.setbacks.map((each) => afterFailure({ ...task, job: each.job }, each.error, localTime)),
        ];
  const { outcome, details } = endings.reduce(worse);
  const left = endings.flatMap((ending) => ending.left);

  const { requests } = github;
  metrics.runs.inc({ kind, outcome });
  metrics.requests.inc(requests);
  const level = LOG_LEVELS[outcome];
  const ms = Math.round(stopTimer() * 1000);
  log[level]({ repository: repository.name, kind, outcome, requests, ms, ...details }, "Ran a job");

  // One part that cannot succeed must not take the others with it.
  const parts = partsOf(job);
  if (!("thrown" in result) || level === "info" || parts.length < 2) return left;
  const failing: Task[] = [];
  for (const part of parts) failing.push(...(await attempt(services, installation, { ...task, job: part })));
  return failing;
}

function afterRun(
  installation: Installation,
  task: Task,
  { reconciled, warnings }: JobResult,
  localTime: (time: number) => number,
): Ending {
  // A warning quotes the plan, so it is only counted.
  const details = { writes: reconciled?.writes.length ?? 0, warnings: warnings.length };
  if (reconciled?.denied)
    return afterFailure({ ...task, job: mirrorPart(task.job) }, reconciled.denied, localTime);
  if (reconciled?.unavailable)
    return { outcome: "unavailable", left: [], details: { reason: forLog(reconciled.unavailable) } };
  if (!reconciled?.unfinished) return { outcome: "done", left: [], details };

  const dueAt = localTime(reconciled.unfinished.resumeAt);
  const rest = { ...task, job: mirrorPart(task.job) };
  const delayed = (later: Task): Ending => ({
    outcome: "delayed",
    left: [later],
    details: { ...details, left: reconciled.unfinished?.left, until: new Date(later.dueAt) },
  });
  // Had the wait been for a limit and this short, the run would have sat it out.
  if (dueAt <= Date.now() + PATIENCE_MS) return delayed(whileBusy(rest));
  // A command may still be unanswered, and must not wait behind bulk work.
  if (hasCommand(rest)) return delayed(putOff(rest, dueAt));
  installation.hold("bulk", dueAt);
  return delayed({ ...rest, kind: "bulk", dueAt });
}

function afterFailure(task: Task, err: unknown, localTime: (time: number) => number): Ending {
  if (err instanceof Uninstalled)
    return { outcome: "unavailable", left: [], details: { reason: "The App is not installed here." } };
  if (err instanceof Busy) return { outcome: "delayed", left: [whileBusy(task)] };
  if (failedAs(err, "limit")) {
    const until = err.retryAt ? localTime(err.retryAt) : Date.now() + LIMIT_WAIT_MS;
    return { outcome: "delayed", left: [putOff(task, until)], details: { err, until: new Date(until) } };
  }
  const waitMs = RETRY_WAITS_MS[task.failures];
  // A repository that is gone, or closed to us, does not come back by itself.
  const isFinal = waitMs === undefined || (failedAs(err, "not-found", "forbidden") && task.failures > 0);
  if (isFinal) return { outcome: "abandoned", left: [], details: { err } };
  const retry = { ...putOff(task, Date.now() + waitMs), failures: task.failures + 1 };
  return { outcome: "failed", left: [retry], details: { err } };
}
