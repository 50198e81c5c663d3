import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { BRANCH, guarded } from "../support/guarded.ts";
import { PLAN, planText } from "../support/project.ts";

const STEPS = [
  { id: "cart", notes: "First notes." },
  { id: "pay", deps: ["cart"] },
  { id: "mail" },
  { id: "docs" },
];
const pathOf = (plan) => `.claude/projects/${plan}.yaml`;
const withdrawals = ({ repo }) =>
  repo
    .issues()
    .flatMap(({ comments }) => comments.map(({ body }) => body))
    .filter((body) => body.includes("Withdrawn"));
const branches = ({ repo }) =>
  Object.keys(repo.refs()).flatMap((ref) => ref.split("stepsync-commands/")[1] ?? []);
const stepsOn = (shop, ref?) => parse(shop.repo.file(PLAN, ref)).steps;

async function merge(shop, head = BRANCH) {
  shop.maintainer.merge(shop.ourPull(head).number, { method: "squash" });
  await shop.handle(shop.github.webhooks.last("push"));
}

describe("a pending command stays with its plan", () => {
  // The other plan has the very same steps.
  const withApp = () =>
    guarded(STEPS, { files: { [pathOf("app")]: planText(STEPS, { context: "Mobile" }) } });
  const COMMANDS = [
    "add Refunds",
    "set-context Shop only",
    "complete docs",
    "remove mail",
    "archive --force",
  ];

  test.each([
    ["archived", { [pathOf("archive/shop")]: planText(STEPS) }, "is archived"],
    ["deleted", {}, "There is no plan"],
    ["replaced by an unlike one", { [pathOf("blog")]: planText([{ id: "docs" }]) }, "There is no plan"],
  ])("and is withdrawn when that is %s", async (_, files, reason) => {
    const shop = await withApp();
    for (const words of COMMANDS) await shop.tell(`/project ${words}`);

    await shop.land({ [PLAN]: null, ...files });

    expect(branches(shop)).toEqual([]);
    expect(withdrawals(shop)).toEqual([expect.stringContaining(reason)]);
    for (const words of COMMANDS) expect(withdrawals(shop)[0]).toContain(`\`${words.split(" ")[0]}`);
    await shop.expectSettled();
  });

  test("through two renamings, even if a new plan takes the old name", async () => {
    const shop = await withApp();
    for (const words of ["add Refunds", "add Taxes --plan shop", "set-context Shop only", "complete docs"])
      await shop.tell(`/project ${words}`);

    await shop.land({ [PLAN]: null, [pathOf("store")]: planText(STEPS) });
    await shop.land({ [pathOf("store")]: null, [pathOf("mall")]: planText(STEPS) });
    await shop.land({ [PLAN]: planText([{ id: "docs" }]) });

    expect([branches(shop), withdrawals(shop)]).toEqual([["mall"], []]);
    expect(parse(shop.repo.file(pathOf("mall"), "stepsync-commands/mall"))).toMatchObject({
      context: "Shop only",
      steps: [{}, {}, {}, { status: "done" }, { id: "refunds" }, { id: "taxes" }],
    });
    await shop.expectSettled();
  });
});

describe("when the default branch takes the id of a step that awaits merging", () => {
  const THEIRS = { id: "refunds", name: "Money back", notes: "Reviewed." };
  const landTheirs = (shop, step = THEIRS) => shop.land({ [PLAN]: planText([...STEPS, step]) });

  test.each(["Money back", "Refunds"])("removing ours leaves their step %s alone", async (name) => {
    const shop = await guarded(STEPS);
    for (const words of ["start mail", "add Refunds", "set-notes refunds Mine", "remove refunds"])
      await shop.tell(`/project ${words}`);

    await landTheirs(shop, { ...THEIRS, name });
    await shop.expectSettled();
    await merge(shop);

    expect([stepsOn(shop).slice(4), withdrawals(shop)]).toEqual([[{ ...THEIRS, name }], []]);
  });

  test("commands follow ours to its new id, and later ones can tell the two apart", async () => {
    const shop = await guarded(STEPS);
    await shop.tell("/project add Refunds\n/project start refunds");
    await shop.tell("/project rename refunds Returns");
    await shop.tell("/project set-deps docs refunds");

    await landTheirs(shop);
    await shop.tell("/project set refunds priority high");
    await shop.tell("/project set-notes refunds-2 Mine");
    await shop.expectSettled();
    await merge(shop);

    expect(stepsOn(shop).slice(3)).toEqual([
      expect.objectContaining({ deps: ["refunds-2"] }),
      { ...THEIRS, priority: "high" },
      expect.objectContaining({ id: "refunds-2", name: "Returns", status: "in_progress", notes: "Mine" }),
    ]);
  });

  test("commands are withdrawn with an `add` that asked for that id", async () => {
    const shop = await guarded(STEPS);
    await shop.tell("/project add Refunds --id refunds");
    await shop.tell("/project set-notes refunds Mine");

    await landTheirs(shop);

    expect(branches(shop)).toEqual([]);
    expect(withdrawals(shop)).toEqual([expect.stringMatching(/belongs to.*was not added.*set-notes/s)]);
  });
});

describe("a completion that rests on another plan's step", () => {
  const app = (deps) => ({
    [pathOf("app")]: planText([
      { id: "ui", deps },
      { id: "form", parent: "ui" },
    ]),
  });
  async function completed() {
    const shop = await guarded(STEPS, { files: app(["shop/cart"]) });
    await shop.tell("/project complete cart");
    await shop.tell("/project complete app/form Built it");
    return shop;
  }

  test("stays when that step is reopened, and its pull request merged", async () => {
    const shop = await completed();
    await shop.tell("/project reopen cart One more fix");

    await merge(shop);

    expect([shop.step("cart").state, shop.step("form").state, withdrawals(shop)]).toEqual([
      "open",
      "closed",
      [],
    ]);
    await merge(shop, "stepsync-commands/app");
    expect(parse(shop.plan(pathOf("app"))).steps[1]).toMatchObject({ status: "done", summary: "Built it" });
    await shop.expectSettled();
  });

  test("is withdrawn when it is given a dependency that was never done", async () => {
    const shop = await completed();

    await shop.land(app(["shop/cart", "shop/mail"]));

    expect([shop.step("form").state, withdrawals(shop)]).toEqual([
      "open",
      [expect.stringContaining("Build mail")],
    ]);
  });
});
