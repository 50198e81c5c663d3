import { expect, test } from "vitest";
import { checked, withApp } from "../support/checked.ts";
import { BRANCH, guarded } from "../support/guarded.ts";
import { PLAN, planText } from "../support/project.ts";

const CART = { id: "cart", outputs: ["src/cart.ts"] };
const PAY = { id: "pay", deps: ["cart"], outputs: ["src/pay.ts"] };
const STEPS = [CART, PAY, { id: "docs" }];
const BOTH = { "src/cart.ts": "work", "src/pay.ts": "work" };
const planned = (...steps) => ({ [PLAN]: planText(steps) });

const verdictOf = async (shop) => (await shop.hear("pull_request")).reviews[0].verdict;

/** Merges the pull request, and says whether its steps stayed closed. */
async function holdsAfterMerge(shop, { number }, closes) {
  shop.maintainer.merge(number, { method: "squash" });
  await shop.hear("push");
  return closes.every((id) => shop.step(id).state === "closed");
}

test.each([
  ["has the output", STEPS, { "src/cart.ts": "work" }, ["cart"], undefined],
  ["lacks the output", STEPS, { "a.txt": "work" }, ["cart"], "Outputs are missing"],
  ["skips a dependency", STEPS, { "src/pay.ts": "work" }, ["pay"], "It waits on"],
  ["closes the dependency too", STEPS, BOTH, ["pay", "cart"], undefined],
  ["closes a dependency that the plan lists later", [PAY, CART], BOTH, ["pay", "cart"], undefined],
  ["closes a held step", [{ ...CART, hold: "Legal" }], BOTH, ["cart"], "It is held: Legal"],
  ["lifts the hold itself", [{ ...CART, hold: "Legal" }], { ...BOTH, ...planned(CART) }, ["cart"], undefined],
  [
    "adds an output, and lacks it",
    [CART],
    { ...BOTH, ...planned({ ...CART, outputs: ["b"] }) },
    ["cart"],
    "missing",
  ],
  ["cancels the step", [CART], planned({ ...CART, status: "canceled" }), ["cart"], undefined],
  ["closes a parent before its part", [{ id: "all" }, { ...CART, parent: "all" }], BOTH, ["all"], "its part"],
  [
    "closes a parent with its part",
    [{ id: "all" }, { ...CART, parent: "all" }],
    BOTH,
    ["all", "cart"],
    undefined,
  ],
])("the check of a pull request that %s foretells its merge", async (_, steps, files, closes, refusal) => {
  const shop = await checked(steps);
  const pull = shop.propose(files, closes);

  const { problems } = await verdictOf(shop);

  expect(problems.map(({ cause }) => cause)).toEqual(refusal ? [expect.stringContaining(refusal)] : []);
  expect(shop.conclusions(pull.head)).toEqual([refusal ? "failure" : "success"]);
  expect(await holdsAfterMerge(shop, pull, closes)).toBe(!refusal);
});

const FOLDER = { id: "cart", outputs: ["src/"] };
const GLOB = { id: "cart", outputs: ["**/*.rs"] };
test.each([
  ["gained the output", CART, {}, {}, { "src/cart.ts": "work" }, true],
  ["lost the output", CART, { "src/cart.ts": "work" }, {}, { "src/cart.ts": null }, false],
  [
    "kept an output that the branch removes",
    CART,
    { "src/cart.ts": "work" },
    { "src/cart.ts": null },
    { b: "" },
    false,
  ],
  ["gained a match", GLOB, {}, {}, { "a/b/c.rs": "work" }, true],
  ["lost the only match", GLOB, { "a/b/c.rs": "" }, {}, { "a/b/c.rs": null }, false],
  [
    "added to a folder that the branch empties",
    FOLDER,
    { "src/a": "" },
    { "src/a": null },
    { "src/b": "b" },
    true,
  ],
  ["kept a folder that the branch empties", FOLDER, { "src/a": "" }, { "src/a": null }, { b: "" }, false],
  ["given the step another output", CART, {}, BOTH, planned({ ...CART, outputs: ["b"] }), false],
  ["put the step on hold", CART, {}, BOTH, planned({ ...CART, hold: "Legal" }), false],
])("the default branch has since %s", async (_, step, files, work, since, passes) => {
  const shop = await checked([step], { files });
  const pull = shop.propose({ "notes.txt": "", ...work }, ["cart"]);
  await shop.push(since);

  expect((await verdictOf(shop)).passed).toBe(passes);
  expect(await holdsAfterMerge(shop, pull, ["cart"])).toBe(passes);
});

test("both sides' edits of the plan count, and the error is at the step's line in the pull request", async () => {
  const shop = await checked(STEPS, { files: { "src/cart.ts": "work" } });
  const pull = shop.propose(planned(CART, { ...PAY, outputs: ["src/card.ts"] }, STEPS[2]), ["pay"]);
  await shop.push(planned({ ...CART, status: "done" }, PAY, STEPS[2]));

  const { problems } = await verdictOf(shop);

  const line = shop.repo.file(PLAN, pull.head).split("\n").indexOf("  - id: pay") + 1;
  expect(problems).toMatchObject([{ file: PLAN, line, cause: expect.stringContaining("src/card.ts") }]);
  expect(problems[0].cause).not.toContain("waits");
});

