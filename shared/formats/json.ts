import { applyEdits, getNodePath, modify, type Node, type ParseError, parseTree } from "jsonc-parser";
import { lineFinder, unreadable } from "../plan/problem.ts";
import { asList } from "../plan/schema.ts";
import { type Fields, isFields } from "./fields.ts";
import type { Input } from "./reading.ts";

export type Assignment = [record: Fields, key: string, value: unknown];

/** A JSON file, or a JSON Lines file as the list of its records. */
export interface Json {
  value: unknown;
  lineOf(record: Fields): number;
  /** The objects in a list. Throws `UnreadableFile` if it holds anything else. */
  records(list: unknown, owner?: Fields): Fields[];
  /** The text with these values changed and no other byte. JSON Lines has none. */
  assign?(assignments: Assignment[]): string;
}

const TWO_RECORDS = /^\s*\{.*\}[ \t]*[\r\n]\s*\{/;
const FIX = "Mend it, or restore the file from git.";

export function parseJson({ path, text }: Input): Json {
  // A space keeps every offset as it is.
  const source = text.replace(/^\uFEFF/, " ");
  const isLines = /\.(jsonl|ndjson)$/i.test(path) ? !/^\s*\[/.test(source) : TWO_RECORDS.test(source);
  const json = isLines ? parseLines(path, source) : parseWhole(path, source, text);
  return {
    ...json,
    records(list, owner) {
      const items = asList(list);
      if (items.every(isFields)) return items;
      const stray = items.findIndex((item) => !isFields(item));
      const before = items[stray - 1] ?? owner;
      const cause = `${JSON.stringify(items[stray]).slice(0, 60)} stands where an object should.`;
      throw unreadable(
        path,
        isFields(before) ? json.lineOf(before) : 1,
        cause,
        "Write it as {…}, or remove it.",
      );
    },
  };
}

function parseLines(path: string, source: string): Omit<Json, "records"> {
  const lines = new Map<Fields, number>();
  source.split(/\r\n?|\n/).forEach((row, index) => {
    if (!row.trim()) return;
    let record: unknown;
    try {
      record = JSON.parse(row);
    } catch (thrown) {
      throw unreadable(path, index + 1, `This line is not valid JSON (${(thrown as Error).message}).`, FIX);
    }
    if (!isFields(record)) throw unreadable(path, index + 1, "This line is not a JSON object.", FIX);
    lines.set(record, index + 1);
  });
  return { value: [...lines.keys()], lineOf: (record) => lines.get(record) ?? 1 };
}

function parseWhole(path: string, source: string, text: string): Omit<Json, "records"> {
  const lineAt = lineFinder(source);
  const errors: ParseError[] = [];
  const root = parseTree(source, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) {
    const [found] = source.slice(errors[0].offset, errors[0].offset + 30).split(/[\r\n]/);
    const cause = found ? `The JSON is not valid at ${JSON.stringify(found)}.` : "The JSON ends too early.";
    throw unreadable(path, lineAt(errors[0].offset), cause, FIX);
  }

  const nodes = new Map<Fields, Node>();
  function toValue(node: Node): unknown {
    const { type, children = [], offset, length, value } = node;
    if (type === "array") return children.map(toValue);
    // The id 5.10 is not 5.1.
    if (type === "number" && !Number.isSafeInteger(value)) return source.slice(offset, offset + length);
    if (type !== "object") return value;
    const record: Fields = Object.create(null);
    for (const { children: [key, item] = [] } of children) if (key && item) record[key.value] = toValue(item);
    nodes.set(record, node);
    return record;
  }

  return {
    value: root && toValue(root),
    lineOf: (record) => lineAt(nodes.get(record)?.offset ?? 0),
    assign: (assignments) =>
      applyEdits(
        text,
        assignments.flatMap(([record, key, value]) =>
          modify(source, [...getNodePath(nodes.get(record) as Node), key], value, {}),
        ),
      ),
  };
}
