import { deepStrictEqual } from "node:assert";
import { GitHub } from "../../shared/github/client.ts";
import { NO_JOB } from "../../shared/mirror/job.ts";
import { runJob } from "../../shared/mirror/run-job.ts";
import { createStandIn } from "../stand-in/index.ts";
import { shopFiles } from "./plans.ts";

export const LATENCY_MS = 100;

const UNPACED = { ".github/stepsync.yml": "writes_per_minute: 1000000\nwrites_per_hour: 1000000\n" };

/** A stand-in that holds a generated plan. Unless `paced`, neither it nor stepsync keeps to GitHub's rate limits. */
export function standInWithPlan(seed, size, { paced, detailed = false, ...options }) {
  const { steps, files: plan } = shopFiles(seed, size, detailed);
  const files = { ...plan, ...(!paced && UNPACED) };
  return { steps, github: createStandIn({ files, openapi: false, limits: paced ? {} : false, ...options }) };
}

/** Runs a job in this process as the Action does, with a client of its own. */
export function runAs(github, job = { ...NO_JOB, mirror: true }, patienceMs = Number.POSITIVE_INFINITY) {
  const { url: apiUrl, fetch, clock } = github;
  const client = new GitHub({ repo: "acme/shop", token: "actions", apiUrl, fetch, clock });
  return runJob(client, job, { comment: true, patienceMs });
}

/** Mirrors, waiting as long as it takes. */
export async function mirror(github) {
  const { reconciled } = await runAs(github);
  deepStrictEqual([reconciled.unfinished, reconciled.warnings, github.brokenLimits], [undefined, [], []]);
}
