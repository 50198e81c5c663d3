import { expect, test } from "vitest";
import { parse } from "yaml";
import { synced } from "../support/hub.ts";
import { PLAN, planText, project } from "../support/project.ts";

const STEPS = [{ id: "cart", outputs: ["src/cart.ts"] }, { id: "docs" }, { id: "ship" }];
const shop = (steps = STEPS) => project({ [PLAN]: planText(steps) });

test.each([
  ["add Parser --outputs a.ts b.ts", 2, "is a second"],
  ["add Parser --deps cart docs", 2, "is a second"],
  ["complete 1 --force=no", 1, "missing"],
  ["complete 1 --force False", 1, "missing"],
  ["complete 1 --force=maybe", 2, "takes no value"],
  ["complete 2 9", 2, "only steps that are there"],
  ["complete 2, 9", 2, "only steps that are there"],
  ["cancel 2 and 9", 2, "only steps that are there"],
  ["complete 2, 3 tests added", 2, "where the list of steps ends"],
  ["complete ship docs", 2, "`ship, docs`, or the summary after `--summary`"],
  ["complete 3 2", 2, "could be a step, or the summary"],
  ["complete ship docs and cart --force", 2, "could be a step, or the summary"],
  ["complete ship, cart docs --force", 2, "could be a step, or the summary"],
  ["cancel ship docs", 2, "could be a step, or the reason"],
  ["defer ship docs", 2, "could be a step, or the reason"],
  ["complete 2, 1", 1, "missing"],
  ["complete 2 -f", 2, "two dashes"],
  ["status shop", 2, "--plan"],
])("%s changes nothing", async (words, code, said) => {
  const repo = shop();

  expect(await repo.run(...words.split(" "))).toMatchObject({ code, err: expect.stringContaining(said) });
  expect(repo.read()).toBe(planText(STEPS));
});

test.each(["complete step 2", "complete 2.", "complete 2 --plan shop 3 pages written"])(
  "%s completes step 2",
  async (words) => {
    const repo = shop();
    await repo.run(...words.split(" "));
    expect(await repo.states()).toEqual({ cart: "ready", docs: "done", ship: "ready" });
  },
);

test.each([
  ["complete ship --summary docs", [undefined, "done"], "docs"],
  ["complete ship, docs", ["done", "done"], undefined],
  ["complete ship docs --summary Both", ["done", "done"], "Both"],
  ["start ship docs", ["in_progress", "in_progress"], undefined],
])("%s has one reading", async (words, statuses, summary) => {
  const repo = shop();
  await repo.run(...words.split(" "));
  const [, docs, ship] = parse(repo.read()).steps;
  expect([docs.status, ship.status, ship.summary]).toEqual([...statuses, summary]);
});

const PARSERS = [
  { id: "read", name: "Parse CSV" },
  { id: "parse-dates", name: "Calendar" },
  { id: "old", status: "canceled" },
];

test.each([
  [["start", "dates"], PARSERS, "Did you mean `parse-dates`?"],
  [["start", "Parse CSV"], PARSERS, "Did you mean `read`?"],
  [["start", "parse"], PARSERS, "Did you mean `read`, `parse-dates`?"],
  [["start", "payment"], PARSERS, "It has 3 steps."],
  [["archive"], PARSERS, "2 unfinished steps: step 1 (Parse CSV), step 2 (Calendar)."],
  [["next"], [], "no steps yet. Add one with `stepsync add NAME`."],
  [["next"], PARSERS.slice(2), "Every step is canceled."],
])("%j says what to do instead (%#)", async (argv, steps, said) => {
  const repo = shop(steps);
  const { out, err } = await repo.run(...argv);
  expect(out + err).toContain(said);
  expect(repo.read()).toBe(planText(steps));
});

test("the fix for deps without brackets can be pasted", async () => {
  const text = planText([{ id: "cli" }, { id: "docs" }, { id: "ship", deps: "cli, docs" }]);
  const repo = project({ [PLAN]: text });
  const [, fix] = /Write (.*) to make it a list/.exec((await repo.run("check")).out);
  repo.write({ [PLAN]: text.replace("deps: cli, docs", fix) });
  expect(await repo.states()).toEqual({ cli: "ready", docs: "ready", ship: "blocked" });
});

test.each(["reopen", "release"])("%s on a step in progress says how to undo its start", async (command) => {
  const repo = shop();
  await repo.run("start", "docs");
  const [, words] = /To undo its start, use `stepsync (.*)`/.exec((await repo.run(command, "docs")).out);
  await repo.run(...words.split(" "));
  expect((await repo.states()).docs).toBe("ready");
});

