import { DEFAULT_DEPENDENCY_TYPE, type Dependency, parseStatus, type Status } from "../plan/model.ts";
import { type Place, type Problem, warning } from "../plan/problem.ts";
import { asList } from "../plan/schema.ts";
import { isFields } from "../plan/yaml/value.ts";

/** An object from a JSON file. Agents write these by hand, so any field may hold anything. */
export type Fields = Record<string, unknown>;

export { isFields };

export const fieldsOf = (value: unknown): Fields => (isFields(value) ? value : {});

/** Lists and objects become bullets. */
export function textOf(value: unknown): string {
  if (typeof value !== "object" || value === null)
    return String(value ?? "")
      .replace(/\r\n?/g, "\n")
      .trim();
  const rows = Object.entries(value).map(([key, item]) => {
    const text = textOf(item);
    if (!text) return text;
    if (Array.isArray(value)) return isFields(item) ? text.slice(2).replaceAll("\n- ", "; ") : text;
    return `${key}:${typeof item === "object" ? "\n" : " "}${text}`;
  });
  return rows.flatMap((row) => (row ? `- ${row.replaceAll("\n", "\n  ")}` : [])).join("\n");
}

/** Joins a record's prose into notes. `labels` gives each key's heading, or `""` for none. */
export const notesOf = (record: Fields, labels: Record<string, string>): string =>
  Object.entries(labels)
    .flatMap(([key, label]) => {
      const text = textOf(record[key]);
      return text ? `${label && `${label}:\n`}${text}` : [];
    })
    .join("\n\n");

/** Takes ids, `"a,b"` and `{id, type}`. */
export const dependenciesOf = (value: unknown): Dependency[] =>
  asList(value).flatMap((item) =>
    isFields(item)
      ? { id: textOf(item.id), type: textOf(item.type).toLowerCase() || DEFAULT_DEPENDENCY_TYPE }
      : asList(textOf(item).split(",").map(textOf)).map((id) => ({ id, type: DEFAULT_DEPENDENCY_TYPE })),
  );

/** The words that other tools, and the agents that fill their files, add to ours. */
const FOREIGN_STATUSES: [RegExp, Status][] = [
  [/^(|notstarted|planned|backlog|ready|failing|failed|pinned)$/, "pending"],
  [/^(review|inreview|hooked|wip)$/, "in_progress"],
  [/^(complete|passing|passed)$/, "done"],
  [/^(deprecated|wontfix|wontdo)$/, "canceled"],
];

export function foreignStatus(value: unknown): Status | undefined {
  const word = textOf(value)
    .toLowerCase()
    .replace(/[\s_-]/g, "");
  return parseStatus(word) ?? FOREIGN_STATUSES.find(([words]) => words.test(word))?.[1];
}

/** Several tools let users invent statuses, so an unknown one only warns. */
export function statusOf(value: unknown, place: Place, problems: Problem[]): Status {
  const status = foreignStatus(value);
  if (!status) {
    const cause = `The status "${textOf(value)}" is not known, and is read as unfinished.`;
    problems.push(warning(place, cause, 'If the work is finished, write "done".'));
  }
  return status ?? "pending";
}

/**
 * A status in a tool that hands out only the work whose status it knows. `known` has those words:
 * unfinished work under any other is held.
 */
export function standingOf(
  value: unknown,
  tool: string,
  known: RegExp,
  place: Place,
  problems: Problem[],
): { status: Status; hold: string; holdIfFree: string } {
  const status = statusOf(value, place, problems);
  const hold = `Its status in ${tool} is "${textOf(value)}"`;
  if (status === "blocked") return { status: "pending", hold: "", holdIfFree: hold };
  const isOffered = known.test(textOf(value).toLowerCase()) || !["pending", "in_progress"].includes(status);
  return { status, hold: isOffered ? "" : hold, holdIfFree: "" };
}

export const labelsOf = (value: unknown): string[] => [...new Set(asList(asList(value).map(textOf)))];

/** The keys that hold something in some record, and are not among those `read`. */
export function unreadKeys(records: Fields[], read: string[]): string[] {
  const keys = new Set<string>();
  for (const record of records)
    for (const key in record) if (!read.includes(key) && !keys.has(key) && textOf(record[key])) keys.add(key);
  return [...keys];
}
