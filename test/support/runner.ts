import { SCHEDULE_PATH, SCHEDULE_TEXT, WORKFLOW_PATH, workflowText } from "../../cli/setup/workflow.ts";
import { jobsFor } from "../stand-in/workflows/jobs.ts";

/** The workflow files that `init` writes. */
export const WORKFLOWS = {
  [WORKFLOW_PATH]: workflowText("acme/stepsync@v1"),
  [SCHEDULE_PATH]: SCHEDULE_TEXT,
};

/**
 * GitHub Actions for a `hub` whose repository has workflows: each job that starts handles its event, and reports
 * its check. Events from before this call start nothing.
 */
export function runnerFor({ github, repo, handle }) {
  github.webhooks.take();
  /** The event of each job that has taken a runner, such as `pull_request.opened`. */
  const started = [];
  const waiting = [];

  async function run(event, { name, state, sha, token }) {
    let conclusion = "skipped";
    if (state !== "skipped") {
      started.push([event.name, event.action].filter(Boolean).join("."));
      const performed = await handle(event, { token });
      const judges = ["push", "pull_request", "merge_group"].includes(event.name);
      conclusion = judges && performed?.reviews[0]?.verdict.passed === false ? "failure" : "success";
    }
    repo.as("actions").check(name, sha, conclusion);
  }

  /** Runs the jobs of these events and of all that wait, until they cause no more. Gives those that started. */
  async function settle(...given) {
    const before = started.length;
    const next = () => [...given.splice(0), ...github.webhooks.take()];
    for (let events = next(); events.length > 0; events = next()) {
      const jobs = events.flatMap((event) => jobsFor(repo, event).map((job) => [event, job]));
      for (const [event, job] of jobs) {
        if (job.state === "waiting") waiting.push([event, job]);
        else await run(event, job);
      }
    }
    return started.slice(before);
  }

  return {
    started,
    waiting,
    settle,
    /** A person approves the runs that wait. */
    async approve() {
      for (const [event, job] of waiting.splice(0)) await run(event, job);
      await settle();
    },
  };
}
