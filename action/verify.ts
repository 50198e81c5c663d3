import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Review } from "../shared/mirror/review/review.ts";
import { type Assessment, withVerifyPassed } from "../shared/plan/evidence/assess.ts";
import { fullId, type StepView } from "../shared/plan/state.ts";
import { type Verdict, withProblems } from "../shared/plan/verdict.ts";
import { withoutRunnerTokens } from "../shared/verify/secrets.ts";
import { log } from "./log.ts";

/** Runs the `verify` commands of the steps that a change finishes, in the workflow's checkout. */
export async function verifyReview(review: Review): Promise<Review> {
  const steps = review.finishing.filter(({ verify }) => verify.length > 0);
  if (steps.length === 0) return review;
  // Nothing here can tell what the token may do, so a fork's commands never run.
  if (review.fromFork) {
    log("The verify commands are skipped, since they come from a fork.");
    return review;
  }
  const cwd = process.env.GITHUB_WORKSPACE ?? process.cwd();
  requireCode(cwd);
  const env = withoutRunnerTokens(process.env);
  const { verifySteps } = await import("../shared/verify/steps.ts");
  const problems = await verifySteps(steps, { cwd, env });
  return {
    ...review,
    verdict: withProblems(problems.length > 0 ? review.verdict : asVerified(review.verdict, steps), problems),
  };
}

function asVerified(verdict: Verdict, steps: StepView[]): Verdict {
  const passed = new Set(steps.map(fullId));
  const reviewed = [...verdict.reviewed].map(([step, found]): [StepView, Assessment] => [
    step,
    passed.has(fullId(step)) ? { ...found, evidence: withVerifyPassed(found.evidence, step) } : found,
  ]);
  return { ...verdict, reviewed: new Map(reviewed) };
}

/** Without the code, a command could fail for no fault of the step's, or pass with nothing checked. */
function requireCode(cwd: string): void {
  if (!existsSync(join(cwd, ".git")))
    throw new Error('"verify" needs the code. Add an actions/checkout step before this one.');
  const { stdout } = spawnSync("git", ["sparse-checkout", "list"], { cwd, encoding: "utf8" });
  const folders = stdout?.split("\n").filter(Boolean) ?? [];
  if (folders.length > 0 && folders.every((folder) => /^\/?\.github(\/|$)/.test(folder)))
    throw new Error(
      `"verify" needs the code, and only ${folders.join(", ")} is checked out. Remove "sparse-checkout" from the workflow's actions/checkout step.`,
    );
}
