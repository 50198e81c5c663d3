import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Tally } from "../../shared/loop/schedule.ts";

/** An executor's run, from before its agent starts until its verdict is committed. */
export interface OpenRun {
  step: string;
  folder: string;
  /** The commit that it started from. */
  base: string;
  /** How the agent ended, once it has. `fault` is absent if it ended well. */
  ending?: { fault?: string | undefined; blameless: boolean };
  /** A commit of the work tree as the agent left it, claim and all. */
  left?: string;
  /** The commit with the verdict, which is noted here before the branch moves to it. */
  result?: string;
}

/** What a loop needs to go on from where another died. */
export interface Journal {
  plan: string;
  branch: string;
  /** The loop's latest commit. Its plan is the one to trust, whatever the branch and work tree say. */
  tip: string;
  /** Set while the initializer's plan is awaited. */
  goal?: string | undefined;
  runs: OpenRun[];
  /** Set while the loop itself, outside any run, may leave the work tree unlike its tip. */
  dirty?: boolean;
  /** The processes that end agents and verify commands when the loop dies. */
  guards: number[];
  /** By `plan/step`. */
  tallies: Record<string, Tally>;
}

const FILE = "journal.json";

export const isUnsettled = ({ goal, runs, dirty }: Journal): boolean =>
  goal !== undefined || runs.length > 0 || dirty === true;

export function readJournal(folder: string): Journal | undefined {
  const path = join(folder, FILE);
  return existsSync(path) ? (JSON.parse(readFileSync(path, "utf8")) as Journal) : undefined;
}

export function writeJournal(folder: string, journal: Journal): void {
  const next = join(folder, `${FILE}.next`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(next, JSON.stringify(journal), { flush: true });
  renameSync(next, join(folder, FILE));
}
