import { GitHub } from "../../shared/github/client.ts";
import { reconcileFully } from "../../shared/mirror/passes.ts";
import { createStandIn, virtualClock } from "../stand-in/index.ts";
import { pathOf, textOf } from "./plan.ts";

/** Prints how the engine's processor time grows with the steps. Rate limits are lifted. */
async function measure(size) {
  const steps = Array.from({ length: size }, (_, index) => ({
    id: `s${index}`,
    name: `Step ${index}`,
    deps: index % 100 > 0 ? [`s${index - 1}`] : [],
  }));
  const { url, fetch, clock } = createStandIn({
    clock: virtualClock(),
    openapi: false,
    limits: false,
    files: {
      [pathOf({ name: "shop" })]: textOf({ content: { steps } }),
      ".github/stepsync.yml": "writes_per_minute: 1000000\nwrites_per_hour: 1000000\n",
    },
  });
  for (const run of ["first mirror", "unchanged"]) {
    let standIn = 0;
    // With no latency, the stand-in does its work before it hands back a promise.
    const timed = (address, init) => {
      const before = process.cpuUsage();
      const reply = fetch(address, init);
      standIn += process.cpuUsage(before).user;
      return reply;
    };
    const github = new GitHub({ repo: "acme/shop", token: "actions", apiUrl: url, fetch: timed, clock });
    const before = process.cpuUsage();
    const { writes } = await reconcileFully(github, { patienceMs: 0 });
    const seconds = ((process.cpuUsage(before).user - standIn) / 1e6).toFixed(1);
    console.log(`${size} steps, ${run}: ${seconds} s, ${github.requests} requests, ${writes.length} writes`);
  }
}

for (const size of [1000, 3000, 10_000]) await measure(size);
