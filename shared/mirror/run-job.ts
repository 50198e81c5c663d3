import type { GitHub } from "../github/client.ts";
import { failedAs } from "../github/errors.ts";
import type { Write } from "../github/writes.ts";
import type { Job } from "./job.ts";
import { type Reconciled, reconcileFully } from "./passes.ts";
import { publishReport } from "./review/report-comment.ts";
import { publishCheckRun, type Review, type ReviewOptions, reviewPull, reviewPush } from "./review/review.ts";
import { persist } from "./write/retry.ts";

export interface JobOptions extends ReviewOptions {
  patienceMs: number;
  dryRun?: boolean;
  /** Whether to keep report comments on pull requests. */
  comment: boolean;
  /** A host's own checks of the job's pushes and pull requests, which count toward the verdict. */
  amend?(review: Review): Promise<Review>;
}

export interface JobResult {
  reconciled: Reconciled | undefined;
  reviews: Review[];
  /** Report comments that were written. */
  writes: Write[];
  warnings: string[];
}

/** Does all that a job calls for. The App and the Action differ only in the options. Safe to repeat. */
export async function runJob(github: GitHub, job: Job, options: JobOptions): Promise<JobResult> {
  const { patienceMs, dryRun = false } = options;
  const reviewing = (work: () => Promise<Review | undefined>): Promise<Review | undefined> =>
    persist(github, patienceMs, work);
  const ofPull = (number: number): Promise<Review | undefined> =>
    reviewing(() => reviewPull(github, number, options));

  // Begun together, the mirror and the review of a push share their requests.
  const mirroring = job.mirror
    ? reconcileFully(github, { announced: job.announced, thorough: job.thorough, dryRun, patienceMs })
    : undefined;
  const asked = Promise.all([
    ...job.pushes.map((push) => reviewing(() => reviewPush(github, push, push.defaultBranch, options))),
    ...job.pulls.map(ofPull),
  ]);
  await Promise.allSettled([mirroring, asked]);
  const reconciled = await mirroring;
  const requested = await asked;
  // Our own commits wake nobody, so the pull requests that they moved are reviewed here.
  const all = [...requested, ...(await Promise.all((reconciled?.pulls ?? []).map(ofPull)))];
  const latest = new Map(
    all.flatMap((review) => (review ? [[review.pull?.number ?? review.oid, review] as const] : [])),
  );

  const result: JobResult = {
    reconciled,
    reviews: [],
    writes: [],
    warnings: [...(reconciled?.warnings ?? [])],
  };
  for (const found of latest.values()) {
    const review = (requested.includes(found) && (await options.amend?.(found))) || found;
    result.reviews.push(review);
    try {
      if (options.checkRuns && !dryRun) await publishCheckRun(github, review);
      if (options.comment && review.pull)
        result.writes.push(...(await publishReport(github, review, { dryRun, patienceMs })));
    } catch (thrown) {
      if (!failedAs(thrown, "forbidden")) throw thrown;
      result.warnings.push(`The report could not be posted, since the token is read-only. ${thrown.message}`);
    }
  }
  return result;
}
