import * as z from "zod/mini";
import { pathsIn, splitList } from "./path-lists.ts";
import { asLine, asList, asText, listOf, proseSchema, scalars, textSchema, withoutBlanks } from "./schema.ts";
import {
  type Checkpoint,
  DEFAULT_DEPENDENCY_TYPE,
  type Dependency,
  distinctDependencies,
  gates,
  PRIORITIES,
  type Priority,
  parseIssueNumber,
  parsePriority,
  parseStatus,
  STATUSES,
  type Status,
  type StepComment,
} from "./step-parts.ts";
import { isFields } from "./yaml/value.ts";

/** How one sort of value goes between the file and a step. */
export interface FieldType<Value, Written, Schema extends z.ZodMiniType = z.ZodMiniType> {
  /** What the file may hold. It is also the field's JSON Schema. */
  schema: Schema;
  /** Given `undefined`, it returns the blank value. */
  read(stored: z.infer<Schema>): Value;
  write(value: Value): Written;
  /**
   * `target` with whatever was added between `then` and `now`, and nothing taken away.
   * It is how the loop takes over an agent's edit. Without it, such edits are left behind.
   */
  extend?(target: Value, then: Value, now: Value): Value;
  /** What the file would hold for a value that is typed in a command. Without it, the text itself. */
  fromText?(text: string): unknown;
  /** Its values, if they are few. */
  words?: readonly string[];
  /** The list is written on one line, in brackets. */
  short?: true;
  /** It holds a person's own words, in which ` #12` is unlikely to be meant as a comment. */
  freeText?: true;
  /** What to write in place of `old`, so that keys which people added inside it stay. */
  keepUnknown?(written: Written | undefined, old: unknown): unknown;
}

const fieldType = <Value, Written, Schema extends z.ZodMiniType>(
  type: FieldType<Value, Written, Schema>,
): FieldType<Value, Written> => type;

const same = <Value>(value: Value): Value => value;

