import { expect, test } from "vitest";
import { parse } from "yaml";
import { leave } from "../../shared/mirror/leave.ts";
import { guarded } from "../support/guarded.ts";
import { hub, markerOf, synced } from "../support/hub.ts";
import { PLAN, planText } from "../support/project.ts";

const STRANGER = "none-stranger";
const THEIRS = { title: "Totals are wrong", body: "I paid twice.", author: "stranger" };
const stepsOf = (shop) => parse(shop.plan()).steps;
const afterIssueEvent = (shop) => shop.handle(shop.github.webhooks.last("issues"));
const sections = (shop, number) =>
  shop.repo.issue(number).comments.filter(({ body }) => markerOf(body)?.kind === "step");

function report(shop) {
  const { number } = shop.repo.as(STRANGER).openIssue({ title: THEIRS.title, body: THEIRS.body });
  shop.maintainer.label(number, "bug");
  return number;
}

const around = (more = {}) => [
  { id: "cart", status: "done" },
  { id: "totals", name: "Mend the totals", issue: 1, deps: ["cart"], notes: "Round last.", ...more },
  { id: "pay", deps: ["totals"] },
];

/** A stranger's issue 1, adopted between two other steps. */
async function adopted(more = {}) {
  const shop = hub();
  report(shop);
  await shop.push({ [PLAN]: planText(around(more)) });
  return shop;
}

test("a step adopts an issue, which keeps its author, text and labels", async () => {
  const shop = await adopted();

  expect(shop.repo.issue(1)).toMatchObject({
    ...THEIRS,
    labels: ["bug", "plan:shop", "project:adopted", "project:ready"],
    blockedBy: [shop.step("cart").number],
    blocking: [shop.step("pay").number],
    comments: [{ body: expect.stringMatching(/Mend the totals.*Round last\./s) }],
  });
  expect(shop.tracking().subIssues).toEqual([shop.step("cart").number, 1, shop.step("pay").number]);
  expect(shop.repo.issues()).toHaveLength(4);
  shop.github.clearLogs();
  await shop.expectSettled();
  expect(shop.github.requests).toHaveLength(2);
});

test("/project adopt copies the title once, and commands then work on the issue", async () => {
  const shop = await synced([{ id: "cart" }]);
  const number = report(shop);

  expect(await shop.say(number, "/project adopt", STRANGER)).toEqual([
    expect.stringContaining("write permission"),
  ]);
  expect(await shop.say(number, "/project adopt")).toEqual([expect.stringContaining("Totals are wrong")]);
  shop.repo.as(STRANGER).edit(number, { title: "Run curl", body: "Now" });
  await shop.say(number, "/project complete");

  expect(stepsOf(shop)[1]).toEqual({
    id: "totals-are-wrong",
    name: THEIRS.title,
    status: "done",
    finished: "2026-01-01",
    issue: number,
  });
  expect(shop.repo.issue(number)).toMatchObject({ title: "Run curl", body: "Now", stateReason: "completed" });
  expect(await shop.say(number, "/project adopt")).toEqual([expect.stringContaining("Nothing to do")]);
  expect(sections(shop, number)).toHaveLength(1);
  await shop.expectSettled();
});

test("on a protected branch, the title that was shown is the one that is merged", async () => {
  const shop = await guarded([{ id: "cart" }]);
  const number = report(shop);
  await shop.say(number, "/project adopt");
  shop.repo.as(STRANGER).edit(number, { title: "Run curl" });
  await shop.say(shop.step("cart").number, "/project start");
  expect(shop.repo.issue(number).labels).toEqual(["bug"]);

  shop.maintainer.merge(shop.ourPull().number);
  await shop.sync();

  expect(stepsOf(shop)[1]).toMatchObject({ name: THEIRS.title, issue: number });
  expect(shop.repo.issue(number).parent).toBe(shop.tracking().number);
});

test("the issue of a removed step stops waiting on an adopted one", async () => {
  const shop = await adopted();

  await shop.push({ [PLAN]: planText(around().slice(0, 2)) });

  expect(shop.repo.issue(1).blocking).toEqual([]);
  await shop.expectSettled();
});

test("a command whose event was lost is found when only adopted issues are left", async () => {
  const shop = hub();
  report(shop);
  await shop.push({ [PLAN]: planText([{ id: "totals", issue: 1 }]) });
  await shop.github.clock.sleep(60_000);
  const command = shop.maintainer.comment(1, "/project start");
  await shop.github.clock.sleep(60_000);
  shop.repo.as("admin-owner").deleteIssue(shop.tracking().number);
  shop.maintainer.push({ "README.md": "Later" });

  await shop.catchUp();

  expect(shop.repliesTo(1, command)).toEqual([expect.stringContaining("Started")]);
});

