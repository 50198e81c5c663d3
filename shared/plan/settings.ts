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
  /** How many steps dispatched agents may have at a time. With 0, none is dispatched. */
  maxAgents: number;
  /** How long an agent's claim lasts without activity or an open pull request. */
  claimMinutes: number;
  writesPerMinute: number;
  writesPerHour: number;
}

// The pace is GitHub's published limit on creating content.
export const DEFAULT_SETTINGS: Settings = {
  sources: [],
  bots: [],
  autoMerge: false,
  needsLabels: true,
  maxAgents: 0,
  claimMinutes: 120,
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
  const numberFrom = (least: number) => {
    const error = `a whole number from ${least}`;
    const isWhole = (text: string): boolean => /^(0|[1-9]\d*)$/.test(text) && Number(text) >= least;
    return z.nullish(z.string({ error }).check(z.refine(isWhole, error)));
  };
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
      max_agents: numberFrom(0),
      claim_minutes: numberFrom(1),
      writes_per_minute: numberFrom(20),
      writes_per_hour: numberFrom(20),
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
    maxAgents: Number(stored.max_agents ?? DEFAULT_SETTINGS.maxAgents),
    claimMinutes: Number(stored.claim_minutes ?? DEFAULT_SETTINGS.claimMinutes),
    writesPerMinute: Number(stored.writes_per_minute ?? DEFAULT_SETTINGS.writesPerMinute),
    writesPerHour: Number(stored.writes_per_hour ?? DEFAULT_SETTINGS.writesPerHour),
  };
}
