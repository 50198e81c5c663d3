import { parsePriority } from "../plan/model.ts";
import { type Problem, unreadable, warning } from "../plan/problem.ts";
import {
  dependenciesOf,
  type Fields,
  fieldsOf,
  labelsOf,
  notesOf,
  standingOf,
  textOf,
  unreadKeys,
} from "./fields.ts";
import type { Json } from "./json.ts";
import { type Entry, type Input, notAPlan, type Reading } from "./reading.ts";

const NOTES = { description: "", details: "Details", testStrategy: "Test strategy" };
const READ = [
  "id",
  "title",
  "status",
  "dependencies",
  "subtasks",
  "parentId",
  "parentTaskId",
  "priority",
  "assignee",
  "tags",
];
/** `task-master next` hands out work with these statuses only, so not what is in review. */
const OFFERED = /^(|pending|todo|in.progress)$/;

/** Each tag's `{tasks, metadata}`. Files from before tags have one such object at the top. */
export function tagsOf(value: unknown): Map<string, Fields> {
  const top = fieldsOf(value);
  const tags = Object.entries({ master: top, ...top }).map(([tag, body]) => [tag, fieldsOf(body)] as const);
  const isTask = (task: unknown): boolean => "id" in fieldsOf(task) || "title" in fieldsOf(task);
  return new Map(
    tags.filter(([, { tasks }]) => Array.isArray(tasks) && (tasks.length === 0 || tasks.some(isTask))),
  );
}

function chooseTag(input: Input, tags: Map<string, Fields>, problems: Problem[]): Fields {
  if (tags.size === 0) throw notAPlan(input);
  const names = [...tags.keys()];
  const name = input.tag ?? (names.length === 1 ? (names[0] as string) : "master");
  const others = names.filter((other) => other !== name).join(", ");
  const chosen = tags.get(name);
  const fix = 'Choose one with --tag, or with "tag:" under "sources".';
  if (!chosen) throw unreadable(input.path, 1, `There is no tag "${name}". The tags are ${others}.`, fix);
  if (others && input.tag === undefined) {
    const cause = `Only the tag "${name}" is read. Each of the others is a plan of its own: ${others}.`;
    problems.push(warning({ file: input.path, line: 1 }, cause, fix));
  }
  return chosen;
}

function family(task: Entry, subtasks: Entry[]): Entry[] {
  for (const subtask of subtasks) {
    task.phase = task.name;
    subtask.phase = task.name;
    subtask.under = task;
    if (task.status === "done" && (subtask.status === "pending" || subtask.status === "in_progress"))
      subtask.hold = `Task ${task.id} is done, so Taskmaster no longer offers it`;
  }
  return [task, ...subtasks];
}

export function readTaskmaster(input: Input, json: Json): Reading {
  const problems: Problem[] = [];
  const tag = chooseTag(input, tagsOf(json.value), problems);
  const tasks = json.records(tag.tasks, tag);
  const taskIds = new Set(tasks.map(({ id }) => textOf(id)));

  function toEntry(task: Fields, id: string, resolve: (id: string) => string): Entry {
    const line = json.lineOf(task);
    return {
      id,
      name: textOf(task.title),
      ...standingOf(task.status, "Taskmaster", OFFERED, { file: input.path, line }, problems),
      priority: parsePriority(textOf(task.priority)) ?? "",
      owner: textOf(task.assignee),
      labels: labelsOf(task.tags),
      line,
      deps: dependenciesOf(task.dependencies).map((dependency) => ({
        ...dependency,
        id: resolve(dependency.id),
      })),
      notes: notesOf(task, NOTES),
    };
  }

  const subtasksOf = (task: Fields): Fields[] => json.records(task.subtasks, task);
  const entries = tasks.flatMap((task) => {
    const parent = toEntry(task, textOf(task.id), (id) => id);
    const inFull = (id: string): string => (id === "" || id.includes(".") ? id : `${parent.id}.${id}`);
    const siblings = new Set(subtasksOf(task).map(({ id }) => inFull(textOf(id))));
    const subtasks = subtasksOf(task).map((subtask) => {
      const own = inFull(textOf(subtask.id));
      const isSibling = (id: string): boolean => inFull(id) !== own && siblings.has(inFull(id));
      return toEntry(subtask, own, (id) => (!isSibling(id) && taskIds.has(id) ? id : inFull(id)));
    });
    return family(parent, subtasks);
  });
  const done = new Set(entries.filter(({ status }) => status === "done").map(({ id }) => id));
  // Once a task is started, Taskmaster goes on with its subtasks whatever the task itself waits on.
  for (const { under, status } of entries) {
    if (under?.status !== "in_progress" || (status !== "pending" && status !== "in_progress")) continue;
    for (const dependency of under.deps ?? []) if (!done.has(dependency.id)) dependency.type = "related";
  }

  const metadata = fieldsOf(tag.metadata);
  return {
    format: "taskmaster",
    created: textOf(metadata.created),
    context: textOf(metadata.description),
    entries,
    problems,
    leftOut: () => unreadKeys([...tasks, ...tasks.flatMap(subtasksOf)], [...READ, ...Object.keys(NOTES)]),
    otherwise: "Use Taskmaster, as in `task-master set-status --id=ID --status=done`.",
  };
}
