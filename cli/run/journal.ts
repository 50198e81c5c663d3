import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Reason } from "../../shared/loop/left-out.ts";
import type { Tally } from "../../shared/loop/schedule.ts";

/** An executor's run, from before its agent starts until its verdict is committed. */
export interface OpenRun {
  step: string;
  folder: string;
  /** The journal's `tip` and `plans` when it started. */
  base: string;
  plans?: string;
  /** A commit of the work tree as the agent found it, if `verify` ran there first. */
  primed?: string;
  /** The paths that `setup` made in its worktree, and that no commit may hold. */
  prepared?: string[];
  /** Set if the run says nothing about its step, and is to end without a commit. */
  withdrawn?: boolean;
  /** How the agent ended, once it has. `fault` is absent if it ended well. */
  ending?: { fault?: string | undefined; blameless: boolean };
  /** A commit of the work tree as the agent left it, claim and all. */
  left?: string;
  /** Set with the verdict: the tree of the files in its folder that git now holds. */
  saved?: string;
}

/** A move of the branch and the work tree that has begun. */
export interface Landing {
  /** The tree that was on disk before. */
  shown: string;
  tip: string;
  plans: string;
}

/** What a loop needs to go on from where another died. */
export interface Journal {
  plan: string;
  branch: string;
  /** The latest commit that the loop made or accepted, whatever the branch says. */
  tip: string;
  /** The commit whose plans are trusted. It is the tip, or one above it that the hooks refused. */
  plans: string;
  /** Set while the initializer's plan is awaited. */
  goal?: string | undefined;
  /** Set if the initializer was cut short, so that even a valid plan may lack steps. */
  planCutShort?: boolean;
  runs: OpenRun[];
  landing?: Landing | undefined;
  /** Since when an agent or a check has had the loop's own work tree. What changes there meanwhile is its work. */
  busySince?: number | undefined;
  /** The processes that end agents and verify commands when the loop dies. */
  guards: number[];
  /** By `plan/step`. */
  tallies: Record<string, Tally>;
  /** By `plan/step`: work that the hooks refused or an outage cut short, which the step's next run starts with. */
  refused: Record<string, string>;
  /** Where the hooks were at the start, so that an agent cannot turn them off. */
  hooksFolder: string;
  /** The paths that git has ignored between runs. */
  ignored: string[];
  /** What was at those paths, so that it is known wherever an agent moves it. */
  ignoredIdentities: string[];
  /** The text of each `.gitignore` before the latest run. It also covers the files made since. */
  ignoreRules: Record<string, string>;
  /** The plan's outputs that those rules ignore. */
  ignoredOutputs: string[];
  /** People's uncommitted changes, each with a hash of its content. */
  uncommitted: [path: string, hash: string][];
  /** What agents left in the loop's own work tree that it could not commit. */
  leftOut: { path: string; reason: Reason; step: string }[];
}

export const JOURNAL_FILE = "journal.json";

export const isUnsettled = ({ goal, runs, landing, busySince }: Journal): boolean =>
  runs.length > 0 || [goal, landing, busySince].some((value) => value !== undefined);

export function readJournal(folder: string): Journal | undefined {
  const path = join(folder, JOURNAL_FILE);
  if (!existsSync(path)) return undefined;
  const stored = JSON.parse(readFileSync(path, "utf8"));
  // 0.1.0 wrote none of these.
  const blank = {
    plans: stored.tip,
    refused: {},
    hooksFolder: folder,
    ignored: [],
    ignoredIdentities: [],
    ignoreRules: {},
    ignoredOutputs: [],
    uncommitted: [],
    leftOut: [],
  };
  return { ...blank, ...stored };
}

export function writeJournal(folder: string, journal: Journal): void {
  const next = join(folder, `${JOURNAL_FILE}.next`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(next, JSON.stringify(journal), { flush: true });
  renameSync(next, join(folder, JOURNAL_FILE));
}
