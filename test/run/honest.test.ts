import { join } from "node:path";
import { expect, test } from "vitest";
import { PLAN, project, scratchFolder } from "../support/project.ts";
import { night, step } from "./night.ts";

test("an honest agent finishes 25 steps in 25 commits, on a branch of its own", async () => {
  const ids = Array.from({ length: 25 }, (_, index) => `s${index + 1}`);
  const repo = night(ids.map((id, index) => step(id, index > 0 && { deps: [ids[index - 1]] })).reverse());

  const { code, out } = await repo.loop("honest");

  expect(out).toContain("shop: 25/25 done, after 25 runs on stepsync/shop");
  expect(code).toBe(0);
  expect(repo.log()).toEqual(ids.map((id) => `chore: complete ${id}: Build ${id}`));
  expect(repo.plan().sessions).toHaveLength(25);
  expect(repo.git("log", "--format=%s", "main")).toBe("Start");
  expect(repo.dirt()).toBe("");
});

test("the agent calls an uninstalled stepsync, and the next run gets its checkpoint", async () => {
  const repo = night([step("cart", { notes: "Round to cents" })], { context: "Sell socks" });
  repo.git("switch", "-qc", "socks");
  const agent = `
    echo "$STEPSYNC_ROLE $STEPSYNC_PLAN" > "$OUT/env"
    if [ $RUN -lt 5 ]; then echo $RUN > draft.txt; stepsync save cart --remaining "totals $RUN"
    else build; stepsync complete cart "Fixes #12 for @maintainer"; fi`;

  const { code, out } = await repo.loop(agent, "--json");

  expect([code, JSON.parse(out)]).toMatchObject([0, { stop: "complete", branch: "socks", runs: 5 }]);
  expect(repo.noted("env")).toBe(`executor ${join(repo.root, PLAN)}\n`);
  for (const text of ["Sell socks", "Round to cents", "totals 4", "earlier work still holds"])
    expect(repo.noted("prompt-cart-5")).toContain(text);
  expect(repo.step("cart")).toEqual(
    step("cart", {
      name: "Build cart",
      notes: "Round to cents",
      status: "done",
      started: expect.any(String),
      finished: expect.any(String),
      evidence: expect.objectContaining({ level: "verified" }),
      summary: "Fixes #12 for @maintainer",
    }),
  );
  expect(repo.git("log", "-1", "--format=%b")).toMatch(/^Fixes\W #12 for @\Wmaintainer$/);
});

test("an initializer's mistakes go back to it, and its plan is locked and worked through", async () => {
  const repo = night(undefined);
  const agent = `
    [ $STEPSYNC_ROLE = executor ] && { honest; exit; }
    case $RUN in
      1) echo 'steps: [{id: cart, deps: [nothing], outputs: [cart.txt]}]' > "$STEPSYNC_PLAN";;
      2) echo 'steps: [{id: cart, status: done}]' > "$STEPSYNC_PLAN";;
      3) stepsync remove cart; stepsync add Cart --outputs cart.txt;;
    esac`;

  expect((await repo.loop(agent, "--goal", "Shop")).code).toBe(0);

  expect(repo.noted("prompt--2")).toContain('depends on "nothing"');
  expect(repo.noted("prompt--3")).toMatch(/"cart" is done already[\s\S]*Nothing would show/);
  expect(repo.plan().locked).toBe(true);
  expect(repo.log()).toEqual(["chore: plan shop", "chore: complete cart: Cart"]);
  expect((await repo.loop(agent, "--goal", "Shop")).out).toContain("after 0 runs");
});

test("an initializer that never writes a usable plan ends the loop", async () => {
  const repo = night(undefined);
  const { code, err } = await repo.loop(`echo 'steps: [' > "$STEPSYNC_PLAN"`, "--goal", "Shop");
  expect([code, repo.runs().length]).toEqual([1, 3]);
  expect(err).toMatch(/no usable plan in 3 runs.\n.claude\/projects\/shop.yaml:\d/);
});

test("--max-runs stops it, --push publishes each commit, and a rerun from main goes on", async () => {
  const repo = night([step("cart"), step("pay")]);
  const origin = scratchFolder();
  repo.git("init", "-q", "--bare", origin);
  repo.git("remote", "add", "origin", origin);

  const first = await repo.loop("honest", "--max-runs", "1");
  expect([first.code, first.out]).toEqual([1, expect.stringContaining("--max-runs")]);
  repo.git("switch", "-q", "main");
  const second = await repo.loop(
    `git log -1 --format=%s origin/stepsync/shop > "$OUT/seen"; honest`,
    "--push",
  );

  expect([second.code, repo.runs()]).toEqual([0, ["cart", "pay"]]);
  expect(repo.noted("seen")).toContain("chore: complete cart");
  expect(repo.git("-C", origin, "rev-parse", "stepsync/shop")).toBe(repo.git("rev-parse", "HEAD"));
});

test("a step that the agent holds, or that is another's, is left while the rest go on", async () => {
  const repo = night([step("keys"), step("logo", { owner: "designer" }), step("cart")]);
  const { code, out } = await repo.loop(`[ $STEP = keys ] && stepsync hold keys "Needs a key" || honest`);
  expect([code, repo.runs()]).toEqual([1, ["keys", "cart"]]);
  expect(out).toMatch(/no step is ready[\s\S]*held: Needs a key/);
});

test.each([
  ["claude", /^--print --permission-mode acceptEdits --output-format stream-json --verbose --settings \S+\n/],
  ["codex", /^exec --sandbox workspace-write --json -\n/],
  ["gemini", /^--skip-trust --approval-mode auto_edit --output-format stream-json( --policy \S+){2}\n/],
])("the %s preset gets its flags and the prompt", async (name, flags) => {
  const repo = night([step("cart")]);
  repo.tool(name, 'echo "$@" > call.txt; cat >> call.txt');
  await repo.spawn(["run", "--agent", name, "--max-runs", "1"], { env: repo.env });
  expect(repo.read("call.txt")).toMatch(flags);
  expect(repo.read("call.txt")).toContain('Your step is "cart"');
});

test("an agent that is not installed stops the loop at once, and holds no step", async () => {
  const repo = night([step("cart"), step("pay")]);
  const { code, out } = await repo.loop("./no-such-agent");
  expect([code, repo.runs(), repo.step("cart").hold]).toEqual([1, ["cart"], undefined]);
  expect(out).toContain("could not be started");
});

test("it refuses a dirty work tree and changes nothing", async () => {
  const repo = night([step("cart")]);
  repo.write({ "notes.txt": "mine" });
  const { code, err } = await repo.loop("honest");
  expect([code, repo.runs(), repo.git("branch", "--show-current")]).toEqual([1, [], "main"]);
  expect(err).toMatch(/uncommitted changes[\s\S]*notes.txt/);
});

test.each([
  [[], "No agent is named"],
  [["--agent", "other"], 'no preset "other"'],
  [["--agent", "codex", "--agent-command", "true"], "not both"],
  [["--agent-command", "true", "--parallel", "0"], "whole number"],
  [["--agent-command", "true", "--timeout", "soon"], "such as 30m"],
])("run %j is wrong usage", async (options, message) => {
  expect(await project().run("run", ...options)).toMatchObject({
    code: 2,
    err: expect.stringContaining(message),
  });
});

test("the empty plan that init leaves does not keep a goal from being planned", async () => {
  const repo = night(undefined, { files: { ".claude/projects/starter.yaml": "steps: []\n" } });
  const agent = `
    if [ $STEPSYNC_ROLE = executor ]; then build; stepsync complete "$STEP"
    else echo 'steps: [{id: cart, outputs: [cart.txt]}]' > "$STEPSYNC_PLAN"; fi`;

  expect((await repo.loop(agent, "--goal", "Shop")).code).toBe(0);
  expect(repo.log()).toEqual(["chore: plan shop", "chore: complete cart: cart"]);
});

test("neither a step's name nor an agent's summary can skip the commit's checks", async () => {
  const repo = night([step("cart", { name: "Cart [skip ci]" })]);
  await repo.loop("build; stepsync complete cart --verify '[CI skip] skip-checks: true'");
  const message = repo.git("log", "-1", "--format=%B");
  expect(message).not.toMatch(/\[skip ci]|\[CI skip]|skip-checks/);
  expect(message.replaceAll("\u200B", "")).toMatch(/\[skip ci].*\[CI skip] skip-checks/s);
});
