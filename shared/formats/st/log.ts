import { unreadable } from "../../plan/problem.ts";
import { asList } from "../../plan/schema.ts";
import { type Fields, fieldsOf, textOf } from "../fields.ts";
import type { Json } from "../json.ts";

/** What an st file comes to once its records are replayed. */
export interface StState {
  items: Fields[];
  lineOf(item: Fields): number;
  /** The last record that held all the items. It carries `v`, `graph` and whatever st adds next. */
  envelope: Fields;
  /** The highest in the file. */
  seq: number;
}

export const isStRecord = (record: Fields): boolean =>
  ("v" in record && ("lane" in record || "op" in record)) ||
  (Array.isArray(record.items) &&
    (record.items.some((item) => "step" in fieldsOf(item)) ||
      (record.items.length === 0 && Object.keys(record).every((key) => key === "items" || key === "graph"))));

const UPDATES = new Map<string, (event: Fields, item: Fields) => Fields>([
  ["set_status", ({ status }) => ({ status })],
  ["set_deps", ({ deps }) => ({ deps })],
  ["set_notes", ({ notes }) => ({ notes })],
  [
    "add_comment",
    ({ comment, ts, author, text }, { comments }) => ({
      comments: [...asList(comments), comment ?? { ts, author, text }],
    }),
  ],
]);

const seqOf = (record: Fields | undefined): number => Number(textOf(record?.seq)) || 0;
const isCheckpoint = (record: Fields): boolean => "items" in record && !record.op;

/** Takes the last checkpoint, then the events of higher `seq`. A snapshot is a checkpoint alone. */
export function replay(path: string, json: Json): StState {
  const records = json.records(json.value);
  const checkpoint = records.findLast(isCheckpoint);
  const events = records.filter(
    (record) => !isCheckpoint(record) && (!checkpoint || seqOf(record) > seqOf(checkpoint)),
  );
  // A Set keeps the order, and both of two items that share an id.
  const items = new Set<Fields>();
  const byId = new Map<string, Fields>();
  const lines = new Map<Fields, number>();
  let envelope = records[0] ?? {};

  function add(item: Fields, record: Fields): void {
    items.add(item);
    byId.set(textOf(item.id), item);
    lines.set(item, Math.max(json.lineOf(item), json.lineOf(record)));
  }
  function replace(record: Fields): void {
    items.clear();
    byId.clear();
    envelope = record;
    for (const item of json.records(record.items, record)) add(item, record);
  }

  for (const record of records.filter(({ v }) => Number(textOf(v)) > 4)) {
    const cause = `This record is of version ${textOf(record.v)}, and st's versions 3 and 4 are known.`;
    throw unreadable(path, json.lineOf(record), cause, "Read a snapshot from `st export` instead.");
  }
  if (checkpoint) replace(checkpoint);
  for (const event of events) {
    const op = textOf(event.op).toLowerCase().replaceAll("-", "_");
    const given = fieldsOf(event.item);
    const id = textOf(event.id ?? given.id);
    const item = byId.get(id);
    const update = UPDATES.get(op);
    if (op === "replace" || op === "replace_all") replace(event);
    else if (op === "upsert" || op === "upsert_item") {
      if (item) for (const key in item) if (!(key in given)) delete item[key];
      add(Object.assign(item ?? {}, given), event);
    } else if (op === "remove") {
      if (item) items.delete(item);
      byId.delete(id);
    } else if (update && item) add(Object.assign(item, update(event, item)), event);
    else if (op !== "init") {
      const cause = update
        ? `This event is about "${id}", which is not an item.`
        : `"${op}" is not an op of st.`;
      throw unreadable(path, json.lineOf(event), cause, "Remove the line, or restore the file from git.");
    }
  }
  return {
    items: [...items],
    lineOf: (item) => lines.get(item) ?? 1,
    envelope,
    seq: records.reduce((highest, record) => Math.max(highest, seqOf(record)), 0),
  };
}

/** The two lines that st saves: a `replace` and a checkpoint, with one `seq`. */
export function stLines(envelope: Fields, seq: number, items: Fields[]): string[] {
  const {
    v = 3,
    ts: _ts,
    lane: _lane,
    seq: _seq,
    op: _op,
    items: _items,
    repair: _repair,
    ...rest
  } = envelope;
  const ts = new Date().toISOString().replace(/\.\d+/, "");
  return [
    { v, ts, lane: "event", seq, op: "replace", items, ...rest },
    { v, ts, lane: "checkpoint", seq, items, ...rest },
  ].map((record) => JSON.stringify(record));
}
