import type { Status } from "../../plan/model.ts";
import { Uneditable } from "../../plan/plan-file.ts";
import { type Problem, unreadable } from "../../plan/problem.ts";
import { asList } from "../../plan/schema.ts";
import { parseDocument } from "../../plan/yaml/document.ts";
import { dependenciesOf, fieldsOf, isFields, statusOf, textOf } from "../fields.ts";
import type { Entry, Input, Reading } from "../reading.ts";
import { cannotHold } from "./checklist.ts";
import { type Outline, withRows } from "./outline.ts";

const WORDS: Partial<Record<Status, string>> = {
  pending: "pending",
  in_progress: "in_progress",
  done: "completed",
  canceled: "cancelled",
};
const STATUS_VALUE = /(\bstatus["']?:[ \t]*["']?)[\w-]+/i;

/** A plan whose `todos` are empty may still have tasks in its body. */
export const hasTodos = ({ frontMatter }: Outline): boolean =>
  /^todos:(?![ \t]*(\[\s*\]|null|\n(?![\s#-])))/im.test(frontMatter);

/** Agents leave `content: Phase 1: Fix #12` unquoted, which YAML refuses or cuts short. */
const withQuotes = (frontMatter: string): string =>
  frontMatter.replace(/^([ -]*(?:name|overview|content): +)([^"'|>\s].*)$/gm, (row, key, value) =>
    /: | #|^[[`@*]|:$/.test(value) ? key + JSON.stringify(value) : row,
  );

/** The `todos` in the front matter are the steps, and the body is their context. */
export function readCursor({ path, text }: Input, { frontMatter, rows }: Outline): Reading {
  const document = parseDocument(path, withQuotes(frontMatter));
  const top = fieldsOf(document.value);
  const problems: Problem[] = [];
  const entries = asList(top.todos).map((item, index): Entry => {
    const place = document.place(["todos", index]);
    const todo = isFields(item) ? item : { content: item };
    if (!textOf(todo.content) && !textOf(todo.id))
      throw unreadable(path, place.line, 'This todo has no "content".', "Add it, or remove the todo.");
    return {
      id: textOf(todo.id),
      name: textOf(todo.content),
      status: statusOf(todo.status, place, problems),
      line: place.line,
      deps: dependenciesOf(todo.dependencies),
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
        changes.map(({ index, status }) => {
          const word = WORDS[status];
          if (!word) throw cannotHold(path, status);
          const { line } = document.place(["todos", index, "status"]);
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
        }),
      ),
    otherwise: "Edit the file by hand, or in Cursor.",
  };
}
