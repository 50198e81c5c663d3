import * as z from "zod/mini";
import type { FieldType } from "../field-types.ts";
import { fingerprint } from "../names.ts";
import { asLine, asList, asText, listOf, textSchema, withoutBlanks } from "../schema.ts";

const LEVELS = ["verified", "outputs", "none", "forced"] as const;

export type Level = (typeof LEVELS)[number];

export interface ChangedFile {
  path: string;
  /** Lines added and removed. Absent for a file that is not text. */
  lines?: [added: number, removed: number] | undefined;
  /** Stands for its content, or is `GONE`. By it, a later step that shares the file is told from this one. */
  id: string;
}

export const GONE = "gone";

/** What stood behind a step when it was completed. Views show it, and checks work it out again. */
export interface Evidence {
  level: Level;
  /** The commit that the outputs were compared with. */
  since: string;
  changed: ChangedFile[];
  /** How many more files changed than are listed. */
  more: number;
  /** The `verify` command, if it ran and passed. */
  ran: string;
  /** What a reviewer should know, as sentences. */
  notes: string[];
  /** Stands for the work that the step had when it was reopened, until there is other work. */
  rejected: string;
}

export const NO_EVIDENCE: Evidence = {
  level: "none",
  since: "",
  changed: [],
  more: 0,
  ran: "",
  notes: [],
  rejected: "",
};

export const printOfWork = ({ changed, more }: Pick<Evidence, "changed" | "more">): string =>
  fingerprint(JSON.stringify([changed.map(({ path, id }) => [path, id]), more]));

/** All that a reopened step keeps of its record, so that the same work does not pass again. */
export const rejecting = (record: Evidence = NO_EVIDENCE): Evidence => ({
  ...NO_EVIDENCE,
  rejected: record.changed.length > 0 ? printOfWork(record) : record.rejected,
});

const schema = z.optional(
  z.union(
    [
      z.looseObject({
        level: textSchema,
        since: textSchema,
        changed: listOf(textSchema, "a list of files"),
        more: textSchema,
        ran: textSchema,
        notes: listOf(textSchema, "a list of sentences"),
        rejected: textSchema,
      }),
      textSchema,
      z.array(z.unknown()),
    ],
    { error: 'nothing here: "stepsync complete" fills it in' },
  ),
);

const writeFile = ({ path, lines, id }: ChangedFile): string =>
  `${path}${lines ? ` +${lines[0]} -${lines[1]}` : ""}${id && ` @${id}`}`;

function readFile(text: string): ChangedFile {
  const [ending = "", added, removed, id = ""] = /(?: \+(\d+) -(\d+))?(?: @(\w+))?$/.exec(text) ?? [];
  const path = text.slice(0, text.length - ending.length);
  return { path, id, lines: added ? [Number(added), Number(removed)] : undefined };
}

/** A person's own words under this key are no record, and no reason to refuse the plan. */
function read(stored: z.infer<typeof schema>): Evidence | undefined {
  if (!stored || typeof stored !== "object" || Array.isArray(stored)) return undefined;
  const since = asText(stored.since);
  return {
    level: LEVELS.find((level) => level === stored.level) ?? "none",
    since: /^[0-9a-f]+$/.test(since) ? since : "",
    changed: asList(stored.changed).map((file) => readFile(asLine(file))),
    more: Number(stored.more) || 0,
    ran: asText(stored.ran),
    notes: asList(stored.notes).map(asLine),
    rejected: asText(stored.rejected),
  };
}

const isRecord = (value: unknown): boolean => typeof value === "object" && value !== null && "level" in value;

export const evidenceType: FieldType<Evidence | undefined, object | undefined> = {
  schema,
  read,
  write(value) {
    const record = value && withoutBlanks({ ...value, changed: value.changed.map(writeFile) });
    // Having no record says the same.
    return record?.level === "none" && Object.keys(record).length === 1 ? undefined : record;
  },
  // An edit keeps the keys that it does not name, and none of an earlier record may outlast a new one.
  keepUnknown(written, old) {
    if (!written) return old === undefined || isRecord(old) ? undefined : old;
    const blank = Object.keys(NO_EVIDENCE).map((key) => [key, undefined]);
    return isRecord(old) ? { ...Object.fromEntries(blank), ...written } : written;
  },
};