test("outputs that the shell has expanded stay separate", async () => {
  const repo = shop();
  await repo.run("set-outputs", "2", "a.md", "my notes.md");
  expect(parse(repo.read()).steps[1].outputs).toEqual(["a.md", "my notes.md"]);
});

test("a dependency that is one step's position and another's id is refused", async () => {
  expect((await shop([{ id: "2" }, { id: "b" }]).run("add", "C", "--deps", "2")).err).toContain("shop/b");
});

test("an agent that says who it is passes over another's step, and cannot replace its checkpoint", async () => {
  const repo = shop([{ id: "cart", status: "in_progress", owner: "first" }, { id: "docs" }]);
  const second = (...argv) => repo.runWith({ env: { STEPSYNC_OWNER: "second" } }, ...argv);

  expect((await repo.run("next")).out).toContain("belongs to first");
  expect((await second("next")).out).toContain("step 2");
  for (const view of ["brief", "status"])
    expect((await second(view)).out).toContain("Next: `stepsync start docs`");
  expect(await second("save", "1", "--done", "Mine")).toMatchObject({
    code: 1,
    err: "Cannot save step 1 (Build cart): it belongs to first.\n",
  });
});

test("the loop's agent need not name its plan", async () => {
  const repo = shop();
  expect((await repo.run("new", "other")).out).toContain("now mean this one");

  await repo.runWith({ env: { STEPSYNC_PLAN: `${repo.root}/${PLAN}` } }, "complete", "docs");

  expect((await repo.states("--plan", "shop")).docs).toBe("done");
});

test("after an import, switch is offered, and an id that only one plan has needs no plan", async () => {
  const repo = shop();
  repo.write({ "TODO.md": "- [ ] Report\n- [ ] Docs\n" });
  expect((await repo.run("import", "TODO.md")).out).toContain("`stepsync switch TODO`");

  for (const words of ["brief", "next", "start docs", "start 1"])
    expect(await repo.run(...words.split(" "))).toMatchObject({
      code: 2,
      err: expect.stringContaining("`stepsync switch NAME`: `TODO`, `shop`"),
    });
  await repo.run("start", "report");
  expect(await repo.states("--plan", "todo")).toEqual({ report: "in_progress", docs: "ready" });

  await repo.run("switch", "todo");
  expect(await repo.run("start", "ship")).toMatchObject({
    code: 2,
    err: expect.stringContaining("Did you mean `shop/ship`?"),
  });
});

test("another tool's file is offered by doctor, and named in its brief's command", async () => {
  const repo = project({ "feature_list.json": '[{"title": "Cart", "passes": false}]' });

  expect((await repo.run("doctor")).out).toContain('sources: ["feature_list.json"]');
  expect((await repo.run("brief", "--file", "feature_list.json")).out).toContain(
    "complete cart --file feature_list.json",
  );
});

test("on a step's issue, text that starts like another step is refused with both readings", async () => {
  const repo = await synced(STEPS);
  const [head, { number }] = [repo.repo.head(), repo.step("ship")];

  for (const words of ["complete docs are updated", "complete 2 files changed", "hold docs first"])
    expect(await repo.say(number, `/project ${words}`)).toEqual([expect.stringContaining("`shop/docs`")]);
  expect(repo.repo.head()).toBe(head);

  await repo.say(number, '/project complete "docs are updated"\n/project complete shop/docs All new');
  expect(parse(repo.plan()).steps.map(({ summary }) => summary)).toEqual([
    undefined,
    "All new",
    "docs are updated",
  ]);
});

test.each([
  "Done: a\nTODO: b\nNote: c: d",
  "## Done\na\n## Next steps\nb\n**Notes**\nc: d",
  "已完成：a\n剩余：b\n备注：c: d",
])("save files %j under the right headings", async (text) => {
  const repo = await synced([{ id: "cart", status: "in_progress" }]);
  await repo.say(1, `/project save 1\n${text}`);
  expect(parse(repo.plan()).steps[0].checkpoint).toEqual({ done: "a", remaining: "b", notes: "c: d" });
});

test("a mistyped setting closes no issue", async () => {
  const repo = await synced(STEPS, {
    files: { "TODO.md": "- [ ] Write\n", ".github/stepsync.yml": "sources: [TODO.md]\n" },
  });

  const { reviews } = await repo.push({ ".github/stepsync.yml": "source: [TODO.md]\n" });

  expect(reviews[0].verdict.passed).toBe(false);
  expect(repo.repo.issues().filter(({ state }) => state === "closed")).toEqual([]);
});
