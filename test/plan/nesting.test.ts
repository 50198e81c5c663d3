import { expect, test } from "vitest";
import { PLAN, planText, project } from "../support/project.ts";

const shop = (steps, rest = {}) => project({ [PLAN]: planText(steps, rest) });
const FAMILY = [
  { id: "cart" },
  { id: "pay", deps: ["cart"] },
  { id: "card", parent: "pay" },
  { id: "cvc", parent: "card" },
];

test("children wait with their parent, and the parent waits for them", async () => {
  const repo = shop(FAMILY);
  expect((await repo.run("start", "cvc")).err).toContain("It waits on step 1");
  expect((await repo.json("complete", "cart")).freed).toEqual(["cvc"]);
  expect((await repo.run("complete", "pay")).err).toContain("its part step 3");
  expect((await repo.json("complete", "cvc")).freed).toEqual(["card"]);
  expect((await repo.json("complete", "card")).freed).toEqual(["pay"]);
  expect(repo.read().match(/deps/g)).toHaveLength(1);
});

const FINISHED = [{ id: "cart" }, ...FAMILY.slice(1).map((step) => ({ ...step, deps: [], status: "done" }))];

test.each([
  ["reopen card"],
  ["set-status card pending"],
  ["set card status in_progress"],
  ["set cart parent pay"],
  ["add Refund --parent pay"],
])("`%s` says once that the parent stays done", async (command) => {
  const repo = shop(FINISHED);
  const { out } = await repo.run(...command.split(" "));
  expect(out.match(/^It is part of.*/gm)).toEqual([
    "It is part of step 2 (Build pay), which stays done. To reopen it, use `stepsync reopen pay`.",
  ]);
  expect(await repo.states()).toMatchObject({ pay: "done" });
});

test("reopening a step names each done step above it, and later commands do not", async () => {
  const repo = shop(FINISHED);
  expect((await repo.run("reopen", "cvc")).out).toContain("`stepsync reopen card, pay`");
  expect((await repo.run("hold", "cvc", "Legal")).out).not.toContain("done");
  expect((await repo.run("reopen", "card,", "pay")).out).not.toContain("done");
  expect(await repo.states()).toMatchObject({ pay: "blocked", card: "blocked" });
});

test.each([
  [["hold", "pay", "Legal"], "held", "release", 4],
  [["defer", "pay"], "deferred", "reopen", 4],
  [["cancel", "pay"], "canceled", "reopen", 1],
])("%j holds for all below, without being written there", async (command, state, undo, total) => {
  const repo = shop([{ id: "cart", status: "done" }, ...FAMILY.slice(1)]);
  await repo.run(...command);
  expect(await repo.states()).toMatchObject({ card: state, cvc: state });
  expect((await repo.json("status")).plans[0].total).toBe(total);
  expect((await repo.run("start", "cvc")).code).toBe(1);
  expect((await repo.run(undo, "cvc")).out).toContain("step 2 (Build pay)");
  expect((await repo.json("export")).steps[3]).toEqual({
    ...FAMILY[3],
    name: "Build cvc",
    status: "pending",
  });
  await repo.run(undo, "pay");
  expect((await repo.states()).cvc).toBe("ready");
});

test("ordered phases wait in turn, but not for canceled or optional steps", async () => {
  const steps = [
    { id: "a", phase: "One" },
    { id: "b", phase: "Two" },
    { id: "c", phase: "One", status: "canceled" },
    { id: "d", phase: "One", optional: true },
    { id: "e", phase: "Three" },
    { id: "f", parent: "e" },
    { id: "g" },
  ];
  const repo = shop(steps, { order: "phases" });
  expect(await repo.states()).toMatchObject({ a: "ready", b: "blocked", f: "blocked", g: "ready" });
  expect((await repo.run("complete", "b")).err).toContain('It waits on the phase "One"');
  expect((await repo.json("complete", "a")).freed).toEqual(["b"]);
  expect((await repo.json("complete", "b")).freed).toEqual(["f"]);
});

