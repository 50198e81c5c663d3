import { strictEqual } from "node:assert";
import { virtualClock } from "../stand-in/index.ts";
import { LATENCY_MS, mirror, standInWithPlan } from "./mirrored.ts";
import { number, printTable, target } from "./report.ts";

const SIZES = [10, 50, 100, 1000];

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

async function firstMirror(seed, size) {
  const { github, steps } = standInWithPlan(seed, size, {
    paced: true,
    clock: virtualClock(),
    latencyMs: LATENCY_MS,
  });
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

export async function firstMirrors({ seed }) {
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
