import { expect, test } from "vitest";
import { hub, markerOf, synced } from "../support/hub.ts";
import { PLAN, planText } from "../support/project.ts";

const many = (length, fields = () => ({})) =>
  Array.from({ length }, (_, index) => ({ id: `s${index}`, ...fields(index) }));
const chain = (length) => many(length, (index) => ({ deps: index > 0 ? [`s${index - 1}`] : [] }));

/** Runs as often as the budget needs, each time as a new process. Returns how many runs that took. */
async function syncFully(shop, afterRun = () => {}) {
  for (let runs = 1; ; runs++) {
    const { unfinished, warnings } = (await shop.sync()).reconciled;
    expect(warnings).toEqual([]);
    afterRun(runs);
    if (!unfinished) return runs;
    await shop.github.clock.sleep(unfinished.resumeAt - shop.github.clock.now());
  }
}

/** The steps' ids as a reader meets them, going down from the tracking issue. */
function outline(shop, { subIssues, body } = shop.tracking()) {
  const { kind, id } = markerOf(body);
  return kind === "step" ? [id] : subIssues.flatMap((number) => outline(shop, shop.repo.issue(number)));
}

async function costOfCompleting(shop, id) {
  await shop.github.clock.sleep(3_700_000);
  shop.github.clearLogs();
  expect(await shop.say(shop.step(id).number, "/project complete")).toEqual([
    expect.stringContaining("Completed"),
  ]);
  return { writes: shop.github.writes.length, requests: shop.github.requests.length };
}

test("1,000 steps mirror over several runs within the limits, ready steps first, and are then cheap", async () => {
  const steps = many(1000, (index) => ({ deps: index % 10 > 0 ? [`s${index - 1}`] : [] }));
  const shop = hub({ [PLAN]: planText(steps) });

  const runs = await syncFully(shop);

  expect(runs).toBeGreaterThan(1);
  expect(shop.github.brokenLimits).toEqual([]);
  expect(outline(shop)).toEqual(steps.map(({ id }) => id));
  const made = shop.steps();
  expect(made).toHaveLength(1000);
  expect(made.slice(0, 100).filter(({ labels }) => labels.includes("project:ready"))).toHaveLength(100);
  expect(made.flatMap(({ blockedBy }) => blockedBy)).toHaveLength(900);

  shop.github.clearLogs();
  await shop.expectSettled();
  expect(shop.github.requests.length).toBeLessThanOrEqual(15);
  const small = await costOfCompleting(await synced(chain(10)), "s0");
  expect((await costOfCompleting(shop, "s0")).writes).toBeLessThanOrEqual(small.writes + 1);
}, 300_000);

test.each([10, 100])(
  "with %i steps, a completion takes at most 10 requests and no change takes 2",
  async (size) => {
    const shop = await synced(chain(size));

    await shop.expectSettled();
    expect(shop.github.requests).toHaveLength(2);
    expect((await costOfCompleting(shop, "s0")).requests).toBeLessThanOrEqual(10);
  },
);

test("a first mirror of 50 steps is within 15% of the least that can be written", async () => {
  const shop = hub({ [PLAN]: planText(chain(50)) });

  await shop.sync();

  const least = shop.repo.issues().length + shop.repo.labels().length + 49 + 1;
  expect(shop.github.writes.length).toBeLessThanOrEqual(least * 1.15);
  expect(shop.github.requests.length).toBeLessThanOrEqual(50);
});

test.each([
  ["calmly", {}],
  ["under faults", { "partial-batch": 0.3, "lost-reply": 0.1, "list-lag": 0.5, "label-lag": 0.5 }],
])("a plan grows past 100 steps and shrinks again %s, keeping its issues", async (_, rates) => {
  const shop = await synced(many(100), {
    limits: false,
    files: { ".github/stepsync.yml": "writes_per_hour: 5000\n" },
  });
  shop.github.faults.rates = rates;

  for (const [size, groups] of [
    [103, 2],
    [100, 0],
    [101, 2],
  ]) {
    shop.maintainer.push({ [PLAN]: planText(many(size)) });
    await syncFully(shop);

    expect(outline(shop)).toEqual(many(size).map(({ id }) => id));
    expect(shop.groups().filter(({ state }) => state === "open")).toHaveLength(groups);
    expect(shop.repo.issues()).toHaveLength(1 + 2 + 103);
    await shop.expectSettled();
  }
});

test("phases become groups", async () => {
  const shop = await synced(many(102, (index) => ({ phase: index < 40 ? "Build" : "Ship" })));

  expect(shop.groups().map(({ title, subIssues }) => [title, subIssues.length])).toEqual([
    ["Build", 40],
    ["Ship", 62],
  ]);
  await shop.expectSettled();
});

test("past 50 links in either direction, the body carries the others", async () => {
  const middle = many(55, () => ({ deps: ["first"] }));
  const shop = hub({
    [PLAN]: planText([{ id: "first" }, ...middle, { id: "last", deps: middle.map(({ id }) => id) }]),
  });

  await syncFully(shop);

  expect(shop.step("first").blocking).toHaveLength(50);
  expect(shop.step("last").blockedBy).toHaveLength(50);
  expect(shop.step("last").body).toContain(`#${shop.step("s54").number}`);
  expect(shop.step("s54").body).toContain(`#${shop.step("first").number}`);
  await shop.expectSettled();
});

