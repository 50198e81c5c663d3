import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, onTestFinished, test } from "vitest";
import { TOOLS } from "../../cli/tools.ts";
import { CLI, ENV, PLAN, planText, project, scratchFolder } from "../support/project.ts";

const shop = () =>
  project({
    [PLAN]: planText([
      { id: "cart", outputs: ["cart.ts"] },
      { id: "pay", deps: ["cart"] },
    ]),
  });

async function connect(cwd, env = {}) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [CLI, "mcp"], cwd, env: { ...ENV, ...env } }),
  );
  onTestFinished(() => client.close());
  const call = async (name, args = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: args });
    return `${isError ? "Error: " : ""}${content[0].text}`;
  };
  return { client, call };
}

test("the definitions and instructions take under 1,000 tokens", async () => {
  const { client } = await connect(shop().root);
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual([
    "brief",
    "recall",
    "next",
    "start",
    "save",
    "complete",
    "command",
  ]);
  expect(countTokens(JSON.stringify(tools) + client.getInstructions())).toBeLessThan(1000);
});

test("an agent works through a step, under the same rules as in a terminal", async () => {
  const repo = shop();
  const { call } = await connect(repo.root);
  expect(await call("start", { step: 2 })).toMatch(/^Error: Cannot start step 2/);
  expect(await call("next", { start: true, owner: null })).toContain("Started step 1");
  await call("save", { step: "cart", remaining: "--force totals" });
  expect(await call("brief", { budget: 300 })).toContain("Remaining: --force totals");
  expect(await call("recall", { text: "totals" })).toContain("shop/cart");
  expect(await call("complete", { step: 1 })).toContain("Outputs are missing");
  repo.write({ "cart.ts": "cart" });
  expect(await call("complete", { step: 1, summary: "Totals" })).toContain("Now ready: step 2");

  await Promise.all(
    ["Mail", "Ship"].map((name) => call("command", { args: ["add", name, "--deps", "pay"] })),
  );
  expect(await repo.states()).toEqual({ cart: "done", pay: "ready", mail: "blocked", ship: "blocked" });
  expect(await call("command", { args: ["help", "add"] })).toContain("--outputs");
});

test("bad calls are explained, and change nothing", async () => {
  const repo = shop();
  const before = repo.read();
  const { call } = await connect(repo.root);
  expect(await call("finish")).toBe('Error: There is no tool "finish".');
  expect(await call("start")).toContain("STEP is missing");
  expect(await call("start", { id: 1 })).toContain('no argument "id"');
  expect(await call("complete", { step: 1, force: "false" })).toContain("true or false");
  expect(await call("command", { args: "status" })).toContain("list of words");
  for (const { name } of TOOLS)
    expect(await call("command", { args: [name, "--verify"] })).toContain(
      `Error: \`${name}\` works only in a terminal`,
    );
  expect(await call("start", { step: 1, cwd: "gone" })).toContain("folder that exists");
  expect(await call("start", { step: 1, cwd: shop().root })).toContain(
    "not in a work tree of the repository",
  );
  expect(repo.read()).toBe(before);
});

test("a change lands in the agent's worktree, and never in the main checkout on a guess", async () => {
  const repo = shop();
  repo.commit();
  const cwd = join(scratchFolder(), "linked");
  repo.git("worktree", "add", cwd);
  const [inMain, inLinked] = await Promise.all([connect(repo.root), connect(cwd)]);

  expect(await inMain.call("start", { step: 1 })).toContain("Call again with cwd");
  expect(await inMain.call("start", { step: 1, cwd })).toContain("Started");
  expect(await inLinked.call("complete", { step: 1, force: true })).toContain("Completed");
  expect(readFileSync(join(cwd, PLAN), "utf8")).toContain("status: done");
  expect(repo.git("status", "--porcelain")).toBe("");
});

/** A step whose output was there before it was planned, and has not changed. */
function plannedLate() {
  const repo = project({ "cart.ts": "cart" });
  repo.commit("Code");
  repo.write({ [PLAN]: planText([{ id: "cart", outputs: ["cart.ts"] }]) });
  repo.commit("Plan");
  return repo;
}

test("a server asks git about history once while that stays the same", async () => {
  const repo = plannedLate();
  const trace = join(scratchFolder(), "trace");
  const { call } = await connect(repo.root, { GIT_TRACE: trace });
  await call("complete", { step: 1 });
  writeFileSync(trace, "");
  repo.write({ "cart.ts": "cart and totals" });
  expect(await call("complete", { step: 1 })).toContain("Completed");
  expect(readFileSync(trace, "utf8").match(/(?<=built-in: git )\S+/g)).not.toContain("log");
});

const emptyCommit = ({ git }) => git("commit-tree", git("mktree"), "-m", "Empty");

test.each([
  ["a reset", (repo) => repo.git("reset", "--soft", emptyCommit(repo))],
  [
    "a reset whose refs are then packed",
    (repo) => [repo.git("reset", "--soft", emptyCommit(repo)), repo.git("pack-refs", "--all")],
  ],
  ["a detached HEAD", (repo) => repo.git("update-ref", "--no-deref", "HEAD", emptyCommit(repo))],
  ["a replaced commit", (repo) => repo.git("replace", "HEAD~", emptyCommit(repo))],
])("a server sees history anew after %s", async (_, rewrite) => {
  const repo = plannedLate();
  repo.git("pack-refs", "--all");
  const { call } = await connect(repo.root);
  expect(await call("complete", { step: 1 })).toMatch(/^Error: Cannot complete/);
  rewrite(repo);
  expect(await call("complete", { step: 1 })).toContain("Evidence: outputs changed");
});

test("a server sees the history that deepening a clone brings", async () => {
  const repo = plannedLate();
  const clone = scratchFolder();
  repo.git("clone", "-q", "--depth=1", `file://${repo.root}`, clone);
  const { call } = await connect(clone);
  expect(await call("complete", { step: 1 })).toContain("History does not reach back");
  repo.git("-C", clone, "checkout", "--", ".");
  repo.git("-C", clone, "fetch", "-q", "--unshallow");
  expect(await call("complete", { step: 1 })).toMatch(/^Error: Cannot complete/);
});

test("recall leaves out the session that began last", async () => {
  const repo = shop();
  const { call } = await connect(repo.root);
  const fire = (event, session) =>
    repo.spawn(["hook"], { input: JSON.stringify({ hook_event_name: event, session_id: session }) });
  await fire("SessionStart", "first");
  await fire("Stop", "first");
  expect(await call("recall", { text: "continue" })).toBe("No relevant checkpoint found.");
  await fire("SessionStart", "second");
  expect(await call("recall", { text: "continue" })).toContain("session first");
});

test("every reply fits a client's limit, and the pages add up to the whole", async () => {
  const steps = Array.from({ length: 5000 }, (_, index) => ({ id: `step-${index}` }));
  const repo = project({ [PLAN]: planText([{ id: "long", notes: "账".repeat(40_000) }, ...steps]) });
  const { call } = await connect(repo.root);
  for (const args of [["status"], ["show", "long"]]) {
    const pages = [await call("command", { args })];
    while (pages.at(-1).includes('with ["more"]')) pages.push(await call("command", { args: ["more"] }));
    expect(Math.max(...pages.map((page) => countTokens(page)))).toBeLessThan(10_000);
    const joined = pages.map((page) => page.replace(/\[\d+ more line.*$/, "")).join("");
    expect(joined.replaceAll("\n", "")).toBe((await repo.run(...args)).out.replaceAll("\n", ""));
  }
  expect(await call("command", { args: ["more"] })).toBe("There is no more.");
});