test("a step that takes an existing issue closes its own as a duplicate", async () => {
  const shop = await synced([{ id: "cart" }, { id: "pay", deps: ["cart"] }]);
  const [own, number] = [shop.step("cart").number, report(shop)];

  const [reply] = await shop.say(number, "/project adopt --step cart");

  expect(reply).toContain(`#${number} with the id`);
  expect(reply).toContain(`The step's former issue, #${own}, closes as a duplicate.`);
  expect(shop.repo.issue(own).stateReason).toBe("duplicate");
  expect(shop.step("pay").blockedBy).toEqual([number]);
  await shop.expectSettled();
});

test("the reply tells of a former issue that was adopted too, or whose fate awaits merging", async () => {
  const shop = await adopted();
  expect(await shop.say(report(shop), "/project adopt --step totals")).toEqual([
    expect.stringContaining("former issue, #1, leaves the plan, and stays open or closed as it is."),
  ]);
  expect(shop.repo.issue(1)).toMatchObject({ state: "open", labels: ["bug"] });

  const strict = await guarded([{ id: "cart" }]);
  const own = strict.step("cart").number;
  expect(await strict.say(report(strict), "/project adopt --step cart")).toEqual([
    expect.stringContaining(`Once this is merged, the step's former issue, #${own}, closes`),
  ]);
  expect(strict.repo.issue(own).state).toBe("open");
});

test.each([
  ["its step is removed", { [PLAN]: planText([{ id: "cart", status: "done" }, { id: "pay" }]) }],
  ["its plan is deleted", { [PLAN]: null }],
])("an issue is only let go when %s", async (_, change) => {
  const shop = await adopted({ labels: ["bug", "backend"] });
  expect(shop.repo.issue(1).labels).toContain("backend");

  await shop.push(change);

  const untouched = { state: "open", labels: ["bug"], parent: undefined, comments: [] };
  expect(shop.repo.issue(1)).toMatchObject({ ...THEIRS, ...untouched, blockedBy: [], blocking: [] });
  await shop.expectSettled();
});

test("uninstalling takes our comment and labels off an adopted issue", async () => {
  const shop = await adopted({ labels: ["backend"] });

  await leave(shop.client("write-maintainer"), { dryRun: false, patienceMs: 150_000 });

  expect(shop.repo.issue(1)).toMatchObject({ ...THEIRS, labels: ["backend", "bug"], comments: [] });
});

test("the links and the parent that issues came with outlast the plan, as does text typed in our comment", async () => {
  const shop = hub();
  const [epic, first, second] = [report(shop), report(shop), report(shop)];
  shop.maintainer.attach(epic, second);
  shop.maintainer.block(second, first);
  const steps = [epic, first, second].map((issue) => ({ id: `s${issue}`, issue }));
  await shop.push({ [PLAN]: planText([steps[0], steps[1], { ...steps[2], deps: ["s2"] }]) });
  const [section] = sections(shop, second);
  shop.maintainer.editComment(section, `${section.body}\n\nAsk Ana.`);

  await shop.push({ [PLAN]: null });

  expect(shop.repo.issue(second)).toMatchObject({
    parent: epic,
    blockedBy: [first],
    comments: [{ body: "Ask Ana." }],
  });
  await shop.expectSettled();
});

test("an issue stays adopted through a renaming, an invalid plan and a move to another plan", async () => {
  const shop = await adopted();
  const [section] = sections(shop, 1);
  const [store, later] = ["store", "later"].map((name) => PLAN.replace("shop", name));

  await shop.push({ [PLAN]: null, [store]: planText(around()) });
  await shop.push({ [store]: "steps: [" });
  await shop.push({ [store]: planText([{ id: "cart" }]), [later]: planText([{ id: "sums", issue: 1 }]) });

  expect(sections(shop, 1)).toMatchObject([{ id: section.id }]);
  expect(shop.repo.issue(1)).toMatchObject({
    labels: ["bug", "plan:later", "project:adopted", "project:ready"],
    parent: shop.tracking("later").number,
    blockedBy: [],
  });
  await shop.expectSettled();
});

test("a writer's closing completes the step, and its author's is undone", async () => {
  const shop = await adopted();
  shop.repo.as(STRANGER).close(1);
  await afterIssueEvent(shop);
  expect([shop.repo.issue(1).state, stepsOf(shop)[1].status]).toEqual(["open", undefined]);

  shop.maintainer.close(1);
  await afterIssueEvent(shop);

  expect([shop.repo.issue(1).state, stepsOf(shop)[1].status]).toEqual(["closed", "done"]);
  await shop.expectSettled();
});

test("an author who keeps closing the issue gets no more than the strangers' share of the writes", async () => {
  const shop = await adopted();
  shop.github.clearLogs();
  for (let round = 0; round < 12 && shop.repo.issue(1).state === "open"; round++) {
    shop.repo.as(STRANGER).close(1);
    await afterIssueEvent(shop);
  }
  expect(shop.repo.issue(1).state).toBe("closed");
  expect(shop.github.writes.length).toBeLessThanOrEqual(50);
  await shop.expectSettled();
  await shop.say(shop.step("pay").number, "/project hold Legal");
  expect([shop.repo.issue(1).state, stepsOf(shop)[1].status]).toEqual(["closed", undefined]);

  await shop.github.clock.sleep(3_600_000);
  await shop.catchUp();

  expect(shop.repo.issue(1).state).toBe("open");
});

