import { parseArgs } from "node:util";
import { checkHistories, simulate } from "./simulate.ts";

const { values } = parseArgs({
  options: {
    histories: { type: "string", default: "10000" },
    seed: { type: "string", default: String(Date.now() % 1e9) },
    "no-shrink": { type: "boolean" },
    replay: { type: "string" },
  },
});

async function replay(story) {
  const { violations, github } = await simulate(story);
  for (const { at, actor, name, issue, input, refused } of github.writes) {
    const subject = issue ? `#${issue}` : (input?.name ?? "");
    console.log(new Date(at).toISOString().slice(11, 23), actor, name, subject, refused ?? "");
  }
  console.log(violations.join("\n") || "No violation.");
  process.exitCode = Number(violations.length > 0);
}

async function soak(seed, histories) {
  // Refusals are many, and their stacks are costly. A replay has them.
  Error.stackTraceLimit = 0;
  const totals = { histories: 0, requests: 0, writes: 0, faults: 0 };
  const show = () => console.log(`Seed ${seed}, no violation in`, totals);
  await checkHistories({ seed, histories, shrink: !values["no-shrink"] }, ({ requests, writes, faults }) => {
    totals.requests += requests.length;
    totals.writes += writes.length;
    totals.faults += faults.struck.length;
    if (++totals.histories % 500 === 0 || totals.histories === histories) show();
  });
}

await (values.replay
  ? replay(JSON.parse(values.replay))
  : soak(Number(values.seed), Number(values.histories)));
