import { GitHub } from "../../shared/github/client.ts";
import { reconcile } from "../../shared/mirror/reconcile.ts";
import { createStandIn, virtualClock } from "../stand-in/index.ts";
import { pathOf, textOf } from "./plan.ts";

/** Prints how a run's processor time, the stand-in's included, grows with a chain of steps. Rate limits are lifted. */
async function measure(size) {
  const steps = Array.from({ length: size }, (_, index) => ({
    id: `s${index}`,
    name: `Step ${index}`,
    deps: index > 0 ? [`s${index - 1}`] : [],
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
    const github = new GitHub({ repo: "acme/shop", token: "actions", apiUrl: url, fetch, clock });
    const before = process.cpuUsage();
    const { writes } = await reconcile(github, { patienceMs: 0 });
    const seconds = (process.cpuUsage(before).user / 1e6).toFixed(1);
    console.log(`${size} steps, ${run}: ${seconds} s, ${github.requests} requests, ${writes.length} writes`);
  }
}

for (const size of [1000, 2500, 5000, 10_000]) await measure(size);
