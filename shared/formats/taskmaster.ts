import { type Problem, unreadable, warning } from "../plan/problem.ts";
import { dependenciesOf, type Fields, fieldsOf, notesOf, statusOf, textOf, unreadKeys } from "./fields.ts";
import type { Json } from "./json.ts";
import { type Entry, type Input, notAPlan, type Reading } from "./reading.ts";

const NOTES = { description: "", details: "Details", testStrategy: "Test strategy" };
const READ = ["id", "title", "status", "dependencies", "subtasks", "parentId", "parentTaskId"];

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

export function readTaskmaster(input: Input, json: Json): Reading {
  const problems: Problem[] = [];
  const tag = chooseTag(input, tagsOf(json.value), problems);
  const tasks = json.records(tag.tasks, tag);
  const taskIds = new Set(tasks.map(({ id }) => textOf(id)));

  function toEntry(task: Fields, id: string, resolve: (id: string) => string): Entry {
    const line = json.lineOf(task);
    const status = statusOf(task.status, { file: input.path, line }, problems);
    return {
      id,
      name: textOf(task.title),
      status: status === "blocked" ? "pending" : status,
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
    return subtasks.length > 0
      ? [parent, ...subtasks].map((each) => ({ ...each, phase: parent.name }))
      : parent;
  });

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
