import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { synced } from "../support/hub.ts";
import { PLAN, planText } from "../support/project.ts";

const NOTES = "# Sums\n\nAsk @legal, which fixes #1.\n\n- [ ] Count the items\n- [ ] Add tax";
const SHOP = [{ id: "cart", notes: NOTES }, { id: "pay", deps: ["cart"] }, { id: "launch" }];
const [CART, PAY, LAUNCH] = [2, 3, 4];

const planned = (shop, id) => parse(shop.plan()).steps.find((step) => step.id === id);
const said = (shop, number) => shop.repo.issue(number).comments.map(({ body }) => body);
const withCart = (fields) => ({ [PLAN]: planText([{ ...SHOP[0], ...fields }, ...SHOP.slice(1)]) });

/** As a browser does it, with CRLF. */
function retype(shop, from, to, token = "write-ana", number = CART) {
  const { body } = shop.repo.issue(number);
  expect(body).toContain(from);
  shop.repo.as(token).edit(number, { body: body.replace(from, to).replace(/\r?\n/g, "\r\n") });
}

/** What a person does, how the plan shows it, how the issue does, and what a refusal says. */
const EDITS = {
  "a title": {
    act: (shop, token) => shop.repo.as(token).edit(PAY, { title: "Take `cards`, @ben" }),
    inPlan: (shop) => planned(shop, "pay").name === "Take `cards`, @ben",
    onIssue: (shop) => shop.step("pay").title === "Take `cards`, @ben",
    quote: "Take `cards`, @ben",
  },
  "first notes": {
    act: (shop, token) =>
      retype(shop, "<!-- stepsync:notes -->", "<!-- stepsync:notes -->\nUse *Stripe*.", token, PAY),
    inPlan: (shop) => planned(shop, "pay").notes === "Use *Stripe*.",
    onIssue: (shop) => shop.step("pay").body.includes("Use *Stripe*."),
    quote: "Use *Stripe*.",
  },
  "a new link": {
    act: (shop, token) => shop.repo.as(token).block(PAY, LAUNCH),
    inPlan: (shop) => String(planned(shop, "pay").deps) === "cart,launch",
    onIssue: (shop) => String(shop.step("pay").blockedBy) === `${CART},${LAUNCH}`,
    quote: "Build launch",
  },
  "an issue attached to the tracking issue": {
    act: (shop, token) =>
      shop.repo.as(token).attach(1, shop.maintainer.openIssue({ title: "Coupons" }).number),
    inPlan: (shop) => planned(shop, "coupons")?.issue === 5,
    onIssue: (shop) => shop.tracking().subIssues.includes(5),
    quote: "#5",
    thread: 1,
  },
  "a removed link": {
    act: (shop, token) => shop.repo.as(token).unblock(PAY, CART),
    inPlan: (shop) => !planned(shop, "pay").deps?.length,
    onIssue: (shop) => shop.step("pay").blockedBy.length === 0,
    quote: "Build cart",
  },
};

describe.each(Object.entries(EDITS))("%s", (_, { act, inPlan, onIssue, quote, thread = PAY }) => {
  const replies = (shop) => said(shop, thread).filter((body) => !body.includes("unblocked"));

  test("goes into the plan, in one commit with one reply", async () => {
    const shop = await synced(SHOP);
    act(shop, "write-ana");

    await shop.sync();

    expect([inPlan(shop), onIssue(shop)]).toEqual([true, true]);
    expect(shop.repo.commits()).toHaveLength(2);
    expect(replies(shop)).toEqual([expect.stringContaining("Commit")]);
    expect(shop.step("pay").body).not.toContain("has moved here");
    shop.github.clearLogs();
    await shop.expectSettled();
    expect(shop.github.requests).toHaveLength(2);
  });

  test.each([false, true])(
    "by a triager is quoted and put back (the run fails once it has replied: %s)",
    async (fails) => {
      const shop = await synced(SHOP);
      act(shop, "triage-tom");
      if (fails) shop.github.faults.next("lost-reply", { match: "addComment" });

      await shop.sync();

      expect([inPlan(shop), onIssue(shop)]).toEqual([false, false]);
      expect(replies(shop)).toEqual([expect.stringContaining("which tom does not have")]);
      expect(replies(shop)[0]).toContain(quote);
      await shop.expectSettled();
    },
  );

  test.each(["merge", "close"])("stays on the issue until people %s its pull request", async (ending) => {
    const shop = await synced(SHOP);
    shop.repo.protect("ruleset");
    shop.repo.settings.workflowsMayOpenPullRequests = true;
    act(shop, "write-ana");

    await shop.sync();
    await shop.say(PAY, "/project hold for the bank");
    await shop.expectSettled();
    expect([inPlan(shop), onIssue(shop)]).toEqual([false, true]);
    expect(replies(shop)[0]).toContain("awaits merging");

    shop.maintainer[ending](shop.repo.pulls()[0].number);
    await shop.sync();

    expect([inPlan(shop), onIssue(shop)]).toEqual([ending === "merge", ending === "merge"]);
    await shop.expectSettled();
  });
});

