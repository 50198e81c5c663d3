import type { Status } from "../../plan/model.ts";
import { Uneditable } from "../../plan/plan-file.ts";
import { type Problem, unreadable } from "../../plan/problem.ts";
import { asList } from "../../plan/schema.ts";
import { parseDocument } from "../../plan/yaml/document.ts";
import { dependenciesOf, type Fields, fieldsOf, isFields, statusOf, textOf } from "../fields.ts";
import type { Entry, Input, Reading } from "../reading.ts";
import { cannotHold } from "./checklist.ts";
import { type Outline, type RowEdit, withRows } from "./outline.ts";

const WORDS: Partial<Record<Status, string>> = {
  pending: "pending",
  in_progress: "in_progress",
  done: "completed",
  canceled: "cancelled",
};
const STATUS_VALUE = /(\bstatus["']?:[ \t]*["']?)[\w-]+/i;

/** They stand at the top or in `phases`. A plan whose `todos` are empty may still have tasks in its body. */
export const hasTodos = ({ frontMatter }: Outline): boolean =>
  /^[ -]*todos:(?![ \t]*(\[\s*\]|null|\n(?![\s#-])))/im.test(frontMatter);

/** Agents leave `content: Phase 1: Fix #12` unquoted, which YAML refuses or cuts short. */
const withQuotes = (frontMatter: string): string =>
  frontMatter.replace(/^([ -]*(?:name|overview|content): +)([^"'|>\s].*)$/gm, (row, key, value) =>
    /: | #|^[[`@*]|:$/.test(value) ? key + JSON.stringify(value) : row,
  );

interface Todo {
  fields: Fields;
  phase: string;
  /** The path to each of its copies in the front matter. */
  paths: (string | number)[][];
}

/** A project's todos stand in its `phases`, and may be listed again at the top. */
function todosOf(top: Fields): Todo[] {
  const listed = ({ todos }: Fields, path: (string | number)[], phase = ""): Todo[] =>
    asList(todos).map((item, index) => ({
      fields: isFields(item) ? item : { content: item },
      phase,
      paths: [[...path, "todos", index]],
    }));
  const todos = listed(top, []);
  const byId = new Map(todos.map((todo) => [textOf(todo.fields.id), todo]));
  byId.delete("");
  const inPhases = asList(top.phases)
    .map(fieldsOf)
    .flatMap((phase, index) => listed(phase, ["phases", index], textOf(phase.name)));
  for (const todo of inPhases) {
    const same = byId.get(textOf(todo.fields.id));
    if (same) Object.assign(same, { phase: todo.phase, paths: [...same.paths, ...todo.paths] });
    else todos.push(todo);
  }
  return todos;
}

/** The `todos` in the front matter are the steps, and the body is their context. */
export function readCursor({ path, text }: Input, { frontMatter, rows }: Outline): Reading {
  const document = parseDocument(path, withQuotes(frontMatter));
  const top = fieldsOf(document.value);
  const todos = todosOf(top);
  const problems: Problem[] = [];
  const entries = todos.map(({ fields, phase, paths: [first = []] }): Entry => {
    const place = document.place(first);
    if (!textOf(fields.content) && !textOf(fields.id))
      throw unreadable(path, place.line, 'This todo has no "content".', "Add it, or remove the todo.");
    return {
      id: textOf(fields.id),
      name: textOf(fields.content),
      status: statusOf(fields.status, place, problems),
      line: place.line,
      phase,
      deps: dependenciesOf(fields.dependencies ?? fields.depends_on),
    };
  });
  return {
    format: "cursor",
    title: textOf(top.name),
    context: `${textOf(top.overview)}\n\n${rows.join("\n").trim()}`.trim(),
    entries,
    problems,
    leftOut: () => [],
    write: (changes) =>
      withRows(
        text,
        changes.flatMap(({ index, status }) => {
          const word = WORDS[status];
          if (!word) throw cannotHold(path, status);
          return (todos[index] as Todo).paths.map((copy): RowEdit => {
            const { line } = document.place([...copy, "status"]);
            // Several todos may share a line.
            let earlier = entries.slice(0, index).filter((entry) => entry.line === line).length;
            const change = (row: string): string => {
              if (!STATUS_VALUE.test(row))
                throw new Uneditable(`${path}:${line}: Give this todo a "status" first.`);
              return row.replace(new RegExp(STATUS_VALUE, "gi"), (old, key) =>
                earlier-- === 0 ? key + word : old,
              );
            };
            return [line - 1, change];
          });
        }),
      ),
    otherwise: "Edit the file by hand, or in Cursor.",
  };
}
