import { attempt } from "./attempt.ts";
import type { Services } from "./services.ts";
import { compact, mergeTasks, nextTurn, putOff, type Task } from "./task.ts";

/** Does what is due of one repository's tasks as one job, and returns what is left. It never throws. */
export async function serveRepository(services: Services, tasks: Task[]): Promise<Task[]> {
  const { account, queue, metrics, log } = services;
  const now = Date.now();
  if (nextTurn(tasks).at > now) return tasks;

  // The newest task knows the repository's present name and installation.
  const { repository } = mergeTasks(tasks);
  // Each replica that starts asks for a catch-up, and one will do for all.
  const dueKinds = new Set(tasks.filter(({ dueAt }) => dueAt <= now).map(({ kind }) => kind));
  const isDue = ({ kind, dueAt }: Task): boolean =>
    dueAt <= now || kind === "event" || (kind === "catch-up" && dueKinds.has(kind));
  const task = { ...mergeTasks(tasks.filter(isDue)), repository };
  const withOthers = (left: Task[]): Task[] =>
    compact([...tasks.filter((each) => !isDue(each)), ...left].map((each) => ({ ...each, repository })));

  const installation = account.installation(repository.installation);
  const dueAt = installation.delayFor(task, now);
  if (dueAt) return withOthers([putOff(task, dueAt)]);

  const shareBudget = (): Promise<void> =>
    queue
      .share(repository.installation, installation.budget)
      .catch((err) => log.warn({ err }, "The count of writes could not be shared"));
  metrics.waits.observe({ kind: task.kind }, Math.max(0, now - task.dueAt) / 1000);
  return installation.running(task, async () => {
    await shareBudget();
    const left = await attempt(services, installation, task);
    await shareBudget();
    return withOthers(left);
  });
}