test("next goes by priority, then by what is started, then by the chain behind a step or its parent", async () => {
  const repo = shop([
    { id: "plain" },
    { id: "head" },
    { id: "part", parent: "head" },
    { id: "tail", deps: ["head"], priority: "low" },
    { id: "begun", status: "in_progress" },
    { id: "rest", parent: "begun" },
    { id: "urgent", priority: "High", labels: "bug, ui" },
  ]);
  expect(await repo.json("next")).toMatchObject({
    reason: "its priority is high",
    step: { labels: ["bug", "ui"] },
  });
  const order = [];
  for (let turn = 0; turn < 4; turn++)
    order.push((await repo.json("complete", (await repo.json("next")).step.id)).step.id);
  expect(order).toEqual(["urgent", "rest", "begun", "part"]);
});

test.each([
  [[{ id: "a", parent: "b" }], {}, /cannot have the parent "b": there is no such step/],
  [
    [
      { id: "a", parent: "b" },
      { id: "b", parent: "a" },
    ],
    {},
    /part of itself/,
  ],
  [[{ id: "a" }, { id: "b", parent: "a", deps: ["a"] }], {}, /wait on each other/],
  [
    [
      { id: "a", deps: ["c"] },
      { id: "b", parent: "a" },
      { id: "c", deps: ["b"] },
    ],
    {},
    /wait on each other/,
  ],
  [
    [
      { id: "a", phase: "1", deps: ["b"] },
      { id: "b", phase: "2" },
    ],
    { order: "phases" },
    /wait on each other/,
  ],
  [
    Array.from({ length: 22 }, (_, n) => ({ id: `s${n}`, parent: n ? `s${n - 1}` : "" })),
    {},
    /at most 20 deep/,
  ],
])("a plan that could never be finished is invalid (%#)", async (steps, rest, message) => {
  expect(await shop(steps, rest).run("check")).toMatchObject({
    code: 1,
    out: expect.stringMatching(message),
  });
});

test("a priority or an order that means nothing only warns", async () => {
  const { warnings } = await shop([{ id: "a", priority: "soon" }], { order: "any" }).json("status");
  expect(warnings.map(({ cause }) => cause)).toEqual([
    expect.stringContaining('"any"'),
    expect.stringContaining('"soon"'),
  ]);
});

test.each([
  ["order: phases\n", "", "no longer in order"],
  ["    parent: card\n", "", 'no longer part of "card"'],
  ["    parent: card\n", "$&    optional: true\n", "made optional"],
])("a locked plan is weakened by a change to %j", async (old, now, message) => {
  const repo = shop(FAMILY, { locked: true, order: "phases" });
  repo.commit();
  repo.write({ [PLAN]: repo.read().replace(old, now) });
  expect(await repo.run("check", "--base", "HEAD")).toMatchObject({
    code: 1,
    out: expect.stringContaining(message),
  });
});

test("add takes a parent, and a parent cannot be removed from under its children", async () => {
  const repo = shop([{ id: "pay" }]);
  await repo.run("add", "Card", "--parent", "1");
  expect((await repo.run("show", "card")).out).toContain("Part of: step 1 (Build pay)");
  expect((await repo.run("remove", "pay", "--force")).code).toBe(1);
});

test.each([
  ["pay 1", "pay card cvc cart ship"],
  ["pay 5", "cart ship pay card cvc"],
  ["pay --after ship", "cart ship pay card cvc"],
  ["pay --before cart", "pay card cvc cart ship"],
  ["pay --after pay", "cart pay card cvc ship"],
  ["cart --after pay", "pay card cvc cart ship"],
])("move %s keeps a family together", async (words, order) => {
  const repo = shop([...FAMILY, { id: "ship" }]);
  expect((await repo.run("move", ...words.split(" "))).code).toBe(0);
  expect((await repo.json("export")).steps.map(({ id }) => id).join(" ")).toBe(order);
});

test("a child that stands apart names its parent", async () => {
  const { out } = await shop([...FAMILY, { id: "tax", parent: "cart" }]).run("status");
  expect(out.match(/.*part of.*/g)).toEqual([expect.stringMatching(/\[tax\] · ready, part of 1$/)]);
});

test("a parent is removed only after its parts", async () => {
  const repo = shop(FAMILY);
  expect((await repo.run("remove", "card", "--force")).err).toContain("it is the parent of step 4");
  expect((await repo.run("remove", "card,cvc")).code).toBe(0);
  expect(await repo.states()).toEqual({ cart: "ready", pay: "blocked" });
});
