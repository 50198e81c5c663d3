import { readFileSync } from "node:fs";
import { summary } from "@actions/core";
import { choosePlan } from "../shared/commands/choose-plan.ts";
import { GitHub } from "../shared/github/client.ts";
import { describeWrite } from "../shared/github/writes.ts";
import { jobFor, NO_JOB } from "../shared/mirror/job.ts";
import { observeRepository } from "../shared/mirror/observe/repository.ts";
import { unfinishedText } from "../shared/mirror/passes.ts";
import type { Review } from "../shared/mirror/review/review.ts";
import { type JobResult, runJob } from "../shared/mirror/run-job.ts";
import { PATIENCE_MS } from "../shared/mirror/write/limits.ts";
import { persist } from "../shared/mirror/write/retry.ts";
import { errorsFirst } from "../shared/plan/problem.ts";
import { fullId, type StepView } from "../shared/plan/state.ts";
import { escapeInline, paragraphs } from "../shared/render/markdown.ts";
import { briefBlock, progressBar, type Site } from "../shared/render/page.ts";
import { renderReport, verdictTitle } from "../shared/render/report.ts";
import { runnerFetch } from "./fetch.ts";
import { readInputs } from "./inputs.ts";
import { annotate, fail, log, warn } from "./log.ts";
import { setOutputs } from "./outputs.ts";
import { verifyReview } from "./verify.ts";

/** A step's summary is limited to 1 MiB, and a character can take three bytes. */
const MAX_JOB_SUMMARY = 300_000;

export async function runAction(env: NodeJS.ProcessEnv): Promise<void> {
  const { token, plan, mirror, comment, verify, dryRun } = readInputs();
  const event = env.GITHUB_EVENT_NAME ?? "";
  const payload: object = env.GITHUB_EVENT_PATH
    ? JSON.parse(readFileSync(env.GITHUB_EVENT_PATH, "utf8"))
    : {};
  const github = new GitHub({
    repo: env.GITHUB_REPOSITORY ?? "",
    token,
    apiUrl: env.GITHUB_API_URL,
    graphqlUrl: env.GITHUB_GRAPHQL_URL,
    fetch: runnerFetch,
  });

  const job = jobFor(event, payload);
  if (!job && ["issue_comment", "issues"].includes(event)) {
    log("This event holds no command and concerns no step.");
    setOutputs(undefined, plan, () => false);
    return;
  }
  // Under any other event the checkout is not the code under review, or has a write token beside a fork's code.
  const fromCode = ["push", "pull_request", "merge_group"].includes(event);
  const amend = fromCode ? verifyReview : async (review: Review): Promise<Review> => review;
  const proposedAt = event === "pull_request" ? env.GITHUB_SHA : undefined;
  const result = await runJob(
    github,
    { ...(job ?? NO_JOB), mirror: mirror && (job?.mirror ?? false) },
    { plan, comment, dryRun, proposedAt, patienceMs: PATIENCE_MS, ...(verify && { amend }) },
  );
  if (mirror && job?.forComments && !result.reconciled) {
    log("Strangers have had their share of this hour's requests, so the command is left to a later run.");
    setOutputs(undefined, plan, () => false);
    return;
  }
  // A pull request's run speaks only for its verdict, and a fork's or Dependabot's token is meant to be read-only.
  logOutcome(result, dryRun, event.startsWith("pull_request") ? warn : fail);

  const [review] = result.reviews;
  const mirrored = result.reconciled?.latest?.mirror.site;
  const site =
    (review?.pull ? review.site : (mirrored ?? review?.site)) ??
    (await persist(github, PATIENCE_MS, () => observeRepository(github, "none"))).mirror.site;
  if (plan && !site.workspace.invalid.some(({ name }) => name === plan))
    choosePlan(site.workspace, plan, undefined);
  setOutputs(site, plan, blockedBefore(result));

  if (env.GITHUB_STEP_SUMMARY) {
    const telling = review && (review.involved.length > 0 || review.verdict.problems.length > 0);
    await summary
      .addRaw(
        telling
          ? renderReport(review.site, review.verdict, review.involved, MAX_JOB_SUMMARY)
          : overview(site),
        true,
      )
      .write();
  }
  if (!review) return;
  const { problems, passed } = review.verdict;
  // Only ten annotations of each kind are shown, so errors go first.
  for (const problem of errorsFirst(problems).slice(0, 100)) annotate(problem);
  if (!passed) fail(`${verdictTitle(review.verdict)}.`);
}

function logOutcome(
  { reconciled, writes, warnings, setbacks }: JobResult,
  dryRun: boolean,
  onDenied: (text: string) => void,
): void {
  const all = [...(reconciled?.writes ?? []), ...writes];
  for (const write of all) log(`${dryRun ? "Would" : "Did"}: ${describeWrite(write)}`);
  if (reconciled?.denied)
    onDenied(`${reconciled.unavailable} Give the job "issues: write" under "permissions".`);
  else if (reconciled?.unavailable) warn(reconciled.unavailable);
  else if (reconciled?.unfinished) warn(unfinishedText(reconciled.unfinished));
  else if (all.length + setbacks.length === 0) log("Nothing to write.");
  for (const text of warnings) warn(text);
  for (const { what, error } of setbacks) warn(`${what} A later run makes that up. ${error.message}`);
}

/** Whether a step was blocked before the change under review, or before this run's commands. */
function blockedBefore({ reviews, reconciled }: JobResult): (step: StepView) => boolean {
  const freed = reviews.flatMap(({ verdict }) => verdict.changes.flatMap((change) => change.freed));
  const blocked = reconciled?.first?.mirror.workspace.plans.flatMap(({ steps }) =>
    steps.filter(({ state }) => state === "blocked"),
  );
  const names = new Set([...freed, ...(blocked ?? [])].map(fullId));
  return (step) => names.has(fullId(step));
}

const overview = (site: Site): string =>
  paragraphs(
    ...site.workspace.plans
      .slice(0, 30)
      .flatMap((plan) => [`## ${escapeInline(plan.name)}`, progressBar(plan), briefBlock(site, plan)]),
  ) || "There is no valid plan.";