test("notes come back byte for byte, whatever was done to show them", async () => {
  const shop = await synced(SHOP);
  const added = "Add tax  \n\n```\n\trate =  0.2 \n```\n\nTell @ben: closes #2 <div>";
  retype(shop, "Add tax", added);

  await shop.handle(shop.github.webhooks.last("issues.edited"));

  expect(planned(shop, "cart").notes).toBe(NOTES.replace("Add tax", added));
  await shop.expectSettled();
});

test("ticking every box changes the notes, completes nothing and notifies nobody", async () => {
  const shop = await synced(SHOP);
  for (const _ of [1, 2]) {
    retype(shop, "[ ]", "[x]");
    await shop.sync();
  }

  expect(planned(shop, "cart").notes).toBe(NOTES.replaceAll("[ ]", "[x]"));
  expect(shop.step("cart")).toMatchObject({ state: "open", comments: [] });
});

test("a writer's tick does not vouch for what a triager typed", async () => {
  const shop = await synced(SHOP);
  retype(shop, "Add tax", "Mail the keys", "triage-tom");
  retype(shop, "[ ]", "[x]");

  await shop.sync();

  expect(planned(shop, "cart").notes).toBe(NOTES);
  expect(said(shop, CART)).toEqual([
    expect.stringMatching(/tom does not have[\s\S]*\[x\] Count.*\n.*Mail the keys/),
  ]);
});

test("a triager's remark below our part does not spoil a writer's edit", async () => {
  const shop = await synced(SHOP);
  retype(shop, "Add tax", "Add VAT");
  retype(shop, "<!-- /stepsync -->", "<!-- /stepsync -->\n\nSeen", "triage-tom");

  await shop.sync();

  expect(planned(shop, "cart").notes).toContain("Add VAT");
  expect(shop.step("cart").body).toMatch(/Seen$/);
});

test("when both sides changed, the plan's text stands and the issue's is quoted", async () => {
  const shop = await synced(SHOP);
  retype(shop, "Add tax", "Add VAT");
  shop.maintainer.edit(CART, { title: "Basket" });

  await shop.push(withCart({ name: "Trolley", notes: "Other words." }));

  expect(planned(shop, "cart")).toMatchObject({ name: "Trolley", notes: "Other words." });
  expect(shop.step("cart")).toMatchObject({ title: "Trolley", body: expect.not.stringContaining("VAT") });
  expect(said(shop, CART)).toEqual([
    expect.stringContaining("Basket"),
    expect.stringContaining(NOTES.replace("tax", "VAT")),
  ]);
  await shop.expectSettled();
});

test("an edit saved from a page that was opened before the plan changed overwrites nothing", async () => {
  const shop = await synced(SHOP);
  const { body } = shop.step("cart");
  await shop.push(withCart({ notes: "Other words." }));
  shop.maintainer.edit(CART, { body: body.replace("Add tax", "Add VAT") });

  await shop.sync();

  expect(planned(shop, "cart").notes).toBe("Other words.");
  expect(said(shop, CART)).toEqual([expect.stringContaining("Add VAT")]);
});

test("an issue that is retitled while its step gets a new id stays that step's", async () => {
  const shop = await synced([{ id: "cart" }, { id: "pay" }]);
  const { number } = shop.step("cart");
  shop.maintainer.edit(number, { title: "Fill the basket" });

  await shop.push({ [PLAN]: planText([{ id: "basket", name: "Build cart" }, { id: "pay" }]) });

  expect(shop.steps()).toHaveLength(2);
  expect(shop.step("basket")).toMatchObject({ number, title: "Fill the basket", state: "open" });
  await shop.expectSettled();
});

