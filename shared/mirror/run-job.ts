import type { GitHub } from "../github/client.ts";
import { failedAs } from "../github/errors.ts";
import { hasDefaultWorkflows } from "../github/workflows.ts";
import type { Write } from "../github/writes.ts";
import { deserveRun, withReadersOutside } from "./commands/strangers.ts";
import type { RunOptions } from "./context.ts";
import { type Job, judgesProposal, mirrorPart, NO_JOB, reviewParts } from "./job.ts";
import { type Reconciled, reconcileFully } from "./passes.ts";
import { publishCheckRun } from "./review/check-run.ts";
import { findMissed } from "./review/missed.ts";
import { publishReport } from "./review/report-comment.ts";
import { type Review, type ReviewOptions, review } from "./review/review.ts";
import { subjectOfPull, subjectOfPush } from "./review/subjects.ts";
import { persist } from "./write/retry.ts";

export interface JobOptions extends ReviewOptions, Pick<RunOptions, "thresholds"> {
  patienceMs: number;
  dryRun?: boolean;
  /** Whether to keep report comments on pull requests. */
  comment: boolean;
  /** The pull request's commit whose workflow runs the job. */
  proposedAt?: string | undefined;
  /** A host's own checks of the job's pushes and pull requests, which count toward the verdict. */
  amend?(review: Review): Promise<Review>;
}

/** A part of a job that failed, and did not stop the rest. */
export interface Setback {
  /** What is left to do. */
  job: Job;
  /** What did not happen, as a sentence. */
  what: string;
  error: Error;
}

export interface JobResult {
  reconciled: Reconciled | undefined;
  /** Of the pushes and pull requests that the job named. */
  reviews: Review[];
  /** Report comments that were written. */
  writes: Write[];
  warnings: string[];
  setbacks: Setback[];
}

/** A review, and the part of the job that would repeat it. */
interface Reviewed {
  part: Job;
  review: Review;
}

/**
 * Does all that a job calls for. The App and the Action differ only in the options. Safe to repeat.
 * It throws if a verdict that was asked for cannot be reached, or if the mirror fails and no pull request awaits one.
 */
export async function runJob(github: GitHub, job: Job, options: JobOptions): Promise<JobResult> {
  const setbacks: Setback[] = [];
  const putOff =
    (part: Job, what: string) =>
    (error: Error): undefined =>
      void setbacks.push({ job: part, what, error });

  // Begun together, these share their requests.
  const mirroring = mirror(github, job, options);
  const asking = Promise.all(reviewParts(job).map((part) => reviewPart(github, part, options)));
  const missing = job.thorough
    ? persist(github, options.patienceMs, () => findMissed(github, options))
    : undefined;
  await Promise.allSettled([mirroring, asking, missing]);
  const reconciled = await (judgesProposal(job)
    ? mirroring.catch(putOff(mirrorPart(job), "The issues could not be updated."))
    : mirroring);
  const asked = (await asking).flat();
  const missed = await missing?.catch(putOff(mirrorPart(job), "The pull requests could not be listed."));

  // Our own commits wake nobody, so the pull requests that they moved are reviewed here.
  const wasAsked = (number: number): boolean => asked.some((each) => each.review.pull?.number === number);
  const pulls = new Set([
    ...(reconciled?.pulls ?? []),
    ...(missed?.pulls.filter((each) => !wasAsked(each)) ?? []),
  ]);
  const further = await Promise.all(
    reviewParts({ ...NO_JOB, pushes: missed?.pushes ?? [], pulls: [...pulls] }).map((part) =>
      reviewPart(github, part, options).catch(putOff(part, "A pull request could not be reviewed.")),
    ),
  );
  const subjectOf = ({ review: { pull, oid } }: Reviewed): number | string => pull?.number ?? oid;
  const all = [...asked, ...further.flatMap((each) => each ?? [])];
  const latest = new Map(all.map((each) => [subjectOf(each), each]));

  const warnings = [...(reconciled?.warnings ?? [])];
  const result: JobResult = { reconciled, reviews: [], writes: [], warnings, setbacks };
  for (const [subject, { part, review: found }] of latest) {
    const requests = asked.filter((each) => subjectOf(each) === subject);
    const amended = (requests.length > 0 && (await options.amend?.(found))) || found;
    if (requests.length > 0) result.reviews.push(amended);
    const rerun = requests.some((each) => each.part.pushes.some((push) => push.rerun));
    // Without the host's own checks, a catch-up knows less than the report that is there.
    const mayEdit =
      !options.amend || requests.length > 0 || reconciled?.pulls.includes(Number(subject)) === true;
    try {
      if (options.checkRuns && !options.dryRun) await publishCheckRun(github, amended, rerun);
      if (options.comment)
        result.writes.push(...(await publishReport(github, amended, { ...options, mayEdit })));
    } catch (thrown) {
      if (failedAs(thrown, "forbidden"))
        warnings.push(`The report could not be posted, since the token is read-only. ${thrown.message}`);
      else putOff(part, "The report could not be posted.")(thrown as Error);
    }
  }
  return result;
}

async function mirror(github: GitHub, job: Job, options: JobOptions): Promise<Reconciled | undefined> {
  const { patienceMs, proposedAt } = options;
  if (!job.mirror) return undefined;
  // Until an upgrade is merged, every other event runs the old version, and the two would undo each other's writes.
  if (proposedAt && !(await persist(github, patienceMs, () => hasDefaultWorkflows(github, proposedAt))))
    return undefined;
  const announced = await persist(github, patienceMs, () => withReadersOutside(github, job.announced));
  const comments = announced.map(({ comment }) => comment);
  if (job.forComments && !(await persist(github, patienceMs, () => deserveRun(github, comments))))
    return undefined;
  return reconcileFully(github, { ...options, announced, thorough: job.thorough, named: job.issues });
}

/** `part` has one push or one pull request. */
async function reviewPart(github: GitHub, part: Job, options: JobOptions): Promise<Reviewed[]> {
  const [[push], [pull = 0]] = [part.pushes, part.pulls];
  const found = await persist(github, options.patienceMs, () =>
    review(github, push ? subjectOfPush(github, push) : subjectOfPull(github, pull), options),
  );
  return found ? [{ part, review: found }] : [];
}