/** A command can give any list or checkpoint exactly, as JSON. */
export function parsedJson(text: string): unknown {
  try {
    return /^(\[\s*\{?|\{)\s*"/.test(text) ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}

const hasOtherKeys = (fields: object, known: string[]): boolean =>
  Object.keys(fields).some((key) => !known.includes(key));

/** `hold: no` holds nothing. */
export const NO = /^(false|no|off|n|0|)$/i;

export const YES = /^(true|yes|on|y|1)$/i;

export const flag = fieldType({
  schema: textSchema,
  read: (stored) => YES.test(asText(stored)),
  write: same<boolean>,
  words: ["true", "false"],
});

export const priority = fieldType({
  schema: z.optional(z.union([z.enum(PRIORITIES), ...scalars], { error: "one priority word" })),
  read: (stored): Priority | "" => parsePriority(asText(stored)) ?? "",
  write: same<Priority | "">,
  words: PRIORITIES,
  extend: (target, then, now) => target || (then ? "" : now),
});

export const issueNumber = fieldType({
  // The key was free for any use in 0.1.0, so a value of any form only warns.
  schema: z.optional(z.unknown()),
  read: (stored) => (typeof stored === "object" ? undefined : parseIssueNumber(String(stored ?? ""))),
  write: same<number | undefined>,
});

export const oneLine = fieldType({
  schema: textSchema,
  read: asLine,
  write: same<string>,
  extend: (target, then, now) => target || (then ? "" : now),
});

/** YYYY-MM-DD. These keys were once free for any use, so anything else reads as no day. */
export const day = fieldType({
  schema: z.optional(z.unknown()),
  read(stored) {
    const [, year, month = "", date = ""] =
      /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)/.exec(String(stored).trim()) ?? [];
    const text = year ? `${year}-${month.padStart(2, "0")}-${date.padStart(2, "0")}` : "";
    return Number.isNaN(Date.parse(text)) ? "" : text;
  },
  write: same<string>,
});

export const title: typeof oneLine = { ...oneLine, freeText: true };

export const prose = fieldType({
  freeText: true,
  schema: proseSchema,
  read: asText,
  write: same<string>,
  extend(target, then, now) {
    const added = now.replace(then, "").trim();
    if (!now.includes(then) || target.includes(added)) return target;
    return now.includes(target) ? now : `${target}\n${added}`;
  },
});

export const reason = fieldType({
  freeText: true,
  schema: textSchema,
  read(stored) {
    const text = asText(stored);
    return NO.test(text) ? "" : text;
  },
  write: same<string>,
});

export const status = fieldType({
  schema: z.optional(z.union([z.enum(STATUSES), z.string(), z.null()], { error: "one status word" })),
  read: (stored): Status => parseStatus(asText(stored)) ?? "pending",
  write: same<Status>,
  words: STATUSES,
});

/** An item that was replaced is no addition, and neither is what replaced it. */
const extendList = (target: string[], then: string[], now: string[]): string[] =>
  then.every((item) => now.includes(item))
    ? [...target, ...now.filter((item) => !then.includes(item) && !target.includes(item))]
    : target;

/** `form` finishes the sentence "Write …". `split` finds the items in one value that stands for the list. */
const list = (form: string, split: (text: string) => string[]): FieldType<string[], string[]> =>
  fieldType({
    schema: listOf(textSchema, form),
    read: (stored) =>
      typeof stored === "string" && stored ? split(stored.trim()) : asList(stored).map(asText),
    write: same<string[]>,
    fromText: (text) => parsedJson(text) ?? splitList(text),
    extend: extendList,
    short: true,
  });

export const labels = list("a list of labels, such as [backend, bug]", (text) =>
  asList(text.split(",").map(asText)),
);

export const references = list('a list of issues, such as ["#88"]', splitList);

export const paths = list("a list of paths, such as [src/cart.ts, docs/]", pathsIn);

/** Whether `now` runs all of `then` first. A command put in front, such as `cd`, would change the others. */
export const keepsCommands = (then: string[], now: string[]): boolean =>
  then.every((command, index) => now[index] === command);

export const commands = fieldType({
  fromText: (text) => parsedJson(text) ?? text,
  schema: listOf(textSchema, "a shell command, or a list of them"),
  read: (stored) => asList(stored).map(asText).filter(Boolean),
  write: (all: string[]) => (all.length > 1 ? all : (all[0] ?? "")),
  extend: (target, then, now) => (keepsCommands(then, now) ? extendList(target, then, now) : target),
});

export const dependencies = fieldType({
  schema: listOf(
    z.union([...scalars, z.looseObject({ id: textSchema, type: textSchema })]),
    "a list of step ids, such as [cart, {id: pay, type: related}]",
  ),
  read: (stored) =>
    distinctDependencies(
      asList(stored).map((item) =>
        typeof item === "object"
          ? { id: asLine(item.id), type: asText(item.type).toLowerCase() || DEFAULT_DEPENDENCY_TYPE }
          : { id: asLine(item), type: DEFAULT_DEPENDENCY_TYPE },
      ),
    ),
  write: (deps: Dependency[]): (string | Dependency)[] =>
    deps.map(({ id, type }) => (type === DEFAULT_DEPENDENCY_TYPE ? id : { id, type })),
  extend(target, then, now) {
    const had = [...then, ...target];
    const added = now.filter((dep) => !had.some((old) => old.id === dep.id && (gates(old) || !gates(dep))));
    return [...target.filter(({ id }) => !added.some((dep) => dep.id === id)), ...added];
  },
  keepUnknown(written, old) {
    const annotated = [old]
      .flat()
      .filter(isFields)
      .filter((item) => hasOtherKeys(item, ["id", "type"]));
    return written?.map((item) => {
      const { id, type } = typeof item === "string" ? { id: item, type: undefined } : item;
      const earlier = annotated.find((each) => each.id === id);
      return earlier ? { ...earlier, type } : item;
    });
  },
  short: true,
});

export const checkpointSchema = z.looseObject({
  done: proseSchema,
  remaining: proseSchema,
  notes: proseSchema,
});

export const checkpoint = fieldType({
  fromText: (text) => parsedJson(text) ?? text,
  schema: z.optional(
    z.union([checkpointSchema, z.string(), z.null()], {
      error: '"done", "remaining" and "notes", each as text',
    }),
  ),
  read(stored): Checkpoint | undefined {
    if (!stored) return undefined;
    const parts = typeof stored === "string" ? { notes: stored } : stored;
    const read = { done: asText(parts.done), remaining: asText(parts.remaining), notes: asText(parts.notes) };
    return read.done || read.remaining || read.notes ? read : undefined;
  },
  write: (value) => value && withoutBlanks(value),
  keepUnknown(written, old) {
    const parts = Object.keys(checkpointSchema.shape);
    if (written || !isFields(old) || !hasOtherKeys(old, parts)) return written;
    return Object.fromEntries(parts.map((part) => [part, undefined]));
  },
});

export const comments = fieldType({
  schema: listOf(
    z.union([z.looseObject({ date: textSchema, author: textSchema, text: proseSchema }), z.string()]),
    'a list of comments, each with "date", "author" and "text"',
  ),
  read: (stored): StepComment[] =>
    asList(stored).map((comment) =>
      typeof comment === "string"
        ? { date: "", author: "", text: asText(comment) }
        : { date: asText(comment.date), author: asLine(comment.author), text: asText(comment.text) },
    ),
  write: (all) => all.map(withoutBlanks),
});