test("notes that were cut are never written back", async () => {
  const notes = `Start\n${"A line of the notes.\n".repeat(2000)}End`;
  const shop = await synced([{ id: "cart", notes }]);
  retype(shop, "Start", "Begin");

  await shop.sync();

  expect(planned(shop, "cart").notes).toBe(notes);
  expect(said(shop, CART)).toEqual([expect.stringMatching(/too long[\s\S]*Begin/)]);
  await shop.expectSettled();
});

test.each([
  ["a bot's edit", "write-linter[bot]", () => {}],
  ["a refused edit on a locked issue", "triage-tom", (shop) => shop.maintainer.lock(CART)],
])("%s moves below our part, since no reply quotes it", async (_, token, then) => {
  const shop = await synced(SHOP);
  retype(shop, "Add tax", "Add VAT", token);
  then(shop);

  await shop.sync();

  expect(planned(shop, "cart").notes).toBe(NOTES);
  expect(shop.step("cart").body.split("<!-- /stepsync -->")).toEqual([
    expect.stringContaining("Add tax"),
    expect.stringMatching(/Add VAT$/),
  ]);
  await shop.expectSettled();
});

test("a locked plan refuses to lose a dependency by a link", async () => {
  const shop = await synced(SHOP, { plan: { locked: true } });
  shop.maintainer.unblock(PAY, CART);

  await shop.sync();

  expect(shop.step("pay").blockedBy).toEqual([CART]);
  expect(said(shop, PAY)).toEqual([expect.stringContaining("is locked")]);
});

test("links that are added together all count, and one to a person's issue stays theirs", async () => {
  const shop = await synced([...SHOP.slice(0, 2), { id: "launch", deps: [{ id: "cart", type: "related" }] }]);
  const own = shop.maintainer.openIssue({ title: "Bank" }).number;
  for (const blocker of [CART, PAY, own]) shop.maintainer.block(LAUNCH, blocker);

  await shop.sync();

  expect(planned(shop, "launch").deps.sort()).toEqual(["cart", "pay"]);
  expect(shop.step("launch").blockedBy).toEqual([CART, PAY, own]);
  await shop.expectSettled();
});

test("a plan whose steps are all retitled at once keeps its issues", async () => {
  const shop = await synced(SHOP);
  for (const number of [CART, PAY, LAUNCH]) shop.maintainer.edit(number, { title: `Part ${number}` });

  await shop.sync();

  expect(shop.steps().map(({ title, state }) => `${title} ${state}`)).toEqual([
    "Part 2 open",
    "Part 3 open",
    "Part 4 open",
  ]);
});

test("a step's labels come and go with the plan, and people's stay", async () => {
  const shop = await synced([{ id: "cart", labels: ["backend", "stepsync:app:evil", "Project:Tracking"] }]);
  const own = () => shop.step("cart").labels.filter((name) => !["plan:shop", "project:ready"].includes(name));
  expect(own()).toEqual(["backend"]);
  shop.maintainer.label(CART, "bug", "urgent");

  await shop.push({ [PLAN]: planText([{ id: "cart", labels: ["Bug", "api"] }]) });
  expect(own()).toEqual(["api", "bug", "urgent"]);
  await shop.push({ [PLAN]: planText([{ id: "cart" }]) });

  expect(own()).toEqual(["bug", "urgent"]);
  await shop.expectSettled();
});

test("a new title on the tracking issue is quoted and put back", async () => {
  const shop = await synced(SHOP);
  shop.maintainer.edit(1, { title: "Web shop" });

  await shop.sync();

  expect(shop.tracking().title).toBe("shop");
  expect(said(shop, 1)).toEqual([expect.stringMatching(/shop\.yaml[\s\S]*Web shop/)]);
  await shop.expectSettled();
});

/** Acts between the next run's look and its first write to an issue. */
function duringRun(shop, act) {
  let done = false;
  shop.github.beforeRequest(({ query = "" }) => {
    if (done || !query.includes("updateIssue")) return;
    done = true;
    act();
  });
}

test("a box that is ticked while the run for the one before is writing counts too", async () => {
  const shop = await synced(SHOP);
  retype(shop, "[ ]", "[x]");
  duringRun(shop, () => retype(shop, "[ ]", "[x]"));

  await shop.sync();
  expect(shop.step("cart").body).toContain("[ ] Add tax");
  await shop.sync();

  expect(planned(shop, "cart").notes).toBe(NOTES.replaceAll("[ ]", "[x]"));
  expect(shop.step("cart").body).toContain("[x] Add tax");
  shop.github.clearLogs();
  await shop.expectSettled();
  expect(shop.github.requests).toHaveLength(2);
});