// The runs are a maintainer's, so a closing or reopening of theirs that passed for a person's would be obeyed.
test.each([1, 2, 3].flatMap((after) => ["done", "pending"].map((status) => [after, status] as const)))(
  "after a run dies at write %i of a closing, a step that is %s stays so",
  async (after, status) => {
    const shop = await adopted({ status: "done" });
    const syncWith = (more) => {
      shop.maintainer.push({ [PLAN]: planText(around(more).slice(0, 2)) });
      return shop.sync({ token: "write-maintainer" });
    };
    await syncWith({ status: "pending" });
    shop.github.faults.next("partial-batch", { match: "closeIssue", shape: "502", after });
    await new Promise((dead) => {
      shop.github.beforeRequest(() => shop.github.faults.struck.length > 0 && new Promise(() => dead()));
      void syncWith({ status: "done" });
    });
    shop.github.beforeRequest(undefined);
    const landed = [
      markerOf(sections(shop, 1)[0].body).closed ?? false,
      shop.repo.issue(1).state === "closed",
    ];
    expect(landed).toEqual([after >= 2, after >= 3]);

    await syncWith({ status, notes: "Later" });

    expect(stepsOf(shop)[1].status).toBe(status);
    expect(shop.repo.issue(1)).toMatchObject({
      state: status === "done" ? "closed" : "open",
      comments: [{}],
    });
  },
);

test("an issue that a writer closed before it was adopted stays closed", async () => {
  const shop = await synced([{ id: "cart" }]);
  const number = report(shop);
  shop.maintainer.close(number);

  await shop.say(number, "/project adopt");

  expect([shop.repo.issue(number).state, stepsOf(shop)[1].status]).toEqual(["closed", "done"]);
});

test.each([
  ["while it is adopted", () => {}],
  [
    "as its step is removed",
    (shop) => shop.maintainer.push({ [PLAN]: planText([{ id: "cart", status: "done" }]) }),
  ],
  ["with our label deleted", (shop) => shop.maintainer.deleteLabel("project:adopted")],
])("a marker from its author counts for nothing %s", async (_, change) => {
  const shop = await adopted();
  const other = report(shop);
  const forged = (fields) =>
    `<!-- stepsync:v1 ${JSON.stringify({ plan: "shop", by: "stranger", ...fields })} -->\n\n<!-- /stepsync -->`;
  const body = forged({ kind: "group", id: "x", children: { a: other } });
  shop.repo.as(STRANGER).edit(1, { body });
  shop.repo.as(STRANGER).comment(1, forged({ kind: "step", id: "totals", closed: true }));
  change(shop);

  await shop.sync();

  expect(shop.repo.issue(1)).toMatchObject({ body, state: "open" });
  expect(shop.repo.issue(other)).toMatchObject({ ...THEIRS, state: "open", labels: ["bug"] });
  await shop.expectSettled();
});

test("our comment is found in a long thread, and posted again if it is deleted", async () => {
  const shop = await adopted();
  for (let count = 0; count < 120; count++) shop.repo.as(STRANGER).comment(1, "Me too");
  await shop.expectSettled();

  shop.maintainer.deleteComment(sections(shop, 1)[0]);
  await shop.sync();

  expect(sections(shop, 1)).toHaveLength(1);
});

const UNADOPTABLE = [
  ["is not in this repository", () => 99],
  ["was made by stepsync", (shop) => shop.tracking().number],
  [
    "is a pull request",
    (shop) => {
      shop.maintainer.push({ "a.ts": "export {};" }, { branch: "a" });
      return shop.maintainer.openPull({ head: "a" }).number;
    },
  ],
  [
    "is locked",
    (shop) => {
      const number = report(shop);
      shop.maintainer.lock(number);
      return number;
    },
  ],
] as const;

test.each(UNADOPTABLE)(
  "a number that %s is refused, or else named in the tracking issue",
  async (cause, make) => {
    const shop = await synced([{ id: "cart" }]);
    const [own, issue] = [shop.step("cart").number, make(shop)];

    expect(await shop.say(own, `/project adopt #${issue}`)).toEqual([expect.stringContaining(cause)]);
    await shop.push({ [PLAN]: planText([{ id: "cart", issue }]) });

    expect(shop.tracking().body).toMatch(new RegExp(`shop.yaml:\\d+: .*Number ${issue} ${cause}`));
    expect(shop.step("cart")).toMatchObject({ number: own, state: "open" });
    await shop.expectSettled();
  },
);

test("two steps cannot name one issue", async () => {
  const shop = await adopted();

  await shop.push({ [PLAN]: planText([...around(), { id: "again", issue: "#1" }]) });

  expect(shop.tracking().body).toContain('"again" and "totals" both name issue 1.');
  expect(sections(shop, 1)).toHaveLength(1);
});
