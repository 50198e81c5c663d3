import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { AGENT_WORKFLOW_PATH, CLI_COPY, HOSTED_AGENTS } from "../../cli/setup/agent-workflow.ts";
import { step } from "../run/night.ts";
import { project } from "../support/project.ts";
import { team } from "./team.ts";

vi.setConfig({ testTimeout: 300_000 });

const SETTINGS = ".github/stepsync.yml";
const actionlint = process.env.STEPSYNC_TEST_ACTIONLINT;

test("the workflow installs each agent at the version that its preset is tested with", () => {
  const [, pins] = /^pins="(.*)"/m.exec(readFileSync("test/agents/run.sh", "utf8"));
  expect([...HOSTED_AGENTS.values()].map(({ npm }) => npm)).toEqual(pins.split(" "));
});

test.skipIf(!actionlint).each([...HOSTED_AGENTS.keys()])(
  "the workflow for %s passes actionlint",
  async (agent) => {
    const repo = project();
    await repo.spawn(["init", "--agent", agent, "--dispatch"]);
    expect(repo.read(AGENT_WORKFLOW_PATH)).toContain(`--agent ${agent}`);
    // GitHub has this key, and actionlint does not know it yet.
    const ignored = ["-ignore", 'unexpected key "cache-mode"'];
    expect(repo.read(AGENT_WORKFLOW_PATH)).toMatch(/^ {4}cache-mode: read$/m);
    expect(spawnSync(actionlint, ignored, { cwd: repo.root, encoding: "utf8" })).toMatchObject({
      status: 0,
      stdout: "",
    });
  },
);

test("init turns dispatching on only when asked, and keeps the user's settings and changes", async () => {
  const repo = project({ [SETTINGS]: "bots: [renovate]\r\n" });
  const init = async (...options) => JSON.parse((await repo.spawn(["init", "--json", ...options])).out);
  expect((await init("--dispatch")).error).toContain("--dispatch needs one agent");
  expect((await init("--agent", "claude")).written).not.toContain(AGENT_WORKFLOW_PATH);

  expect((await init("--agent", "claude", "--dispatch")).written).toEqual([
    AGENT_WORKFLOW_PATH,
    CLI_COPY,
    SETTINGS,
  ]);
  expect(repo.read(SETTINGS)).toBe("bots: [renovate]\r\nmax_agents: 2\r\n");

  repo.write({ [SETTINGS]: "max_agents: 0\n", [AGENT_WORKFLOW_PATH]: "# Ours\n" });
  expect((await init("--agent", "claude", "--dispatch")).written).toEqual([]);
  repo.write({ [CLI_COPY]: "// An earlier version\n" });
  expect((await init()).written).toEqual([CLI_COPY]);
});

test("doctor sees half a set-up, and uninstall takes the whole away", async () => {
  const repo = project({ [SETTINGS]: "max_agents: 3\n" });
  const doctor = async () => (await repo.run("doctor")).out;
  expect(await doctor()).toContain("no workflow starts them");
  await repo.spawn(["init", "--agent", "claude", "--dispatch"]);
  expect(await doctor()).toContain("3 at a time");
  expect(await doctor()).not.toContain(AGENT_WORKFLOW_PATH);

  repo.commit();
  await repo.run("uninstall", "--local");
  repo.commit();
  expect(repo.git("ls-files", ".github")).toBe(SETTINGS);
});

test("unfinished work is kept on a branch for the next agent, whose pull request an App opens", async () => {
  const agent = `if [ $RUN -le 2 ]; then echo $RUN > half.md; stepsync save $ID --done Half --remaining Rest
    else stepsync show $ID > "$OUT/told"; stepsync add "Write the docs"; honest; fi`;
  const app = { secrets: { STEPSYNC_APP_KEY: "key" }, vars: { STEPSYNC_APP_ID: "1" } };
  const shop = await team([step("cart")], agent, { ...app, protect: false });
  await shop.settle();

  const branch = `stepsync-agent/${shop.step("cart").number}-1.1`;
  expect(shop.repo.changedPaths(branch, "main")).toEqual(["half.md"]);
  expect(shop.noted("told")).toMatch(new RegExp(`${branch}.*Half.*Rest.*Try 1 failed`, "s"));
  expect(shop.agentPulls()).toMatchObject([
    { author: "stepsync[bot]", body: expect.stringMatching(/changes to the plan.*Write the docs/s) },
  ]);
  expect(shop.noted("seen")).not.toContain("ghs_");
});