test("a step that is newer than the branch is judged too", async () => {
  const shop = await checked([CART]);
  shop.maintainer.push({ a: "" }, { branch: "old" });
  await shop.push(planned(CART, { id: "late", outputs: ["b"] }));
  shop.propose({ c: "" }, ["late"], "old");

  expect((await verdictOf(shop)).passed).toBe(false);
});

test("an adopted issue stands for its step", async () => {
  const shop = await checked([{ id: "docs" }]);
  const { number } = shop.maintainer.openIssue({ title: "Build cart" });
  await shop.push(planned({ id: "docs" }, { ...CART, issue: number }));
  shop.maintainer.edit(shop.propose({ a: "" }).number, { body: `Closes #${number}` });

  expect((await verdictOf(shop)).problems).toMatchObject([{ cause: expect.stringContaining("src/cart.ts") }]);
});

test("editing the body to close a step, and back, is judged again", async () => {
  const shop = await checked(STEPS);
  const pull = shop.propose({ a: "" });
  await shop.hear("pull_request");
  for (const body of [`Fixes #${shop.step("cart").number}`, "Part of it"]) {
    shop.maintainer.edit(pull.number, { body });
    await shop.hear("pull_request.edited");
  }

  expect(shop.conclusions(pull.head)).toEqual(["success", "failure", "success"]);
});

test("a stranger's copy of a step's issue does not stand for the step", async () => {
  const shop = await checked(STEPS);
  const copy = shop.repo.as("none-stranger").openIssue({ title: "Cart", body: shop.step("cart").body });
  const pull = shop.propose(BOTH);
  shop.maintainer.edit(pull.number, { body: `Closes #${copy.number}, closes #${shop.step("pay").number}` });

  expect((await verdictOf(shop)).passed).toBe(false);
});

test("the merged view of 200 outputs costs no request but two for their history", async () => {
  const outputs = Array.from({ length: 200 }, (_, index) => `lib/m${index}/index.ts`);
  const files = Object.fromEntries(outputs.map((path) => [path, "work"]));
  const shop = await checked([{ id: "cart", outputs }], { files });
  const pulls = [shop.propose({ a: "" }), shop.propose({ b: "" }, ["cart"])];
  await shop.push({ "README.md": "Better\n" });
  const costs = [];
  for (const { head } of pulls) {
    shop.maintainer.push({ c: "" }, { branch: head });
    shop.github.clearLogs();
    await shop.handle(shop.github.webhooks.last("pull_request"), { comment: false });
    costs.push(shop.github.requests.length);
  }

  expect(costs).toEqual([4, 6]);
});

test("pending progress counts for a pull request, and is not taken for its doing", async () => {
  const shop = withApp(await guarded(STEPS, { files: { "src/cart.ts": "work" } }));
  await shop.tell("/project complete cart");

  for (const closes of [[], ["pay"]]) {
    const pull = shop.propose({ "src/pay.ts": "work" }, closes);
    expect(await verdictOf(shop)).toMatchObject({ passed: true, changes: [{ finished: [], freed: [] }] });
    expect(shop.repo.issue(pull.number).comments[0].body).toContain("shop: 1/3 done");
  }
});

test("a pending hold fails the pull request that closes the step", async () => {
  const shop = withApp(await guarded(STEPS));
  await shop.tell("/project hold cart Legal");
  shop.propose(BOTH, ["cart"]);

  expect((await verdictOf(shop)).problems).toMatchObject([{ cause: expect.stringContaining("Legal") }]);
});

test("our own pull request passes although its branch lacks the outputs, until someone pushes to it", async () => {
  const shop = withApp(await guarded(STEPS));
  await shop.tell("/project start docs");
  await shop.land({ "src/cart.ts": "work" }, `Closes #${shop.step("cart").number}`);
  expect(shop.stored("status", BRANCH)[0]).toBe("done");
  const job = { mirror: false, announced: [], pushes: [], pulls: [shop.ourPull().number] };

  await shop.run(job, shop.asApp());
  expect(shop.conclusions(BRANCH)).toEqual(["success"]);

  shop.maintainer.push(planned(CART, { ...PAY, status: "done" }), { branch: BRANCH });
  await shop.run(job, shop.asApp());
  expect(shop.conclusions(BRANCH)).toEqual(["failure"]);
});

test.each(["merge", "squash", "rebase", "by hand"])(
  "a step is not freed again when its dependency reaches the file: %s",
  async (method) => {
    const shop = withApp(await guarded(STEPS, { files: { "src/cart.ts": "work" } }));
    await shop.tell("/project complete cart");
    shop.repo.settings.deleteBranchOnMerge = true;
    if (method !== "by hand") shop.maintainer.merge(shop.ourPull().number, { method });
    else shop.maintainer.merge(shop.propose(planned({ ...CART, status: "done" }, PAY, STEPS[2])).number);
    const push = shop.github.webhooks.events.findLast(({ payload }) => payload.ref === "refs/heads/main");

    const { reviews } = await shop.handle(push);

    expect(reviews[0].verdict).toMatchObject({ passed: true, changes: [{ freed: [], after: { done: 1 } }] });
  },
);