test("text that a run wrote over comes back after many more edits", async () => {
  const shop = await synced(SHOP);
  duringRun(shop, () => retype(shop, "<!-- stepsync:v1", "Ask Ben\n\n<!-- stepsync:v1"));
  await shop.push(withCart({ status: "in_progress" }));
  for (let left = 6; left > 0; left--)
    shop.maintainer.edit(CART, { body: `${shop.step("cart").body}\nMore` });
  expect(shop.step("cart").body).not.toContain("Ask Ben");

  await shop.sync();

  expect(shop.step("cart").body).toMatch(/^Ask Ben[\s\S]*(\nMore){6}$/);
  shop.github.clearLogs();
  await shop.expectSettled();
  expect(shop.github.requests).toHaveLength(2);
});

test.each([
  ["above our part", "<!-- stepsync:v1", "Ask Ben\n\n<!-- stepsync:v1"],
  ["inside it", "<sub>Step", "Ask Ben\n\n<sub>Step"],
  ["in notes that the plan has changed too", "Add tax", "Ask Ben"],
])("text that is saved %s during a run comes back, beside a later edit", async (_, from, to) => {
  const shop = await synced(SHOP);
  duringRun(shop, () => retype(shop, from, to));
  await shop.push(withCart({ notes: "Other words." }));
  retype(shop, "<!-- /stepsync -->", "<!-- /stepsync -->\n\nSeen");

  await shop.sync();

  expect(
    shop
      .step("cart")
      .body.match(/Ask Ben|Seen|Other words/g)
      .sort(),
  ).toEqual(["Ask Ben", "Other words", "Seen"]);
  await shop.expectSettled();
});

test("an adopted issue's assignees flow back from then on, and its title never does", async () => {
  const shop = await synced(SHOP);
  const { number } = shop.repo.as("none-sam").openIssue({ title: "Coupons" });
  shop.repo.as("write-ana").assign(number, "ana");
  await shop.say(number, "/project adopt");
  await shop.expectSettled();
  expect(planned(shop, "coupons").owner).toBeUndefined();

  shop.maintainer.edit(number, { title: "Vouchers" });
  shop.maintainer.assign(number, "maintainer");
  await shop.sync();

  expect(planned(shop, "coupons")).toMatchObject({ name: "Coupons", owner: "maintainer" });
  expect(shop.repo.issue(number)).toMatchObject({ title: "Vouchers", assignees: ["ana", "maintainer"] });
  await shop.expectSettled();
});

test("edits that await merging build on each other, and are withdrawn if the plan changes the same text first", async () => {
  const shop = await synced(SHOP);
  shop.repo.protect("classic");
  shop.repo.settings.workflowsMayOpenPullRequests = true;
  for (const _ of [1, 2]) {
    retype(shop, "[ ]", "[x]");
    await shop.sync();
  }
  expect(shop.repo.file(PLAN, "stepsync-commands/shop").match(/\[x\]/g)).toHaveLength(2);

  shop.repo.as("admin-owner").push(withCart({ notes: "Other words." }));
  await shop.sync();

  expect(shop.step("cart").body).toContain("Other words.");
  expect(said(shop, CART).at(-1)).toMatch(/Withdrawn[\s\S]*changed in the plan too[\s\S]*\[x\] Add tax/);
  await shop.expectSettled();
});

test("a link to another plan's step names that plan", async () => {
  const shop = await synced(SHOP, { files: { ".claude/projects/api.yaml": planText([{ id: "auth" }]) } });
  shop.maintainer.block(shop.step("pay").number, shop.step("auth").number);

  await shop.sync();

  expect(planned(shop, "pay").deps).toEqual(["cart", "api/auth"]);
  await shop.expectSettled();
});

test.each([
  ["content-limit", "too-quickly"],
  ["server-error", "502"],
  ["lost-reply", "502"],
])("an edit gets one reply although a %s strikes that reply", async (kind, shape) => {
  const shop = await synced([{ id: "cart" }, { id: "pay" }]);
  const { number } = shop.step("cart");
  shop.github.faults.next(kind, { shape, match: ({ operations }) => operations.includes("addComment") });

  shop.maintainer.edit(number, { title: "Basket" });
  await shop.handle(shop.github.webhooks.last("issues"));

  expect(shop.github.faults.struck).toHaveLength(1);
  expect(shop.plan()).toContain("Basket");
  expect(shop.repo.issue(number).comments).toHaveLength(1);
});
