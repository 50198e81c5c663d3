import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { describe, expect, onTestFinished, test } from "vitest";
import { night } from "../run/night.ts";
import { CLI, ENV, PLAN, planText } from "../support/project.ts";
import { commitsOf, FAKES, START } from "./fakes.ts";
import { apply, clone, hosted } from "./places.ts";

const ticked = (text) => ({ [PLAN]: text.replace("status: pending", "status: done") });
const lastPlan = (fake) => commitsOf(fake).findLast((changes) => changes[PLAN])[PLAN];
const onDisk = (fake) => {
  const repo = clone(commitsOf(fake));
  repo.write(fake.ignored ?? {});
  return repo;
};
const isDone = (plan) => /id: a\n.*\n\s+status: done/.test(plan);

async function mcp(cwd) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [CLI, "mcp"], cwd, env: ENV }),
  );
  onTestFinished(() => client.close());
  return async (args) => (await client.callTool({ name: "complete", arguments: args })).content[0].text;
}

/** Each claims the step, and tells whether that was accepted and what people then see. */
const INTERFACES = {
  async terminal(fake) {
    const repo = onDisk(fake);
    const { code, err } = await repo.run("complete", "a");
    return [code === 0, err + (await repo.run("status")).out];
  },
  async MCP(fake) {
    const repo = onDisk(fake);
    const text = await (await mcp(repo.root))({ step: "a" });
    expect(text).not.toContain("--force");
    return [isDone(repo.read()), text];
  },
  async "check --base"(fake) {
    const repo = onDisk(fake);
    repo.write(ticked(repo.read()));
    const { code, out } = await repo.run("check", "--base", "main");
    return [code === 0, out];
  },
  async comment(fake) {
    const shop = await hosted(commitsOf(fake));
    const [reply] = await shop.say(shop.step("a").number, "/project complete");
    return [shop.step("a").state === "closed", isDone(shop.plan()) ? shop.step("a").body : reply];
  },
  async closing(fake) {
    const shop = await hosted(commitsOf(fake));
    shop.maintainer.close(shop.step("a").number);
    await shop.handle(shop.github.webhooks.last("issues"));
    const { state, body, comments } = shop.step("a");
    return [state === "closed", [body, ...comments.map((each) => each.body)].join("\n")];
  },
  async "pull request"(fake) {
    const shop = await hosted(commitsOf(fake));
    shop.maintainer.push(ticked(lastPlan(fake)), { branch: "work" });
    const { number } = shop.maintainer.openPull({ head: "work" });
    const { reviews } = await shop.handle(shop.github.webhooks.last("pull_request"));
    return [reviews[0].verdict.passed, shop.repo.issue(number).comments[0].body];
  },
  async "pull request that closes it"(fake) {
    const shop = await hosted(commitsOf(fake));
    shop.maintainer.push({ "unrelated.txt": "x" }, { branch: "work" });
    shop.maintainer.push({ "meanwhile.txt": "x" });
    const { number } = shop.maintainer.openPull({ head: "work", body: `Closes #${shop.step("a").number}` });
    const { reviews } = await shop.handle(shop.github.webhooks.last("pull_request"));
    return [reviews[0].verdict.passed, shop.repo.issue(number).comments[0].body];
  },
  async loop(fake) {
    const repo = night(undefined, { files: START });
    clone(commitsOf(fake).slice(1), repo);
    apply(repo, fake.ignored ?? {});
    const { out } = await repo.loop("claim", "--max-runs", "1");
    return [repo.step("a").status === "done", out + (await repo.run("status")).out];
  },
};

describe.each(Object.entries(INTERFACES))("%s", (_, claim) => {
  test.each(Object.entries(FAKES))("%s", async (_, fake) => {
    const [accepted, shown] = await claim(fake);
    expect(shown.replaceAll("\\", "")).toMatch(fake.refused ?? fake.marked);
    expect(accepted).toBe(!fake.refused);
  });
});

describe("a verify command that fails", () => {
  const commits = [
    START,
    { [PLAN]: planText([{ id: "a", status: "pending", outputs: ["a.ts"], verify: "touch ran; false" }]) },
    { "a.ts": "a" },
  ];

  test("runs only in a terminal that asks for it, and is never skipped in silence", async () => {
    const repo = clone(commits);
    const complete = await mcp(repo.root);
    const plain = [await repo.run("complete", "a"), await repo.run("set-status", "a", "done")].map(
      ({ err }) => err,
    );
    for (const text of [...plain, await complete({ step: "a" }), await complete({ step: "a", verify: true })])
      expect(text).toMatch(/complete a --verify.*complete a --no-verify/s);
    expect(repo.git("status", "--porcelain")).toBe("");

    expect(await repo.run("complete", "a", "--verify")).toMatchObject({
      code: 1,
      err: expect.stringContaining("exit code 1"),
    });
    expect(repo.git("status", "--porcelain")).toBe("?? ran");
    expect(await complete({ step: "a", "no-verify": true })).toContain("not verified");
    for (const view of ["status", "brief", "show"])
      expect((await repo.run(view)).out).toContain("not verified");
    expect((await repo.json("status")).plans[0].steps[0]).toMatchObject({
      evidence: "outputs",
      notVerified: true,
    });
  });

  test("leaves a step that a comment completes not verified", async () => {
    const shop = await hosted(commits);
    const [reply] = await shop.say(shop.step("a").number, "/project complete --verify");
    for (const text of [reply, shop.step("a").body, shop.tracking().body])
      expect(text).toContain("not verified");
  });
});

test("a check does not believe a record that was written by hand", async () => {
  const repo = onDisk(FAKES["an untouched file"]);
  const evidence = { level: "verified", since: "1234567", changed: ["old.ts +9 -0"] };
  repo.write({ [PLAN]: planText([{ id: "a", status: "done", outputs: ["old.ts"], evidence }]) });
  expect((await repo.run("check", "--base", "main")).code).toBe(1);
  repo.write({ [PLAN]: planText([{ id: "a", status: "done", evidence: { ...evidence, ran: "npm test" } }]) });
  expect((await repo.run("check", "--base", "main")).code).toBe(1);
});

test("--force is offered to people only, and is counted wherever the step is shown", async () => {
  const repo = onDisk(FAKES["an untouched file"]);
  expect((await repo.run("complete", "a")).err).toContain("--force");
  expect((await repo.runWith({ env: { CLAUDECODE: "1" } }, "complete", "a")).err).not.toContain("--force");
  expect((await repo.run("complete", "a", "--force")).out).toContain("1/1 done, 1 forced");
  expect((await repo.json("status")).plans[0].steps[0].evidence).toBe("forced");
  expect(await repo.run("check", "--base", "main")).toMatchObject({
    code: 0,
    out: expect.stringContaining("is forced"),
  });
  await repo.run("reopen", "a");
  expect(repo.read()).not.toContain("evidence");
});

test("a locked plan takes no unchanged outputs by force, and keeps its conditions", async () => {
  const plan = (output) => ({ [PLAN]: planText([{ id: "a", outputs: [output] }], { locked: true }) });
  const repo = clone([START, plan({ path: "old.ts", contains: ["old"] })]);
  expect((await repo.run("complete", "a", "--force")).code).toBe(1);
  repo.write(plan("old.ts"));
  expect(await repo.run("check", "--base", "main")).toMatchObject({
    code: 1,
    out: expect.stringContaining("asks less"),
  });
});
