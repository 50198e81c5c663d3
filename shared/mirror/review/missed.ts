import type { GitHub } from "../../github/client.ts";
import { listQueueBranches } from "../../github/merge-queue.ts";
import { listOpenPulls, type OpenPull } from "../../github/pulls.ts";
import type { Job } from "../job.ts";
import { openMain, readBackdrop } from "./progress.ts";
import { hasPlans, type ReviewOptions } from "./review.ts";

/** A schedule can run late or be dropped, so this spans several of them. */
const RECENT_MS = 24 * 3_600_000;

/** What a catch-up should review, since an event may have been lost or a report not posted. */
export async function findMissed(
  github: GitHub,
  { checkRuns = false, comment }: ReviewOptions & { comment: boolean },
): Promise<Pick<Job, "pulls" | "pushes">> {
  const nothing = { pulls: [], pushes: [] };
  if (!checkRuns && !comment) return nothing;
  const [open, queued, backdrop] = await Promise.all([
    listOpenPulls(github, checkRuns),
    checkRuns ? listQueueBranches(github) : [],
    readBackdrop(github),
  ]);
  if (open.length === 0) return nothing;
  const main = await openMain(github, backdrop);
  if (!hasPlans(main.workspace)) return nothing;

  // What kept a step from being completed may have been settled elsewhere, which no event tells its pull request.
  const isDue = ({ check, closesIssues, updatedAt }: OpenPull): boolean =>
    checkRuns ? !check || (!check.passed && closesIssues) : updatedAt > github.now() - RECENT_MS;
  return {
    pulls: open.filter(isDue).map(({ number }) => number),
    pushes: queued.map(({ name, oid }) => ({
      branch: name,
      before: undefined,
      after: oid,
      defaultBranch: main.name,
    })),
  };
}
