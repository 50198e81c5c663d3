import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { parseCommands } from "../../shared/commands/comment.ts";
import { runRemotely } from "../../shared/mirror/commands/remote.ts";
import { plainText } from "../../shared/render/text.ts";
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

async function remotely(shop, text, more = {}) {
  const [invocation] = parseCommands([{ text, below: [] }]);
  const context = { prefix: "stepsync", actor: () => "developer", today: "2026-01-01", ...more };
  return plainText((await runRemotely(shop.client("write-developer"), invocation, context, 0)).lines);
}

const ourNumber = (shop) => `#${shop.ourPull().number}`;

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

  test.each([
    ["first", 15, 50],
    ["last", 0, 35],
  ])("when that is renamed and loses its %s steps, as its issues do", async (_, from, to) => {
    const steps = Array.from({ length: 50 }, (_, index) => ({ id: `part-${index}` }));
    const shop = await guarded(steps);
    await shop.tell("/project complete part-20");

    await shop.land({ [PLAN]: null, [pathOf("store")]: planText(steps.slice(from, to)) });

    expect([branches(shop), withdrawals(shop)]).toEqual([["store"], []]);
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

  test("two steps of one name are both added", async () => {
    const shop = await guarded(STEPS);
    for (const notes of ["Cards", "Cash"]) await shop.tell(`/project add Refunds --notes ${notes}`);

    await landTheirs(shop);

    expect(stepsOn(shop, BRANCH).slice(5)).toMatchObject([
      { id: "refunds-2", notes: "Cards" },
      { id: "refunds-3", notes: "Cash" },
    ]);
    await shop.expectSettled();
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

describe("progress after a change that awaits merging", () => {
  test.each([
    ["remove docs", "complete docs Wrote it", "no longer in the plan"],
    ["remove docs", "add-comment docs Soon", "no longer in the plan"],
    ["set-outputs docs src/docs.ts", "complete docs", "Outputs are missing"],
    ["set-deps docs pay", "complete docs", "It waits on step 2"],
    ["set-deps docs pay", "start docs", "It waits on step 2"],
    ["add Index --parent docs", "complete docs", 'its part the step "Index"'],
    ["complete docs --force", "start docs", "it is done"],
    ["start pay --force", "start pay", "asked for already"],
    ["archive --force", "start docs", "is archived"],
  ])("`%s` has `%s` refused, naming the pull request", async (earlier, later, reason) => {
    const shop = await guarded(STEPS);
    await shop.tell(`/project ${earlier}`);
    const head = shop.repo.head(BRANCH);

    const reply = await shop.tell(`/project ${later}`);

    expect(reply).toMatch(new RegExp(`❌.*${reason}.*await merging in ${ourNumber(shop)}`, "s"));
    expect([shop.repo.head(BRANCH), shop.step("docs").state]).toEqual([head, "open"]);
  });

  test.each([
    ["start pay --force", "save pay --done Half", "pay", { checkpoint: { done: "Half" } }],
    ["complete cart --force", "start pay", "pay", { status: "in_progress" }],
    ['set-deps pay ""', "complete pay Paid", "pay", { summary: "Paid" }],
    ["rename docs Guide\n/project start docs", "cancel docs", "docs", { name: "Guide", status: "canceled" }],
    ["remove docs\n/project add Docs", "add-comment docs Soon", "docs", { comments: [{ text: "Soon" }] }],
  ])("`%s` has `%s` wait its turn", async (earlier, later, id, fields) => {
    const shop = await guarded(STEPS);
    await shop.tell(`/project ${earlier}`);

    expect(await shop.tell(`/project ${later}`)).toContain(`awaits merging in ${ourNumber(shop)}`);

    await merge(shop);
    expect([stepsOn(shop).find((step) => step.id === id), withdrawals(shop)]).toMatchObject([fields, []]);
  });

  test.each([
    "rename docs Guide",
    "set-notes docs Be brief",
    "set docs priority high",
    "move docs 1",
    "remove mail",
    "add Index --deps docs",
    "new blog",
    "set-deps docs pay:related",
  ])("`%s` holds none up", async (earlier) => {
    const shop = await guarded(STEPS);
    await shop.tell(`/project ${earlier}`);

    for (const words of ["start 4", "save 4 --done Half", "complete 4 Wrote it"])
      expect(await shop.tell(`/project ${words}`)).toContain("counts from now");

    expect(shop.step("docs").state).toBe("closed");
    await shop.expectSettled();
  });

  test("a refusal that has nothing to do with it does not name it", async () => {
    const shop = await guarded(STEPS);
    await shop.tell("/project move docs 1");

    const reply = await shop.tell("/project start pay");

    expect(reply).toMatch(/Cannot start step 2.*waits on step 1/s);
    expect(reply).not.toContain("merging");
  });

  test.each(["remove docs", "set-outputs docs src/docs.ts", "set docs --name Guide --summary Early"])(
    "a completion by a merge counts in spite of `%s`, as its check foretold",
    async (earlier) => {
      const shop = await guarded(STEPS);
      await shop.tell(`/project ${earlier}`);
      shop.maintainer.push({ "a.txt": "work" }, { branch: "work" });
      const pull = shop.maintainer.openPull({ head: "work", body: `Closes #${shop.step("docs").number}` });
      const { reviews } = await shop.handle(shop.github.webhooks.last("pull_request"));

      shop.maintainer.merge(pull.number, { method: "squash" });
      await shop.handle(shop.github.webhooks.last("push"));

      expect([reviews[0].verdict.passed, shop.step("docs").state]).toEqual([true, "closed"]);
      const warning = `await merging in ${ourNumber(shop)} would not allow this`;
      expect(shop.step("docs").comments.at(-1).body.includes(warning)).toBe(!earlier.includes("Guide"));
      await shop.expectSettled();
    },
  );

  test("an agent is given a step that will stay ready, and no claim that would only wait", async () => {
    const shop = await guarded(STEPS);
    await shop.tell('/project set-deps pay ""\n/project set-deps cart docs');
    const agent = { owner: "agent-1", actor: () => "agent-1" };

    await expect(remotely(shop, "start pay", agent)).rejects.toThrow(
      `/pull/${shop.ourPull().number} is merged`,
    );
    expect(await remotely(shop, "next --start", agent)).toMatch(/Started step 4.*counts from now/s);
  });

  test("an agent that it stops is not offered `--force`", async () => {
    const shop = await guarded(STEPS);
    await shop.tell("/project set-deps mail docs");

    const refusal = await remotely(shop, "start mail", { isAgent: true }).catch(({ message }) => message);

    expect(refusal).toMatch(/waits on step 4.*await merging/s);
    expect(refusal).not.toContain("--force");
  });

  test.each(["remove cart --force", "add Basket\n/project set-deps cart basket"])(
    "`next --start` passes over a step that is ready only after `%s`",
    async (earlier) => {
      const shop = await guarded(STEPS);
      await shop.tell(`/project ${earlier}`);

      expect(await shop.tell("/project next --start")).toMatch(/Started step 3.*counts from now/s);
    },
  );
});

describe("a change to the work after another", () => {
  const undoIn = (reply) =>
    reply
      .slice(reply.indexOf("To undo this"))
      .match(/\/project [^`\n]*/g)
      .join("\n");

  test.each(["docs", "mail"])("the removal of %s can be undone as its reply says", async (id) => {
    const shop = await guarded(STEPS);
    await shop.tell("/project save mail --done Half");
    const before = stepsOn(shop, BRANCH);

    const reply = await shop.tell(undoIn(await shop.tell(`/project remove ${id}`)));

    expect(reply).not.toContain("❌");
    await merge(shop);
    expect(stepsOn(shop)).toMatchObject(before);
    expect(shop.steps().map(({ state }) => state)).toEqual(Array(4).fill("open"));
  });

  test("`set-notes` quotes the edit that it replaces, and a later edit is told what will work", async () => {
    const shop = await guarded(STEPS);
    async function retype(text) {
      const { number, body } = shop.step("cart");
      await shop.github.clock.sleep(62_000);
      shop.maintainer.edit(number, { body: body.replace("First notes.", text) });
      await shop.sync();
      return shop.step("cart").comments.at(-1).body;
    }
    await retype("Edited once");

    const reply = await shop.tell("/project set-notes cart Replaced");
    expect(reply).toContain("Its notes were: Edited once");
    expect(undoIn(reply)).toBe("/project set cart --notes 'Edited once'");

    expect(await retype("Edited again")).toMatch(
      new RegExp(`awaits merging in ${ourNumber(shop)}.*Replaced.*/project set-notes.*Edited again`, "s"),
    );
    await shop.say(shop.step("cart").number, "/project set-notes Edited again");
    expect(shop.stored("notes", BRANCH)[0]).toBe("Edited again");
  });

  test("replies give the numbers that people see", async () => {
    const shop = await guarded(STEPS);
    await shop.tell("/project add Refunds --after cart");

    for (const name of ["Guide", "Build docs"])
      expect(await shop.tell(`/project rename 4 ${name}`)).toContain(`step 4 (${name})`);
  });

  test("a number in a comment's later line means what its earlier lines have made it", async () => {
    const shop = await guarded(STEPS);
    await shop.tell("/project rename cart Basket");

    await shop.tell("/project move docs 1\n/project hold 1 Legal");

    expect(stepsOn(shop, BRANCH)[0]).toMatchObject({ id: "docs", hold: "Legal" });
  });

  test.each(["remove docs", "rename docs Guide"])(
    "`%s` given twice names the pull request",
    async (words) => {
      const shop = await guarded(STEPS);
      await shop.tell(`/project ${words}`);

      expect(await shop.tell(`/project ${words}`)).toMatch(new RegExp(`Nothing to do.*${ourNumber(shop)}`));
    },
  );
});

test("a command from a terminal has its text quoted when it is withdrawn", async () => {
  const shop = await guarded(STEPS);
  for (const text of [
    "add Refunds --notes 'Within a week'",
    "set-notes docs Be brief",
    "complete cart Sums add up",
  ])
    await remotely(shop, text);

  shop.maintainer.close(shop.ourPull().number);
  await shop.sync();

  expect(withdrawals(shop)).toEqual(
    ["notes: Within a week", "summary: Sums add up", "notes: Be brief"].map((text) =>
      expect.stringMatching(new RegExp(text, "s")),
    ),
  );
});

describe("a step's namesake does not stand in for it", () => {
  const TWINS = ["a", "b"].map((id) => ({ id, name: "Write tests" }));

  test.each(["remove a", "complete a"])("`%s` after its removal, which awaits merging", async (words) => {
    const shop = await guarded(TWINS);
    await shop.tell("/project remove a");

    expect(await shop.tell(`/project ${words}`)).toMatch(/❌|Nothing to do/);

    expect([stepsOn(shop, BRANCH), shop.step("a").state]).toEqual([[TWINS[1]], "open"]);
  });

  test.each(["remove a", "complete a"])("`%s` before its removal from the default branch", async (words) => {
    const shop = await guarded(TWINS);
    await shop.tell(`/project ${words}`);

    await shop.land({ [PLAN]: planText([TWINS[1]]) });

    expect([branches(shop), shop.step("b").state]).toEqual([[], "open"]);
  });
});
