import type { GitHub } from "../github/client.ts";
import { failedAs } from "../github/errors.ts";
import type { Write } from "../github/writes.ts";
import { deserveRun } from "./commands/strangers.ts";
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
  const retrying = <T>(work: () => Promise<T>): Promise<T> => persist(github, patienceMs, work);
  const ofPull = (number: number): Promise<Review | undefined> =>
    retrying(() => reviewPull(github, number, options));

  const comments = job.announced.map(({ comment }) => comment);
  const due = job.mirror && (!job.forOutsiders || (await retrying(() => deserveRun(github, comments))));
  // Begun together, the mirror and the review of a push share their requests.
  const mirroring = due
    ? reconcileFully(github, { announced: job.announced, thorough: job.thorough, dryRun, patienceMs })
    : undefined;
  const asked = Promise.all([
    ...job.pushes.map((push) => retrying(() => reviewPush(github, push, push.defaultBranch, options))),
    ...job.pulls.map(ofPull),
  ]);
  await Promise.allSettled([mirroring, asked]);
  const reconciled = await mirroring;
  const requested = (await asked).filter((review) => review !== undefined);
  // Our own commits wake nobody, so the pull requests that they moved are reviewed here.
  const moved = (await Promise.all((reconciled?.pulls ?? []).map(ofPull))).filter(
    (review) => review !== undefined,
  );
  const subjectOf = ({ pull, oid }: Review): number | string => pull?.number ?? oid;
  const latest = new Map([...requested, ...moved].map((review) => [subjectOf(review), review]));

  const result: JobResult = {
    reconciled,
    reviews: [],
    writes: [],
    warnings: [...(reconciled?.warnings ?? [])],
  };
  for (const [subject, found] of latest) {
    const wasAsked = requested.some((review) => subjectOf(review) === subject);
    const review = (wasAsked && (await options.amend?.(found))) || found;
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