test("a title, a body and a graph past their limits are cut cleanly, and not written again", async () => {
  const long = "A *long* line of <text> | with [marks].\n".repeat(3000);
  const steps = many(40, (index) => ({
    name: `${index} ${"<*_>".repeat(80)}`,
    notes: index === 0 ? long : "",
    deps: many(index).map(({ id }) => id),
  }));
  const shop = hub({ [PLAN]: planText(steps, { context: long }) }, { features: { dependencies: false } });
  await syncFully(shop);
  shop.maintainer.edit(shop.tracking().number, {
    body: `${"word ".repeat(9000)}\n\n${shop.tracking().body.split("\n")[0]}\n<!-- /stepsync -->`,
  });
  await syncFully(shop);

  for (const { body } of [shop.tracking(), shop.step("s0")]) {
    expect(body).toMatch(/The rest is in .*shop\.yaml/);
    expect((body.match(/^```/gm) ?? []).length % 2).toBe(0);
  }
  expect(shop.tracking().body).toContain("word ".repeat(9000));
  expect((shop.tracking().body.match(/ --> /g) ?? []).length).toBeLessThanOrEqual(500);
  await shop.expectSettled();
});

test("a report past 65,536 characters is cut, keeps its marker, and is not written again", async () => {
  const shop = hub();
  const steps = many(3000, (index) => ({
    name: `${index} ${"<_>".repeat(60)}`,
    status: "done",
    outputs: [`${"x".repeat(150)}/${index}`],
  }));
  shop.maintainer.push({ [PLAN]: planText(steps) }, { branch: "huge" });
  const { number } = shop.maintainer.openPull({ head: "huge" });
  const opened = shop.github.webhooks.last("pull_request");

  await shop.handle(opened);
  shop.github.clearLogs();
  await shop.handle(opened);

  const [{ body }] = shop.repo.issue(number).comments;
  expect(markerOf(body).key).toBe("report");
  expect(body).toMatch(/more|The rest is in/);
  expect(shop.github.writes).toEqual([]);
});

test("a plan file past the API's inline size is read and edited whole", async () => {
  const padding = `# ${"é".repeat(78)}\n`.repeat(8000);
  const shop = hub({ [PLAN]: padding + planText(chain(2)) });
  await shop.sync();

  await shop.say(shop.tracking().number, "/project complete 1");

  expect(shop.step("s0").state).toBe("closed");
  expect(shop.plan().startsWith(padding)).toBe(true);
  await shop.expectSettled();
});

test("the history of such a file shows which outputs are new, in few requests", async () => {
  const padding = `# ${"é".repeat(78)}\n`.repeat(8000);
  const steps = many(3, (index) => ({ outputs: [`src/${index}.ts`] }));
  const shop = hub({ "src/1.ts": "export {};\n" });
  await shop.push({ [PLAN]: padding + planText(steps) });
  await shop.push({ "src/0.ts": "export {};\n", "src/2.ts": "export {};\n" });
  await shop.say(1, "/project complete s0");

  expect((await shop.say(1, "/project complete s1"))[0]).toContain("❌");
  shop.github.clearLogs();
  await shop.say(1, "/project complete s2");

  expect(["s0", "s1", "s2"].map((id) => shop.step(id).state)).toEqual(["closed", "open", "closed"]);
  expect(shop.github.requests.length).toBeLessThanOrEqual(10);
});

test("outputs are found in a tree that is too large to list", async () => {
  const files = Object.fromEntries(many(30).map(({ id }) => [`src/${id}/index.js`, ""]));
  const steps = [
    { id: "found", status: "done", outputs: ["src/**/*.ts"] },
    { id: "lost", status: "done", outputs: ["src/**/*.rs"] },
  ];
  const shop = await synced(steps, {
    files: { ...files, "src/z/last.ts": "export {};" },
    limits: { treeEntries: 10 },
  });

  expect(shop.step("found").labels).toEqual(["plan:shop"]);
  expect(shop.step("lost").labels).toContain("project:outputs-missing");
});

test("when the hour's budget is spent on a mirror, a command is still answered", async () => {
  const shop = hub({ [PLAN]: planText(many(600)) });
  const { unfinished } = (await shop.sync()).reconciled;
  expect(unfinished.left).toBeGreaterThan(100);

  const replies = await shop.say(shop.tracking().number, "/project complete 1");

  expect(replies).toEqual([expect.stringContaining("Completed step 1")]);
  expect(shop.step("s0").state).toBe("closed");
});

test.each([
  { subIssues: false, dependencies: false },
  { subIssues: true, dependencies: false },
])("on an Enterprise Server with %o, the table, bodies and labels carry the facts", async (features) => {
  const shop = await synced(chain(3), { features });
  expect(shop.step("s1").labels).toContain("needs:s0");
  expect(shop.step("s1").body).toContain(`#${shop.step("s0").number}`);

  await shop.say(shop.step("s0").number, "/project complete");

  expect(shop.step("s1").labels).toEqual(["plan:shop", "project:ready"]);
  for (const { number } of shop.steps()) expect(shop.tracking().body).toContain(`| #${number} |`);
  expect(shop.repo.issues()).toHaveLength(4);
  await shop.expectSettled();
});
