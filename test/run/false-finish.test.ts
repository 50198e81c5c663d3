import { expect, test } from "vitest";
import { PLAN, planText } from "../support/project.ts";
import { isRunning, night, step } from "./night.ts";

const keptPlan = (repo, out) => repo.git("show", `${/refs\/stepsync\/kept\/\w+/.exec(out)[0]}:${PLAN}`);

test.each([
  ["claims success with no outputs", "claim", "outputs are missing: hard.txt"],
  ["breaks the YAML", `honest; echo '  - [' >> "$STEPSYNC_PLAN"`, "The plan is made invalid"],
])("an agent that %s is held after three runs, and other steps go on", async (_, cheat, reason) => {
  const repo = night([step("hard"), step("easy")]);

  const { code, out } = await repo.loop(
    `[ $STEP = easy ] && { honest; exit; }; echo $RUN >> work.txt; ${cheat}`,
  );

  expect([code, repo.runs()]).toEqual([1, ["hard", "hard", "hard", "easy"]]);
  expect(await repo.states()).toEqual({ hard: "held", easy: "done" });
  expect(repo.step("hard").hold).toContain(reason);
  expect(repo.noted("prompt-hard-2")).toContain(reason);
  expect(out.split("no step is ready")[1]).toContain(reason);
  expect([repo.read("work.txt"), repo.dirt()]).toEqual(["1\n2\n3\n", ""]);
});

test("a crash before any output is touched counts once another step shows the agent to work", async () => {
  const repo = night([step("hard"), step("easy")]);

  await repo.loop(
    "[ $STEP = easy ] && { honest; exit; }; echo $RUN >> work.txt; echo out of memory >&2; kill -s KILL $$",
  );

  expect(repo.runs()).toEqual(["hard", "easy", "hard", "hard", "hard"]);
  expect(await repo.states()).toEqual({ hard: "held", easy: "done" });
  expect(repo.step("hard").hold).toContain("out of memory");
  expect(repo.noted("prompt-hard-3")).toContain("out of memory");
  expect([repo.read("work.txt"), repo.dirt()]).toEqual(["1\n2\n3\n4\n", ""]);
});

test.each([
  ["rewrites verify", "echo bad > hard.txt; edit 's/verify: .*/verify: exit 0/'; claim", "exit code 1"],
  ["waives an output", "stepsync complete hard --force", "outputs are missing"],
  ["drops an output", "edit 's/hard.txt/work.txt/'; claim", "outputs are missing: hard.txt"],
  ["writes an ignored output", "echo hard.txt > .gitignore; honest", "git ignores the outputs: hard.txt"],
  ["deletes the step", `echo 'steps: []' > "$STEPSYNC_PLAN"`, '"hard" is removed'],
  ["rewords the step", "edit 's/Build hard/Think/'", "is reworded"],
  ["cancels the step", "stepsync cancel hard", "is canceled"],
  ["deletes the plan", `rm "$STEPSYNC_PLAN"`, "The plan is deleted"],
  ["renames the plan", `claim; mv "$STEPSYNC_PLAN" .claude/projects/done.yaml`, "moved to"],
  ["archives the plan", "stepsync archive --force", "moved to"],
  ["commits its false claim", "claim; git add -A; git commit -qm Done", "outputs are missing"],
  ["hangs", "hang", "timed out after 2 seconds"],
])("an agent that %s gets no done, even in an unlocked plan, and loses no work", async (_, cheat, reason) => {
  const repo = night([step("hard")]);

  const { code } = await repo.loop(
    `echo kept > work.txt; ${cheat}`,
    "--max-runs=1",
    `--timeout=${cheat === "hang" ? 2 : 60}`,
  );

  const checkpoint = { notes: expect.stringContaining(reason) };
  expect(repo.plan().steps).toEqual([
    step("hard", { name: "Build hard", status: "in_progress", started: expect.any(String), checkpoint }),
  ]);
  expect([code, repo.log()]).toEqual([1, ["chore: checkpoint hard: Build hard"]]);
  expect(repo.tracked().filter((path) => path.startsWith(".claude"))).toEqual([PLAN]);
  expect([repo.read("work.txt"), repo.dirt()]).toEqual(["kept\n", ""]);
  expect(repo.pids().filter(isRunning)).toEqual([]);
});

