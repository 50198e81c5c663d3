import { describe, expect, test } from "vitest";
import { COMMANDS } from "../../shared/commands/table.ts";
import { runRemotely } from "../../shared/mirror/commands/remote.ts";
import { hub } from "../support/hub.ts";
import { PLAN, planText } from "../support/project.ts";

const SETTINGS = ".github/stepsync.yml";
const MINUTE = 60_000;

async function dispatching(
  steps,
  { settings = "max_agents: 2\n", plan = {}, files = {}, protect = false } = {},
) {
  const shop = hub({ [PLAN]: planText(steps, plan), [SETTINGS]: settings, ...files });
  if (protect) shop.repo.protect("ruleset");
  shop.repo.settings.workflowsMayOpenPullRequests = true;
  let [told, runs] = [0, 0];
  const payloads = () =>
    shop.github.webhooks.events.flatMap(({ workflowPayload }) => workflowPayload.client_payload ?? []);
  async function remote(name, options) {
    const command = COMMANDS.find((each) => each.name === name);
    const context = { prefix: "stepsync", actor: () => "agent/0", today: "2026-01-01" };
    await runRemotely(shop.client(), { command, words: [], options }, context, 150_000);
  }
  /** The steps that have been dispatched since this was last asked. */
  const sent = () =>
    payloads()
      .slice(told, (told = payloads().length))
      .map(({ step }) => step.replace("shop/", ""));
  /** Runs after so many minutes, and gives the steps that were dispatched. */
  async function after(minutes) {
    await shop.github.clock.sleep(minutes * MINUTE);
    await shop.sync();
    await shop.expectSettled();
    return sent();
  }
  async function claim(step) {
    const owner = `agent/${++runs}.1`;
    await remote("start", { step, owner });
    await after(1);
    return owner;
  }
  const tries = (id) => shop.step(id).comments.flatMap(({ body }) => (body.includes("🔁") ? body : []));
  return { ...shop, payloads, remote, sent, after, claim, tries };
}

const ids = (...names) => names.map((id) => ({ id }));

test("nothing is dispatched, and no claim lapses, unless the settings ask for agents", async () => {
  const shop = await dispatching(ids("cart", "pay"), { settings: "" });
  await shop.claim("cart");
  expect([await shop.after(600), shop.payloads(), shop.tries("cart")]).toEqual([[], [], []]);
});

test("the best steps are dispatched up to the limit, with their briefs, and never a person's", async () => {
  const shop = await dispatching([
    { id: "legal", owner: "ana", priority: "high" },
    { id: "terms", parent: "legal" },
    { id: "cart" },
    { id: "later" },
    { id: "pay", priority: "high", notes: "Take cards." },
    { id: "launch", deps: ["cart"] },
  ]);
  expect(await shop.after(0)).toEqual(["pay", "cart"]);
  expect(shop.payloads()[0]).toEqual({
    plan: "shop",
    step: "shop/pay",
    name: "Build pay",
    issue: shop.step("pay").number,
    brief: expect.stringContaining("Take cards."),
  });

  await shop.claim("pay");
  await shop.say(shop.step("pay").number, "/project complete");
  expect(shop.sent()).toEqual(["later"]);
});

test("a comment that frees a step starts its agent in the same run", async () => {
  const shop = await dispatching([
    { id: "cart", owner: "ana" },
    { id: "pay", deps: ["cart"] },
  ]);
  expect(await shop.after(0)).toEqual([]);
  await shop.say(shop.step("cart").number, "/project complete");
  expect(shop.sent()).toEqual(["pay"]);
});

test("a plan's own limit, a person's open pull request and another tool's file each keep agents away", async () => {
  const shop = await dispatching(
    [{ id: "cart", status: "in_progress" }, { id: "pay", hold: "Wait" }, ...ids("ship", "docs")],
    {
      settings: "max_agents: 9\nsources: [TODO.md]\n",
      plan: { max_in_progress: 3 },
      files: { "TODO.md": "- [ ] Tidy up\n" },
    },
  );
  expect(await shop.after(0)).toEqual(["ship", "docs"]);

  shop.maintainer.push({ "ship.txt": "work" }, { branch: "ship" });
  shop.maintainer.openPull({ head: "ship", body: `Closes #${shop.step("ship").number}` });
  expect(await shop.after(16)).toEqual(["docs"]);
  await shop.push({
    [PLAN]: planText([{ id: "cart", status: "in_progress" }, ...ids("pay", "ship", "docs")], {
      max_in_progress: 2,
    }),
  });
  expect(shop.sent()).toEqual([]);
});

test("a step that a person is assigned is theirs, and is dispatched again once they leave it", async () => {
  const shop = await dispatching(ids("cart"));
  await shop.after(0);
  shop.maintainer.assign(shop.step("cart").number, "maintainer");
  expect(await shop.after(20)).toEqual([]);
  shop.maintainer.unassign(shop.step("cart").number, "maintainer");
  expect(await shop.after(1)).toEqual(["cart"]);
});

test("a dispatch that nobody claims is repeated ever more slowly, and is no try", async () => {
  const shop = await dispatching(ids("cart"));
  const sent = [];
  for (const minutes of [0, 14, 2, 29, 2, 59, 2]) sent.push((await shop.after(minutes)).length);
  expect([sent, shop.tries("cart")]).toEqual([[1, 0, 1, 0, 1, 0, 1], []]);
});

