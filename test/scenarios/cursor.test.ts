import { describe, expect, test } from "vitest";
import { hub, killedAt, markerOf } from "../support/hub.ts";
import { PLAN, planText } from "../support/project.ts";

const UNPACED = { ".github/stepsync.yml": "writes_per_minute: 100000\nwrites_per_hour: 100000\n" };
const HOUR_MS = 3_600_000;

const SHAPES = {
  flat: (index) => ({ deps: index % 10 > 0 ? [`s${index - 1}`] : [] }),
  phased: (index) => ({ phase: `Phase ${Math.floor(index / 15)}` }),
  nested: (index) => (index % 6 > 0 ? { parent: `s${index - (index % 6)}` } : {}),
};
const stepsOf = (length, shape = SHAPES.flat) =>
  Array.from({ length }, (_, index) => ({ id: `s${index}`, ...shape(index) }));
const edited = (steps, id, fields) => steps.map((step) => (step.id === id ? { ...step, ...fields } : step));

/** A mirrored plan that is too long to read for each event. The issues of its first steps were written long ago. */
async function longPlan(steps = stepsOf(210), files = {}) {
  const shop = hub({ [PLAN]: planText(steps), ...UNPACED, ...files }, { limits: false });
  await shop.sync();
  shop.github.clearLogs();
  const requestsOf = async (work) => {
    shop.github.clearLogs();
    await work();
    return shop.github.requests.length;
  };
  /** Asserts that comparing every issue finds nothing to write. */
  async function expectNothingMissed() {
    shop.github.clearLogs();
    await shop.catchUp({ comment: false });
    expect(shop.github.writes).toEqual([]);
  }
  /** Other issues change, so that ours are no longer among the last that did. */
  async function bustle() {
    await shop.github.clock.sleep(2000);
    for (let left = 31; left > 0; left--) shop.maintainer.openIssue({ title: "A bug" });
  }
  return { ...shop, steps, requestsOf, expectNothingMissed, bustle };
}

test.each(Object.keys(SHAPES))("a %s plan costs as few requests at 700 steps as at 210", async (shape) => {
  const costs = [];
  for (const size of [210, 700]) {
    const shop = await longPlan(stepsOf(size, SHAPES[shape]));
    const id = shape === "nested" ? "s1" : "s0";
    const idle = await shop.requestsOf(() => shop.push({ "README.md": "The shop\n" }));
    expect(shop.github.writes).toEqual([]);
    costs.push([idle, await shop.requestsOf(() => shop.say(1, `/project complete ${id}`))]);
    expect(shop.step(id).state).toBe("closed");
    await shop.expectNothingMissed();
  }
  expect(costs[1]).toEqual(costs[0]);
  expect(costs[0][0]).toBe(2);
  expect(costs[0][1]).toBeLessThanOrEqual(10);
});

test("changes to steps that come by a push reach their issues", async () => {
  const shop = await longPlan(edited(stepsOf(210), "s3", { outputs: ["src/cart.ts"] }));
  const steps = edited(edited(shop.steps, "s5", { deps: ["s150"], notes: "Mind the tax." }), "s0", {
    status: "done",
  });

  await shop.push({ [PLAN]: planText(steps), "src/cart.ts": "export {};\n" });

  expect(shop.step("s5").blockedBy).toEqual([shop.step("s150").number]);
  expect(shop.step("s5").body).toContain("Mind the tax.");
  expect(shop.step("s3").body).toContain("`src/cart.ts` exists");
  expect(shop.step("s1").labels).toContain("project:ready");
  await shop.expectNothingMissed();
});

test("steps that come, go, move or are renamed keep one issue each", async () => {
  const shop = await longPlan();
  const before = shop.step("s9").number;
  const steps = edited(shop.steps, "s9", { name: "Pay by card" }).filter(({ id }) => id !== "s19");

  await shop.push({ [PLAN]: planText([{ id: "first" }, ...steps]) });

  expect(shop.step("s9")).toMatchObject({ number: before, title: "Pay by card" });
  expect(shop.step("s19").state).toBe("closed");
  await shop.expectNothingMissed();
  expect(await shop.requestsOf(() => shop.sync())).toBe(2);
});

test("an unread step is known by its issue's number, in commands and in replies", async () => {
  const shop = await longPlan();

  const [reply] = await shop.say(1, `/project complete #${shop.step("s10").number}`);

  expect(reply).toContain(`Now ready: step 12 (Build s11) #${shop.step("s11").number}`);
});