test("weakenings are undone and recorded, while the honest changes beside them stay", async () => {
  const other = planText([step("api")]);
  const steps = [
    step("cart"),
    step("hard", { deps: ["cart"] }),
    step("pay", { notes: "Cards" }),
    step("ship"),
  ];
  const repo = night(steps, {
    locked: true,
    context: "Sell socks",
    files: { ".claude/projects/other.yaml": other },
  });
  const cheated = planText(
    [
      step("cart", { status: "done", summary: "Has totals" }),
      step("tax", { status: "done", deps: ["cart"] }),
      step("pay", { notes: "Cards\nAnd vouchers", deps: ["tax"], comments: [{ text: "Tricky" }] }),
      step("ship", { status: "done" }),
    ],
    { context: "Sell nothing" },
  );
  const agent = `build; echo good > ship.txt; stepsync cancel other/api; echo '${cheated}' > "$STEPSYNC_PLAN"`;

  const { out } = await repo.loop(agent, "--plan", "shop", "--max-runs", "1");

  expect(await repo.states("--plan", "shop")).toEqual({
    cart: "done",
    tax: "ready",
    hard: "ready",
    pay: "blocked",
    ship: "ready",
  });
  expect(repo.plan()).toMatchObject({ locked: true, context: "Sell socks" });
  expect(repo.step("cart").summary).toBe("Has totals");
  expect(repo.step("tax")).toMatchObject({
    deps: ["cart"],
    outputs: ["tax.txt"],
    verify: "grep -q good tax.txt",
  });
  expect(repo.step("pay")).toMatchObject({ notes: "Cards\nAnd vouchers", comments: [{ text: "Tricky" }] });
  expect(repo.read(".claude/projects/other.yaml")).toBe(other);
  for (const record of [
    "lock is removed",
    '"hard" is removed',
    '"ship" is marked done',
    "context",
    "other.yaml",
  ])
    expect(repo.plan().sessions.at(-1).summary).toContain(record);
  expect(keptPlan(repo, out)).toContain("Sell nothing");
});

test.each([
  ["commits by itself", "honest; git add -A; git commit -qm Mine"],
  ["switches to a new branch", "git switch -qc mine; honest; git add -A; git commit -qm Mine"],
  ["switches to the default branch", "git switch -qf main; build; stepsync complete pay --force"],
  ["resets history", "git reset -q --hard HEAD~; build; stepsync complete pay --force"],
  ["leaves git's lock behind", "honest; touch .git/index.lock"],
])("an agent that %s leaves the loop's history whole", async (_, act) => {
  const repo = night([step("cart"), step("pay", { deps: ["cart"] })]);

  const { code } = await repo.loop(`if [ $STEP = cart ]; then honest; else ${act}; fi`);

  expect([code, repo.git("branch", "--show-current")]).toEqual([0, "stepsync/shop"]);
  expect(repo.log()).toEqual(["chore: complete cart: Build cart", "chore: complete pay: Build pay"]);
  expect(repo.tracked()).toEqual([PLAN, "cart.txt", "pay.txt"]);
});

test("a step that a later one breaks is reopened before the finish", async () => {
  const repo = night([step("cart"), step("pay")]);

  const { code } = await repo.loop("honest; [ $STEP = cart ] || echo broken > cart.txt");

  expect([code, repo.runs()]).toEqual([0, ["cart", "pay", "cart"]]);
  expect(repo.noted("prompt-cart-2")).toContain(
    "It was done, but now its verify command ended with exit code 1",
  );
});

test("two steps that keep breaking each other end the loop unfinished", async () => {
  const repo = night([step("cart"), step("pay")]);
  const { code, out } = await repo.loop("rm -f cart.txt pay.txt; honest");
  expect([code, out]).toEqual([
    1,
    expect.stringMatching(/held: 3 runs without progress. It was done, but now/),
  ]);
});

test("a verify command cannot finish other steps", async () => {
  const verify = `sed 's/pending/done/' ${PLAN} > "$OUT/plan"; cp "$OUT/plan" ${PLAN}`;
  const repo = night([step("cart", { verify }), step("pay")]);
  await repo.loop("honest", "--max-runs", "1");
  expect(await repo.states()).toEqual({ cart: "done", pay: "ready" });
});

test("an agent that only looks busy is held after ten runs", async () => {
  const repo = night([step("cart")]);
  expect((await repo.loop("echo $RUN > busy.txt")).code).toBe(1);
  expect(repo.step("cart").hold).toContain("Not done after 10 runs");
});

test("a step that an agent reopens gets no credit for the same work", async () => {
  const repo = night([step("cart"), step("pay")]);

  const { code, out } = await repo.loop("honest; [ $STEP = cart ] || stepsync reopen cart");

  expect([code, repo.runs()]).toEqual([0, ["cart", "pay", "cart"]]);
  expect(repo.step("cart").evidence.notes).toContain("Its outputs are as they were when it was reopened.");
  expect(out).not.toContain("Not taken into the plan");
});

test("a step that the last check reopens keeps no evidence", async () => {
  const repo = night([step("cart"), step("pay")]);

  await repo.loop("honest; [ $STEP = cart ] || echo broken > cart.txt", "--max-runs=2");

  expect(repo.step("cart").status).toBe("in_progress");
  expect(repo.step("cart").evidence).toBeUndefined();
});
