import type { Pace } from "../../github/budget.ts";
import { DEFAULT_SETTINGS } from "../../plan/settings.ts";
import type { Request } from "../commands/request.ts";
import { isFarBehind, KEPT_FOR_COMMANDS } from "../diff/diff.ts";
import type { Mirror } from "../diff/mirror.ts";
import { firstNodes } from "../diff/new-issues.ts";

/** How long a host with no queue waits: enough for a minute's budget to return, or a dead run's lease to lapse. */
export const PATIENCE_MS = 150_000;

/** A pass does not begin with fewer writes than this in hand, since the lease would take too many of them. */
export const LEAST_USEFUL = 10;

/** The most writes that one request can take: a commit, a branch, a pull request, the reply, reactions and the end of the pass. */
export const PER_REQUEST = 9;

/** Room is kept for so many tracking issues at the end of a pass. Any others may wait for the next. */
const TRACKED_PER_PASS = 3;

/** GitHub advises this long between requests that write. */
const ADVISED_GAP_MS = 1000;

/** Who waits for a pass: a member who gave a command, whoever made a small change, or nobody. */
export type Urgency = "command" | "change" | "bulk";

export interface Limits {
  pace: Pace;
  /** When the lease can no longer be relied on. */
  deadline: number;
  /** The writes that are kept back to end the pass: for tracking issues, and then for replies and the release. */
  reserve: { tracking: number; closing: number };
  /** Whether a long backlog may be worked on. A command's reply would have to wait for it. */
  takesBacklog?: boolean;
  /** The pause between its requests. */
  gapMs?: number;
}

export function urgencyOf(mirror: Mirror, requests: Request[], commanded: boolean): Urgency {
  if (commanded || requests.some(({ byStranger }) => !byStranger)) return "command";
  return requests.length > 0 || isFarBehind(mirror) ? "bulk" : "change";
}

/** Only commands may use the whole budget. A minute that is set low is still mostly bulk work's. */
export function paceFor(settings: Pace, urgency: Urgency): Pace {
  if (urgency === "command") return settings;
  const { writesPerMinute, writesPerHour } = settings;
  const kept = urgency === "bulk" ? Math.min(KEPT_FOR_COMMANDS, Math.floor(writesPerMinute / 3)) : 2;
  return { writesPerMinute: writesPerMinute - kept, writesPerHour: Math.floor(writesPerHour * 0.9) };
}

export function mirrorLimits(mirror: Mirror, urgency: Urgency, replies: number): Partial<Limits> {
  const { settings } = mirror.workspace;
  // Whoever raises the pace has a server that takes more.
  const haste = Math.max(1, settings.writesPerMinute / DEFAULT_SETTINGS.writesPerMinute);
  // A plan's first steps can lie so deep that their parents need the commands' share too.
  const liesDeep =
    urgency === "bulk" &&
    firstNodes(mirror).length + LEAST_USEFUL > paceFor(settings, "bulk").writesPerMinute;
  return {
    pace: paceFor(settings, liesDeep ? "change" : urgency),
    reserve: { tracking: Math.min(mirror.roots.length, TRACKED_PER_PASS), closing: replies + 1 },
    takesBacklog: urgency !== "command",
    gapMs: urgency === "bulk" ? Math.floor(ADVISED_GAP_MS / haste) : 0,
  };
}