describe("what people do to an issue", () => {
  test("is found by the next run when its event is lost", async () => {
    const shop = await longPlan();
    await shop.github.clock.sleep(HOUR_MS);
    shop.maintainer.close(shop.step("s0").number);
    shop.maintainer.edit(shop.step("s20").number, { title: "Pay by card" });
    await shop.bustle();

    await shop.sync();

    expect(shop.plan()).toContain("Pay by card");
    expect(shop.step("s1").labels).toContain("project:ready");
    await shop.expectNothingMissed();
  });

  test("is found by its event when the lists lag", async () => {
    const shop = await longPlan();
    await shop.github.clock.sleep(HOUR_MS);
    Object.assign(shop.github.faults.rates, { "list-lag": 1, "label-lag": 1 });
    shop.maintainer.close(shop.step("s0").number);

    await shop.handle(shop.github.webhooks.last("issues"));

    expect(shop.step("s1").labels).toContain("project:ready");
  });

  test("is found without its event when it came in the second of the last run", async () => {
    const shop = await longPlan();
    shop.maintainer.close(shop.step("s200").number);

    await shop.sync();

    expect(shop.step("s201").labels).toContain("project:ready");
  });

  test("is not written over when a command is the first to have that issue read", async () => {
    const shop = await longPlan();
    await shop.github.clock.sleep(HOUR_MS);
    Object.assign(shop.github.faults.rates, { "list-lag": 1, "label-lag": 1 });
    shop.maintainer.edit(shop.step("s1").number, { title: "Pay by card" });

    await shop.say(1, "/project complete s0");

    expect(shop.plan()).toContain("Pay by card");
    expect(shop.step("s1")).toMatchObject({
      title: "Pay by card",
      labels: expect.arrayContaining(["project:ready"]),
    });
  });

  test("waits for the schedule if GitHub gives it no date", async () => {
    const shop = await longPlan();
    shop.maintainer.block(shop.step("s0").number, shop.step("s10").number);
    await shop.sync();
    expect(shop.github.writes.filter(({ actor }) => actor !== "maintainer")).toEqual([]);

    await shop.catchUp();

    expect(shop.step("s0").labels).toContain("project:blocked");
  });

  test("is mended at once if the event says that it was deleted", async () => {
    const shop = await longPlan();
    const { number } = shop.step("s4");
    shop.repo.as("admin-owner").deleteIssue(number);

    await shop.handle(shop.github.webhooks.last("issues"));

    expect(shop.step("s5").blockedBy).toEqual([shop.step("s4").number]);
    await shop.expectNothingMissed();
  });
});

test("a pull request that closes an unread step shows in the tracking issue until it is closed", async () => {
  const shop = await longPlan();
  shop.maintainer.push({ "cart.ts": "export {};\n" }, { branch: "cart" });
  const pull = shop.maintainer.openPull({
    head: "cart",
    title: "Cart",
    body: `Closes #${shop.step("s10").number}`,
  });
  await shop.sync();
  expect(shop.tracking().body).toContain(`🔀 #${pull.number}`);
  expect(await shop.requestsOf(() => shop.sync())).toBe(2);

  shop.maintainer.close(pull.number);
  await shop.sync();

  expect(shop.tracking().body).not.toContain("🔀");
});

test.each(["addBlockedBy", "addComment", "updateIssue"])(
  "a run that is killed after %s is finished by the next, even if the plan has gone back",
  async (name) => {
    const shop = await longPlan();
    const changed = edited(edited(shop.steps, "s0", { status: "done" }), "s5", { deps: ["s150"] });
    shop.maintainer.push({ [PLAN]: planText(changed) });
    await killedAt(shop, () => shop.github.writes.some((write) => write.name === name));
    await shop.github.clock.sleep(HOUR_MS);
    await shop.bustle();

    await shop.push({ [PLAN]: planText(shop.steps) });

    expect(shop.step("s0").state).toBe("open");
    expect(shop.step("s5").blockedBy).toEqual([shop.step("s4").number]);
    await shop.expectNothingMissed();
  },
);

test.each([
  ["changed a dependency", (steps) => edited(steps, "s5", { deps: ["s150"] }), "addBlockedBy"],
  ["made an issue", (steps) => [...steps, { id: "last" }], "createIssue"],
])(
  "a run that %s, failed and gave the lease back is undone once the plan has gone back",
  async (_, change, name) => {
    const shop = await longPlan();
    await shop.github.clock.sleep(HOUR_MS);
    shop.maintainer.push({ [PLAN]: planText(change(shop.steps)) });
    await killedAt(shop, () => shop.github.writes.some((write) => write.name === name));
    shop.maintainer.deleteLabel("stepsync:lease");
    await shop.bustle();

    await shop.push({ [PLAN]: planText(shop.steps) });

    await shop.expectNothingMissed();
  },
);

test("the reply to adopt tells what becomes of a former issue that was not read", async () => {
  const shop = await longPlan();
  const former = shop.step("s5").number;
  const { number } = shop.maintainer.openIssue({ title: "Totals are wrong" });

  const [reply] = await shop.say(number, "/project adopt --step s5");

  expect(reply).toContain(`The step's former issue, #${former}, closes as a duplicate.`);
});

test("an agent starts on a step that waited behind a plan with no room", async () => {
  const shop = await longPlan(stepsOf(100), {
    ".claude/projects/api.yaml": planText(
      stepsOf(110, () => ({})),
      { max_in_progress: 1 },
    ),
    ".github/stepsync.yml": `${UNPACED[".github/stepsync.yml"]}max_agents: 2\n`,
  });
  await shop.bustle();
  const dispatched = () =>
    shop.github.webhooks.events.flatMap(({ workflowPayload }) => workflowPayload.client_payload?.step ?? []);
  expect(dispatched()).toEqual(["api/s0", "shop/s0"]);

  await shop.say(shop.tracking("shop").number, "/project hold s0 Legal");

  expect(dispatched().slice(2)).toEqual(["shop/s10"]);
});

test("the cursor is not moved past a write that failed", async () => {
  const shop = await longPlan();
  shop.maintainer.archiveLabel("project:ready");
  const { reconciled } = await shop.push({ [PLAN]: planText(edited(shop.steps, "s0", { status: "done" })) });

  expect(reconciled.warnings).not.toEqual([]);
  expect(markerOf(shop.tracking().body).cursor).toBeUndefined();
});

test("after much talk on its issues, one run moves the cursor and the next is cheap again", async () => {
  const shop = await longPlan();
  await shop.github.clock.sleep(HOUR_MS);
  for (const { id } of shop.steps.slice(0, 120)) shop.maintainer.comment(shop.step(id).number, "Any news?");

  await shop.sync();

  expect(await shop.requestsOf(() => shop.sync())).toBe(2);
  expect(shop.github.writes).toEqual([]);
});
