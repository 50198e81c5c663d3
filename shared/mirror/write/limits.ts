import type { Pace } from "../../github/budget.ts";

/** How long a host with no queue waits: enough for a minute's budget to return, or a dead run's lease to lapse. */
export const PATIENCE_MS = 150_000;

/** A pass does not begin with fewer writes than this in hand, since they would all go on the lease. */
export const LEAST_USEFUL = 10;

/** The most that one request can take: a commit, a branch, a pull request, the reply and the end of the pass. */
export const PER_REQUEST = 8;

/** Mirroring in bulk leaves a little of the budget, so that commands are still answered. */
export const bulkPace = ({ writesPerMinute, writesPerHour }: Pace): Pace => ({
  writesPerMinute: writesPerMinute - 2,
  writesPerHour: Math.floor(writesPerHour * 0.9),
});
