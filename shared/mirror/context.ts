import type { GitHub } from "../github/client.ts";
import type { Write } from "../github/writes.ts";
import { equal } from "../plan/field-changes.ts";
import type { Announced, Request } from "./commands/request.ts";
import type { Look, Observation } from "./observe/repository.ts";
import { newHolder } from "./write/lease.ts";
import { type Journal, openJournal } from "./write/writer.ts";

export interface RunOptions extends Look {
  /** Comments that events have told of. */
  announced?: Announced[];
  dryRun?: boolean;
  /** The repository's id, if the caller has just carried out a command there. */
  workIn?: string | undefined;
}

/** What the passes of one run share. */
export interface RunContext {
  github: GitHub;
  announced: Announced[];
  look: Look;
  /** The caller's own command is yet to show in the issues. */
  commanded: boolean;
  /** This run's name in the lease. */
  holder: string;
  journal: Journal;
  /** Pull requests whose branches its commands have moved. */
  movedPulls: Set<number>;
  /** Its replies to the edits and closings that it has committed. */
  owed: { request: Request; reply: Write }[];
  first?: Observation;
  /** The repository as last known, and how many writes the journal held then. */
  latest?: { seen: Observation; written: number };
}

export const openRun = (
  github: GitHub,
  { announced = [], dryRun = false, workIn, ...look }: RunOptions,
): RunContext => ({
  github,
  announced,
  look,
  commanded: workIn !== undefined,
  holder: newHolder(),
  journal: openJournal(dryRun),
  movedPulls: new Set(),
  owed: [],
});

export function remember(run: RunContext, seen: Observation): void {
  run.first ??= seen;
  run.latest = { seen, written: run.journal.written.length };
}

/** The 👀 for a comment, unless this run is known to have given it. A verdict counts only beside one. */
export function acknowledge({ journal, github }: RunContext, comment: string): Write[] {
  const eyes: Write = { kind: "react", comment, content: "EYES" };
  if (journal.written.some((write) => write.kind === "react" && equal(write, eyes))) return [];
  journal.newNodes.set(comment, { at: github.now(), holdsMarker: false });
  return [eyes];
}
