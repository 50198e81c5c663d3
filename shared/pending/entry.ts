import * as z from "zod/mini";
import type { Step } from "../plan/model.ts";
import { fingerprint } from "../plan/names.ts";
import { escapeUnit } from "../plan/spelling.ts";
import { parseJson } from "../render/parse-json.ts";

// Each commit on a branch of pending commands lists its commands in trailers. Only those count:
// the branch's files are worked out from them.

const stepName = z.object({
  plan: z.string(),
  id: z.string(),
  name: z.string(),
  hasNamesake: z.optional(z.boolean()),
});

/** Released versions must stay readable, so fields may be added but never change meaning. */
const entrySchema = z.object({
  /** The id of the comment or event, or one that `--remote` made up. */
  key: z.string(),
  /** When it was accepted. */
  at: z.number(),
  plan: z.string(),
  /** Fingerprints of the names of some of its plan's steps, and of the other plans, to tell a renaming by. */
  likeness: z.optional(z.object({ steps: z.array(z.string()), others: z.array(z.string()) })),
  /** The steps in other plans that it depends on, and that were done. */
  restsOn: z.optional(z.array(stepName)),
  /** How many times it has followed its plan to a new name, and so to a new pull request. */
  moves: z.optional(z.int()),
  /** The account that gave it. */
  by: z.object({ login: z.string(), isBot: z.boolean() }),
  /** The issue that it was given on. There is none for `--remote`. */
  thread: z.optional(z.int()),
  /** It records what a writer has done elsewhere: merged a pull request, or completed an outside dependency. */
  byMerge: z.optional(z.boolean()),
  /** It is more than progress, so it counts only once a person has merged it. */
  waits: z.optional(z.boolean()),
  /** It is an edit on an issue: the field that it sets, and a fingerprint of the value that its author saw. */
  replaces: z.optional(z.object({ field: z.enum(["name", "notes", "deps"]), print: z.string() })),
  actor: z.string(),
  today: z.string(),
  commands: z.array(
    z.object({
      name: z.string(),
      options: z.record(z.string(), z.optional(z.union([z.string(), z.boolean()]))),
      steps: z.array(z.tuple([z.string(), stepName])),
      subject: z.optional(stepName),
    }),
  ),
});

/** The commands of one comment, closing or `--remote` call. They apply together or not at all. */
export type Entry = z.infer<typeof entrySchema>;

/** The entry as that plan's branch holds it. While a renamed plan is invalid, only this tells that it is its own. */
export const filedUnder = (entry: Entry, plan: string): Entry =>
  plan === entry.plan ? entry : { ...entry, plan, moves: (entry.moves ?? 0) + 1 };

/** Whether it is still one of these. One that has moved on is not, even if it has come back to the same branch. */
export const isAmong = (entries: Entry[], { key, moves }: Entry): boolean =>
  entries.some((each) => each.key === key && each.moves === moves);

type Replaced = NonNullable<Entry["replaces"]>;

export const replacing = (step: Pick<Step, Replaced["field"]>, field: Replaced["field"]): Replaced => ({
  field,
  print: fingerprint(JSON.stringify(step[field])),
});

export const TRAILER = "Stepsync-Command: ";
/** What GitHub would act on in a commit message: mentions, references and `[skip ci]`. */
const ACTIVE = /[@#[\u2028\u2029]|(?<=gh)-|(?<=issues|pull|discussions)\//gi;

export const entryTrailer = (entry: Entry): string =>
  TRAILER + JSON.stringify(entry).replace(/"(?:[^"\\]|\\.)*"/g, (text) => text.replace(ACTIVE, escapeUnit));

export const entriesIn = (message: string): Entry[] =>
  message
    .split(/\r?\n/)
    .filter((row) => row.startsWith(TRAILER))
    .flatMap((row) => parseJson(entrySchema, row.slice(TRAILER.length)) ?? []);
