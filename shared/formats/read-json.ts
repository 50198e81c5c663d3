import { asList } from "../plan/schema.ts";
import { isBeadsIssue, readBeads } from "./beads.ts";
import { isFeatureList, isRalph, readFeatureList } from "./feature-list.ts";
import { fieldsOf } from "./fields.ts";
import { type Json, parseJson } from "./json.ts";
import { type Format, type Input, notAPlan, type Reading } from "./reading.ts";
import { isStRecord } from "./st/log.ts";
import { readSt } from "./st/read.ts";
import { readExport } from "./stepsync.ts";
import { readTaskmaster, tagsOf } from "./taskmaster.ts";

const READERS: Partial<Record<Format, (input: Input, json: Json) => Reading>> = {
  st: readSt,
  beads: readBeads,
  "feature-list": readFeatureList,
  ralph: readFeatureList,
  taskmaster: readTaskmaster,
  stepsync: readExport,
};

export const isJsonFormat = (format: Format): boolean => format in READERS;

export function readJson(input: Input): Reading {
  const json = parseJson(input);
  // Beads alone leaves an empty file when it has no issues. In any other format that is damage.
  const mayBeEmpty = input.format ? input.format === "beads" : /(?<!\bst\b[^/]*)\.jsonl$/i.test(input.path);
  if (mayBeEmpty && !input.text.trim()) return readBeads(input, json);
  const format = input.format ?? recognise(input.path, json.value);
  const read = format && READERS[format];
  if (!read || !input.text.trim()) throw notAPlan(input);
  return read(input, json);
}

function recognise(path: string, value: unknown): Format | undefined {
  const records = asList(value).map(fieldsOf);
  const isLines = /\.jsonl$/i.test(path);
  if (records.some(isStRecord)) return "st";
  if (records.some((record) => isBeadsIssue(record) && (isLines || "issue_type" in record))) return "beads";
  if (isRalph(value)) return "ralph";
  if (isFeatureList(path, value)) return "feature-list";
  if (tagsOf(value).size > 0) return "taskmaster";
  return Array.isArray(fieldsOf(value).steps) ? "stepsync" : undefined;
}
