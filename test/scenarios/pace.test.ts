import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Installation } from "../../app/installation.ts";
import { createMetrics } from "../../app/metrics.ts";
import { MemoryQueue } from "../../app/queue/memory.ts";
import { eventTask } from "../../app/task.ts";
import { serveRepository } from "../../app/turn.ts";
import { parseCommands } from "../../shared/commands/comment.ts";
import { runRemotely } from "../../shared/mirror/commands/remote.ts";
import { jobFor } from "../../shared/mirror/job.ts";
import { reconcileFully } from "../../shared/mirror/passes.ts";
import { virtualClock } from "../stand-in/index.ts";
import { SHAPES, secondsToReply, secondsToUsable } from "../support/first-mirror.ts";
import { hub } from "../support/hub.ts";
import { PLAN, planText } from "../support/project.ts";

const patienceMs = 150_000;
const PAIRS = [1, 2, 3].flatMap((back) => Array.from({ length: 20 - back }, (_, n) => [n + back, n]));
/** Twenty steps with so many dependencies, each of which is one more write. `s0` is ready. */
const twenty = (links) =>
  Array.from({ length: 20 }, (_, n) => ({
    id: `s${n}`,
    deps: PAIRS.slice(0, links).flatMap(([step, blocker]) => (step === n ? `s${blocker}` : [])),
  }));
/** These take more than one minute's share to mirror. */
const TWENTY = twenty(50);

function pushed(steps) {
  const shop = hub({}, { clock: virtualClock(), latencyMs: 100 });
  shop.maintainer.push({ [PLAN]: planText(steps) });
  return { ...shop, event: shop.github.webhooks.last("push") };
}

/** Each event starts a run of its own. */
function action(shop) {
  const runs = [];
  return { hear: (event) => runs.push(shop.handle(event)), idle: () => Promise.all(runs) };
}

/** The App's own queue and turns, on the stand-in's clock. */
function app({ github: { clock, url, fetch, repo } }) {
  vi.spyOn(Date, "now").mockImplementation(clock.now);
  // A timer that was not cleared only makes the queue look at its tasks once more.
  vi.stubGlobal("setTimeout", (wake, ms) => void clock.sleep(ms).then(wake));
  onTestFinished(() => void vi.unstubAllGlobals().restoreAllMocks());
  const installation = new Installation(undefined, {
    apiUrl: url,
    fetch,
    clock,
    token: repo.installationToken(),
  });
  const queue = new MemoryQueue();
  const log = { info() {}, warn: expect.unreachable, error: expect.unreachable };
  const services = {
    account: { installation: () => installation },
    queue,
    log,
    metrics: createMetrics(queue),
  };
  queue.work((tasks) => serveRepository(services, tasks), 1);
  const repository = { id: 1, name: "acme/shop", installation: 1 };
  return {
    hear: ({ name, payload }) => queue.add(eventTask(repository, jobFor(name, payload), clock.now())),
    async idle() {
      while (Object.values(await queue.load()).some(Boolean)) await clock.sleep(100);
    },
  };
}

/** `sync` mirrors from a terminal, and the Action takes the commands. */
function syncAndAction(shop) {
  const runs = [];
  const sync = () => reconcileFully(shop.client("write-developer"), { patienceMs });
  return {
    hear: (event) => runs.push(event.name === "push" ? sync() : shop.handle(event)),
    idle: () => Promise.all(runs),
  };
}

describe.each([
  ["the Action", action],
  ["the App", app],
  ["sync", syncAndAction],
])("while %s makes a first mirror of 20 steps", (_, start) => {
  async function waitForCompletion(steps, atMs?) {
    const shop = pushed(steps);
    const host = start(shop);
    host.hear(shop.event);
    await (atMs ? shop.github.clock.sleep(atMs) : host.idle());
    const seconds = await secondsToReply(shop.github, "/project complete s0", host.hear);
    expect(shop.step("s0").state).toBe("closed");
    expect(shop.step("s1").labels).toContain("project:ready");
    await host.idle();

    expect(shop.repo.issues()).toHaveLength(21);
    expect(shop.steps().flatMap(({ blockedBy }) => blockedBy)).toHaveLength(
      steps.flatMap(({ deps }) => deps).length,
    );
    return seconds;
  }

  // With few links the mirror ends just as its first minute's share does, or a few writes later.
  test.each([12, 15, 16, 17, 20, 26, 50])(
    "with %i links, a command just after it is answered within 5 s",
    async (links) => expect(await waitForCompletion(twenty(links))).toBeLessThan(5),
  );

  test("so is one that is given while it waits for the next minute", async () => {
    expect(await waitForCompletion(TWENTY, 20_000)).toBeLessThan(5);
  });

  test.each([4000, 6900, 8600])(
    "one given after %i ms waits for the lease, not for the next minute",
    async (atMs) => {
      expect(await waitForCompletion(TWENTY, atMs)).toBeLessThan(12);
    },
  );
});

