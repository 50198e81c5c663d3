import { deepStrictEqual, strictEqual } from "node:assert";
import { jobFor } from "../../shared/mirror/job.ts";
import { createStandIn, virtualClock } from "../stand-in/index.ts";
import { SHAPES, secondsToReply, secondsToUsable } from "../support/first-mirror.ts";
import { LATENCY_MS, mirror, runAs, standInWithPlan } from "./mirrored.ts";
import { generateSteps, PLAN, planText } from "./plans.ts";
import { number, printTable, target, worstTarget } from "./report.ts";

const SIZES = [10, 50, 100, 1000];
const USABLE_SIZES = [20, 100, 2000, 10_000];
const PLANS = 10;
const SIMULATED = `in simulated time (${LATENCY_MS} ms a request, and every pause; computing takes none)`;

/**
 * One mutation makes an issue with its labels and parent, and GitHub has none that makes it closed or
 * blocked. The tracking issue links its children, which are made after it, so it is written twice.
 */
function leastMutations(repo) {
  const issues = repo.issues();
  const total = (count) => issues.reduce((sum, issue) => sum + Number(count(issue)), 0);
  return {
    labels: new Set(issues.flatMap(({ labels }) => labels)).size,
    issues: issues.length,
    closings: total(({ state }) => state === "closed"),
    links: total(({ blockedBy }) => blockedBy.length),
    tracking: 1,
  };
}

function leastSeconds(writes, { contentPerMinute, contentPerHour }) {
  const hours = Math.floor((writes - 1) / contentPerHour);
  return hours * 3600 + Math.floor((writes - 1 - hours * contentPerHour) / contentPerMinute) * 60;
}

const virtual = () => ({ clock: virtualClock(), latencyMs: LATENCY_MS });

async function firstMirror(seed, size) {
  const { github, steps } = standInWithPlan(seed, size, { paced: true, ...virtual() });
  const started = github.clock.now();
  await mirror(github);
  const seconds = (github.clock.now() - started) / 1000;
  const [requests, writes] = [github.requests.length, github.writes.length];
  const parts = leastMutations(github.repo);
  strictEqual(parts.links, steps.flatMap(({ deps }) => deps).length);

  github.clearLogs();
  await mirror(github);
  strictEqual(github.writes.length, 0);
  const least = Object.values(parts).reduce((sum, part) => sum + part);
  const leastWait = leastSeconds(writes, github.limits);
  return { size, requests, writes, parts, least, seconds, leastWait };
}

async function untilUsable(seed) {
  const shapes = { generated: (size) => generateSteps(seed, size), ...SHAPES };
  const [rows, figures] = [[], []];
  for (const [shape, stepsOf] of Object.entries(shapes)) {
    const row = [shape];
    for (const size of USABLE_SIZES) {
      const steps = stepsOf(size);
      const github = createStandIn({ files: { [PLAN]: planText(steps) }, openapi: false, ...virtual() });
      // With no patience it stops after its first pass.
      const seconds = await secondsToUsable(github, steps, () => runAs(github, undefined, 0));
      row.push(number(seconds, 1));
      figures.push([`${shape}, ${number(size)} steps`, seconds]);
    }
    rows.push(row);
  }
  const what = "until the tracking issue and the first 10 steps are usable";
  printTable(
    `Seconds ${what}, ${SIMULATED}`,
    ["Plan", ...USABLE_SIZES.map((size) => `${number(size)} steps`)],
    rows,
  );
  worstTarget(`Simulated seconds ${what}`, figures, 30, 1);
}

/** The wait for a command that is given `atMs` into a first mirror of 20 steps, or else at its end. */
async function commandWait(seed, atMs?) {
  const { github, steps } = standInWithPlan(seed, 20, { paced: true, ...virtual() });
  const runs = [mirror(github)];
  await (atMs ? github.clock.sleep(atMs) : runs[0]);
  const { id } = steps.find(({ status }) => status !== "done");
  const hear = ({ name, workflowPayload }) => runs.push(runAs(github, jobFor(name, workflowPayload)));
  const seconds = await secondsToReply(github, `/project complete ${id}`, hear);
  await Promise.all(runs);
  deepStrictEqual(github.brokenLimits, []);
  return seconds;
}

async function commandsBeside(seed) {
  const [after, during] = [[], []];
  for (let plan = 0; plan < PLANS; plan++) after.push(await commandWait(seed + plan));
  for (let atMs = 3000; atMs <= 15_000; atMs += 500) during.push(await commandWait(seed, atMs));
  printTable(
    `Seconds until \`complete\` is answered beside a first mirror of 20 steps, ${SIMULATED}`,
    [
      `Just after it, worst of ${PLANS} plans`,
      "30 s into it",
      `While it is writing, worst of ${during.length} moments`,
    ],
    [
      [Math.max(...after), await commandWait(seed, 30_000), Math.max(...during)].map((each) =>
        number(each, 1),
      ),
    ],
  );
  target("Simulated seconds for a command just after a first mirror of 20 steps", Math.max(...after), 5, 1);
}

export async function firstMirrors({ seed }) {
  await commandsBeside(seed);
  await untilUsable(seed);
  const runs = [];
  for (const size of SIZES) runs.push(await firstMirror(seed, size));
  printTable(
    "A first mirror, in virtual time",
    ["Steps", "Requests", "Mutations", "Least mutations", "Seconds", "Least wait, s"],
    runs.map(({ size, requests, writes, parts, least, seconds, leastWait }) => [
      size,
      requests,
      writes,
      `${Object.values(parts)
        .map((part) => number(part))
        .join(" + ")} = ${number(least)}`,
      seconds,
      leastWait,
    ]),
  );
  const { requests, writes, least, seconds, leastWait } = runs[SIZES.indexOf(50)];
  target("Requests of a first mirror of 50 steps", requests, 50, 0);
  target("Its mutations ÷ the least", writes / least, 1.15);
  target(
    "Its time ÷ the least wait plus its requests",
    seconds / (leastWait + (requests * LATENCY_MS) / 1000),
    1,
  );
}