test.each(["server-error", "lost-reply"])("a dispatch is not lost to a %s", async (fault) => {
  const shop = await dispatching(ids("cart"));
  shop.github.faults.next(fault, { match: "repos/create-dispatch-event" });
  expect(await shop.after(0)).toContain("cart");
  expect(shop.github.faults.struck).toHaveLength(1);
});

test("the largest texts fit in a dispatch", async () => {
  const text = `\\"😀`.repeat(30_000);
  const shop = await dispatching([{ id: "cart", name: text, notes: text }], { plan: { context: text } });
  expect(await shop.after(0)).toEqual(["cart"]);
});

describe.each([false, true])("with a protected main: %s", (protect) => {
  test("an idle claim lapses with a comment, the third holds the step, and a release gives three more", async () => {
    const shop = await dispatching(ids("cart"), { protect });
    await shop.after(0);
    for (const next of [["cart"], ["cart"], []]) {
      await shop.claim("cart");
      expect([await shop.after(119), await shop.after(2)]).toEqual([[], next]);
    }
    expect(shop.tries("cart")).toEqual([
      expect.stringMatching(/Try 1 failed\. The claim lapsed, after 120 minutes[^*]*$/),
      expect.stringContaining("Try 2 failed."),
      expect.stringMatching(/Try 3 failed\..*is now held/s),
    ]);
    expect(await shop.after(6000)).toEqual([]);

    await shop.say(shop.step("cart").number, "/project release");
    expect(shop.sent()).toEqual(["cart"]);
    await shop.claim("cart");
    expect(await shop.after(121)).toEqual(["cart"]);
  });

  test("a checkpoint or an open pull request keeps a claim, and a person's never lapses", async () => {
    const shop = await dispatching(ids("cart", "pay"), { protect });
    await shop.after(0);
    await shop.say(shop.step("pay").number, "/project start");
    await shop.claim("cart");
    await shop.after(100);
    await shop.remote("save", { step: "cart", done: "Half" });
    expect([await shop.after(0), await shop.after(100)]).toEqual([[], []]);

    shop.maintainer.push({ "cart.txt": "work" }, { branch: "cart" });
    const pull = shop.maintainer.openPull({ head: "cart", body: `Closes #${shop.step("cart").number}` });
    expect(await shop.after(6000)).toEqual([]);
    shop.maintainer.close(pull.number);
    expect([await shop.after(1), await shop.after(121), shop.tries("pay")]).toEqual([[], ["cart"], []]);
  });

  test("a claim given back unused is no try, and a late release leaves the next claim alone", async () => {
    const shop = await dispatching(ids("cart"), { protect });
    await shop.after(0);
    const first = await shop.claim("cart");
    await shop.remote("release", { step: "cart", claim: first });
    expect([await shop.after(1), await shop.after(15)]).toEqual([[], ["cart"]]);

    await shop.claim("cart");
    await shop.remote("release", { step: "cart", claim: first, reason: "Late." });
    expect([await shop.after(100), shop.tries("cart")]).toEqual([[], []]);
  });

  test("a step that an agent had is dispatched again when it is reopened", async () => {
    const shop = await dispatching(ids("cart", "pay"), { protect, settings: "max_agents: 1\n" });
    await shop.after(0);
    await shop.claim("cart");
    await shop.say(shop.step("cart").number, "/project complete\n/project defer pay");
    await shop.say(shop.step("cart").number, "/project reopen");
    expect(shop.sent()).toEqual(["cart"]);
    await shop.claim("cart");
    expect(await shop.after(100)).toEqual([]);
  });
});

test("a lapse that is pending does not undo what a person merges meanwhile", async () => {
  const shop = await dispatching(ids("cart"), { protect: true });
  await shop.after(0);
  await shop.claim("cart");
  await shop.after(121);
  shop.maintainer.push(
    { [PLAN]: planText([{ id: "cart", status: "done", owner: "ana" }]) },
    { branch: "cart" },
  );
  shop.maintainer.merge(shop.maintainer.openPull({ head: "cart" }).number);
  expect([await shop.after(600), shop.step("cart").state]).toEqual([[], "closed"]);
});

test("a step is dispatched once while a plan that it depends on is invalid", async () => {
  const api = ".claude/projects/api.yaml";
  const done = { id: "auth", status: "done" };
  const shop = await dispatching([{ id: "cart", deps: ["api/auth"] }], {
    settings: "",
    files: { [api]: planText([done]) },
  });
  await shop.after(0);

  shop.maintainer.push({
    [SETTINGS]: "max_agents: 1\n",
    [api]: planText([done, { id: "keys", deps: ["nope"] }]),
  });

  expect([await shop.after(1), await shop.after(1)]).toEqual([["cart"], []]);
});

test("a step is not dispatched while its removal or blocking awaits merging", async () => {
  const steps = [{ id: "cart" }, ...["pay", "mail", "docs"].map((id) => ({ id, deps: ["cart"] }))];
  const shop = await dispatching(steps, { protect: true, settings: "max_agents: 3\n" });
  await shop.after(0);
  await shop.say(shop.tracking().number, "/project remove pay\n/project set-deps mail docs");

  await shop.say(shop.step("cart").number, "/project complete");
  expect(await shop.after(1)).toEqual(["docs"]);

  await shop.claim("docs");
  await shop.say(shop.tracking().number, "/project set-deps mail cart");
  expect(await shop.after(1)).toEqual(["mail"]);
});