test("a command from a terminal shows in the issues within 5 s, though sync has spent the minute's share", async () => {
  const shop = pushed(TWENTY);
  await reconcileFully(shop.client("write-developer"), { patienceMs: 0 });
  const [client, started] = [shop.client("write-developer"), shop.github.clock.now()];
  const [invocation] = parseCommands([{ text: "complete s0", below: [] }]);
  const context = { prefix: "stepsync", actor: () => "developer", today: "2026-01-01" };

  const { seen } = await runRemotely(client, invocation, context, patienceMs);
  await reconcileFully(client, { patienceMs: 0, workIn: seen.repository.id });

  expect(shop.step("s0").state).toBe("closed");
  expect(shop.github.clock.now() - started).toBeLessThan(5000);
});

const gapsBetweenWrites = ({ requests }) =>
  requests
    .filter(({ isWrite }) => isWrite)
    .flatMap(({ at }, index, all) => (index > 0 ? at - all[index - 1].at : []));

test("bulk requests go a second apart, and those of a command or a small push do not", async () => {
  const shop = pushed(TWENTY);
  await shop.sync({ patienceMs: 0 });
  expect(Math.min(...gapsBetweenWrites(shop.github))).toBeGreaterThanOrEqual(1000);
  await shop.sync();
  await shop.github.clock.sleep(62_000);

  const finished = TWENTY.with(0, { ...TWENTY[0], status: "done" });
  for (const act of [
    () => shop.push({ [PLAN]: planText(finished) }),
    () => shop.say(1, "/project complete s1"),
  ]) {
    shop.github.clearLogs();
    await act();
    expect(gapsBetweenWrites(shop.github).length).toBeGreaterThan(0);
    expect(Math.max(...gapsBetweenWrites(shop.github))).toBeLessThan(1000);
  }
});

test("small runs just after a first mirror hand on their count, and keep within the limit together", async () => {
  const shop = pushed(TWENTY);
  await shop.sync({ patienceMs: 0 });

  for (let n = 0; n < 8; n++) expect(await shop.say(1, "/project status")).toHaveLength(1);

  expect(shop.github.brokenLimits).toEqual([]);
});

// The benchmark goes on to 10,000 steps.
describe.each(Object.keys(SHAPES))("a first mirror of a %s plan", (shape) => {
  test.each([20, 100, 2000])("of %i steps has its first ten ready steps usable within 30 s", async (size) => {
    const steps = SHAPES[shape](size);
    const shop = pushed(steps);

    expect(await secondsToUsable(shop.github, steps, () => shop.sync({ patienceMs: 0 }))).toBeLessThan(30);
  });
});

test("the steps that were made first end up in the plan's order", async () => {
  const steps = SHAPES.flat(100);
  const shop = pushed(steps);

  await shop.handle(shop.event);

  expect(shop.tracking().subIssues).toEqual(steps.map(({ id }) => shop.step(id).number));
  await shop.expectSettled();
});

test.each([
  ["no request if later writes have named them", 15, 0],
  ["one request otherwise", 1, 1],
])("making sure that new issues can be read takes %s", async (_, blockers, asked) => {
  const old = Array.from({ length: 25 }, (_, n) => ({ id: `s${n}` }));
  const shop = pushed(old);
  await shop.sync();
  await shop.github.clock.sleep(70_000);
  shop.github.clearLogs();
  const deps = old.slice(0, blockers).map(({ id }) => id);

  await shop.push({ [PLAN]: planText([...old, { id: "a", deps }, { id: "b", deps }]) });

  expect(shop.step("b").blockedBy).toHaveLength(blockers);
  expect(shop.github.requests.filter(({ query }) => query?.includes("nodes(ids"))).toHaveLength(asked);
});
