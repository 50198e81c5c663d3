import * as z from "zod/mini";
import type { Files } from "./files.ts";
import { error, UnreadableFile } from "./problem.ts";
import { asList, listOf } from "./schema.ts";
import { conform, parseDocument, typoFinder } from "./yaml/document.ts";

export const SETTINGS_PATH = ".github/stepsync.yml";

/** Another tool's plan file, used where it lies. */
export interface Source {
  path: string;
  name?: string | undefined;
  format?: string | undefined;
  tag?: string | undefined;
  /** Where the settings name it. */
  line: number;
}

export interface Settings {
  sources: Source[];
  /** Bots whose commands count: lower case, without `[bot]`. */
  bots: string[];
  /** Whether to merge a pull request of ours that holds only progress. */
  autoMerge: boolean;
  /** Whether a step's issue gets a `needs:` label for each step that it waits on. */
  needsLabels: boolean;
  writesPerMinute: number;
  writesPerHour: number;
}

// The pace is GitHub's published limit on creating content.
export const DEFAULT_SETTINGS: Settings = {
  sources: [],
  bots: [],
  autoMerge: false,
  needsLabels: true,
  writesPerMinute: 80,
  writesPerHour: 500,
};

function settingsSchema() {
  const word = z.optional(
    z.pipe(
      z.nullable(z.string()),
      z.transform((given) => given || undefined),
    ),
  );
  const pace = z.nullish(
    z
      .string({ error: "a whole number from 20" })
      .check(z.regex(/^([2-9]\d|[1-9]\d{2,})$/, "a whole number from 20")),
  );
  const source = z.strictObject({ path: z.string(), name: word, format: word, tag: word });
  return z.looseObject(
    {
      sources: listOf(
        z.union([z.string(), source]),
        'a list of paths, or of "path" with "name", "format" or "tag"',
      ),
      bots: listOf(z.string(), "a list of logins"),
      auto_merge: z.nullish(z.stringbool({ error: "true or false" })),
      needs_labels: z.nullish(z.stringbool({ error: "true or false" })),
      writes_per_minute: pace,
      writes_per_hour: pace,
    },
    { error: 'settings such as "sources:" and "bots:"' },
  );
}

/** Throws `UnreadableFile`: going on with defaults would make every source look removed. */
export function readSettings(files: Files): Settings {
  const text = files.read(SETTINGS_PATH);
  if (text === undefined) return DEFAULT_SETTINGS;
  const document = parseDocument(SETTINGS_PATH, text);
  const schema = settingsSchema();
  const stored = conform(document, schema);
  const typos = typoFinder(Object.keys(schema.shape))(document, [], stored);
  if (typos.length > 0)
    throw new UnreadableFile(
      ...typos.map(({ file, line, fix }) => error({ file, line }, "This is not a setting.", fix)),
    );
  return {
    sources: asList(stored.sources).map((source, index) => ({
      ...(typeof source === "string" ? { path: source } : source),
      line: document.place(["sources", index]).line,
    })),
    bots: asList(stored.bots).map((login) => login.toLowerCase().replace(/\[bot\]$/, "")),
    autoMerge: stored.auto_merge ?? false,
    needsLabels: stored.needs_labels ?? true,
    writesPerMinute: Number(stored.writes_per_minute ?? DEFAULT_SETTINGS.writesPerMinute),
    writesPerHour: Number(stored.writes_per_hour ?? DEFAULT_SETTINGS.writesPerHour),
  };
}
