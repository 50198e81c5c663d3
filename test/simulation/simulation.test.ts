import fc from "fast-check";
import { expect, test } from "vitest";
import { history } from "./history.ts";
import mended from "./mended.json" with { type: "json" };
import { checkHistories, simulate } from "./simulate.ts";

test("200 histories of racing hosts, faults and people end with nothing doubled or lost", async () => {
  const struck = new Set();

  await checkHistories({ seed: 1, histories: 200 }, ({ faults }) => {
    for (const { kind } of faults.struck) struck.add(kind);
  });

  expect([...struck]).toEqual(
    expect.arrayContaining(["lost-reply", "partial-batch", "list-lag", "webhook-dropped"]),
  );
}, 600_000);

test.each(mended)("history $seed, which once showed a fault, shows none", async (story) => {
  expect((await simulate(story)).violations).toEqual([]);
});

test("a history replays request for request", async () => {
  const trace = async (story) =>
    (await simulate(story)).github.requests.map(({ at, actor, operations, fault }) => [
      at,
      actor,
      operations,
      fault,
    ]);

  for (const story of fc.sample(history, { seed: 2, numRuns: 5 }))
    expect(await trace(story)).toEqual(await trace(story));
});