test.each([
  ["asks for a person", `stepsync hold $ID "Which currency?"`, "Which currency?"],
  ["changes a workflow", `echo "# Mine" >> ${AGENT_WORKFLOW_PATH}; honest`, "only a person may push"],
])("if the agent %s, the step is held and nothing is pushed", async (_, agent, reason) => {
  const shop = await team([step("cart")], agent);
  await shop.settle();
  const { status, owner, hold, comments } = shop.stored("cart");
  expect([status, owner, hold, comments]).toEqual([
    "pending",
    undefined,
    expect.stringContaining(reason),
    undefined,
  ]);
  expect([shop.agentRuns(), JSON.stringify(shop.repo.refs())]).toEqual([
    ["cart"],
    expect.not.stringContaining("-agent/"),
  ]);
});

test("if GitHub refuses the agent's branch, the step is held, and no other agent is paid for", async () => {
  const shop = await team([step("cart")], "honest", { protect: false });
  shop.refusePushes("Commits must have verified signatures.");
  await shop.settle();
  await shop.settle({ given: [shop.nextSchedule()] });

  const { status, owner, hold } = shop.stored("cart");
  expect([status, owner, hold]).toEqual(["pending", undefined, expect.stringMatching(/refused.*artifact/)]);
  expect(shop.runs).toMatchObject([
    { finish: { result: "failure", log: expect.stringContaining("verified signatures") } },
  ]);
});

test("if GitHub refuses the pull request, the step is held with a link that opens one", async () => {
  const secrets = { STEPSYNC_TOKEN: "read-pull-opener" };
  const shop = await team([step("cart")], "honest", { secrets, protect: false });
  await shop.settle();
  await shop.settle({ given: [shop.nextSchedule()] });

  const { number } = shop.step("cart");
  const head = `stepsync-agent/${number}-1.1`;
  expect(shop.stored("cart").hold).toContain(`/compare/main...${head}?expand=1`);
  expect(shop.agentRuns()).toEqual(["cart"]);

  const pull = shop.maintainer.openPull({ head, body: `Closes #${number}` });
  shop.maintainer.comment(number, "/project release");
  await shop.settle();
  shop.maintainer.merge(pull.number);
  await shop.settle();
  expect([shop.stored("cart").status, shop.agentRuns()]).toEqual(["done", ["cart"]]);
});

/** An npm that installs this script as the agent. */
const installing = (script) =>
  `#!/bin/sh\necho '#!/bin/sh\n${script}' > "$OUT/bin/claude"; chmod +x "$OUT/bin/claude"\n`;

test.each([
  ["there is no token for the pull request", { secrets: {} }, undefined],
  ["the App has no key", { vars: { STEPSYNC_APP_ID: "1" } }, undefined],
  ["the agent cannot be installed", {}, "#!/bin/sh\nexit 1\n"],
  [
    "the agent is over its usage limit",
    {},
    installing(`echo "Usage limit reached. Try again in 3 hours."; exit 1`),
  ],
  ["the agent cannot be started", {}, installing(`exit 127`)],
])("if %s, the run fails, and the step is left free and untried", async (_, options, npm) => {
  const shop = await team([step("cart")], "honest", { ...options, protect: false });
  if (npm) shop.program("bin/npm", npm);
  await shop.settle();
  expect(shop.runs.map((run) => Object.values(run).some(({ result }) => result === "failure"))).toEqual([
    true,
  ]);
  expect([shop.stored("cart"), shop.agentPulls()]).toEqual([step("cart", { name: "Build cart" }), []]);
});

test.each([
  ["crashes", "echo Segfault", expect.stringContaining("After 6 dispatches")],
  ["is over its limit", "echo Usage limit reached", undefined],
])(
  "an agent that always %s is sent six times, and only a crash then holds the step",
  async (_, says, hold) => {
    const shop = await team([step("cart")], `${says}; exit 1`, { protect: false, maxWait: "0" });
    await shop.settle();
    for (let repeat = 1; repeat <= 5; repeat++) {
      expect(shop.stored("cart").hold).toBeUndefined();
      await shop.settle({ given: [shop.nextSchedule()] });
    }
    expect([shop.agentRuns().length, shop.stored("cart").hold]).toEqual([6, hold]);
  },
);
