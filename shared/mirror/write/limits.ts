import type { Pace } from "../../github/budget.ts";
import type { Request } from "../commands/request.ts";
import type { Mirror } from "../diff/mirror.ts";

/** How long a host with no queue waits: enough for a minute's budget to return, or a dead run's lease to lapse. */
export const PATIENCE_MS = 150_000;

/** A pass does not begin with fewer writes than this in hand, since the lease would take too many of them. */
export const LEAST_USEFUL = 10;

/** The most writes that one request can take: a commit, a branch, a pull request, the reply, reactions and the end of the pass. */
export const PER_REQUEST = 9;

/** Room is kept for so many tracking issues at the end of a pass. Any others may wait for the next. */
const TRACKED_PER_PASS = 3;

export interface Limits {
  pace: Pace;
  /** When the lease can no longer be relied on. */
  deadline: number;
  /** The writes that are kept back to end the pass: for tracking issues, and then for replies and the release. */
  reserve: { tracking: number; closing: number };
}

/** Mirroring in bulk leaves a little of the budget, so that commands are still answered. */
export const bulkPace = ({ writesPerMinute, writesPerHour }: Pace): Pace => ({
  writesPerMinute: writesPerMinute - 2,
  writesPerHour: Math.floor(writesPerHour * 0.9),
});

/** Only a pass that a member is waiting for may use the whole budget. */
export const paceFor = (settings: Pace, requests: Request[]): Pace =>
  requests.some(({ byStranger }) => !byStranger) ? settings : bulkPace(settings);

export const mirrorLimits = (
  { workspace, roots }: Mirror,
  requests: Request[],
  replies: number,
): Partial<Limits> => ({
  pace: paceFor(workspace.settings, requests),
  reserve: { tracking: Math.min(roots.length, TRACKED_PER_PASS), closing: replies + 1 },
});
