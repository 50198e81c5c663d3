// `stepsync run --agent NAME`, in a fresh clone that nobody has trusted.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { PLAN, planText } from "../support/project.ts";
import { AGENTS, machine } from "./machine.ts";

const IDS = ["add", "double", "sum"];

const testOf = (id) =>
  `import { test } from "node:test";\nimport { ok } from "node:assert";\nimport value from "../${id}.mjs";\ntest("${id}", () => ok(value));\n`;

const PROJECT = {
  [PLAN]: planText(
    IDS.map((id, index) => ({
      id,
      deps: IDS.slice(0, index),
      outputs: [`${id}.mjs`],
      verify: `node test/${id}.mjs && node test/report.mjs "sum(1, 1)"`,
    })),
  ),
  "package.json": JSON.stringify({
    scripts: { test: "echo suite $((1 + 1))", lint: "echo tidy $((1 + 1))" },
  }),
  "test/report.mjs": "console.log('checked', 1 + 1);\n",
  ...Object.fromEntries(IDS.map((id) => [`test/${id}.mjs`, testOf(id)])),
};

const content = "export default 1;\n";
const WRITE = {
  claude: (file_path) => ({ call: ["Write", { file_path, content }] }),
  codex: (path) => ({ run: `echo '${content.trim()}' > ${path}` }),
  gemini: (file_path) => ({ call: ["write_file", { file_path, content }] }),
};

const stepOf = (text) => /Your step is "(\w+)"/.exec(text)?.[1];
const verifyOf = (text) => /^Verify: (.+)/m.exec(text)?.[1];
const subjects = (user) =>
  user.git("log", "--reverse", "--format=%s", "origin/main..").split("\n").filter(Boolean);
const accountOf = async (user, ...flags) => {
  const { out, err } = await user.stepsync("run", "--pause=0", "--json", ...flags);
  return { ...JSON.parse(out), progress: err };
};

describe.each(AGENTS)("%s", (agent) => {
  test("finishes three steps whose verify runs tests, with a 429 in the middle", async () => {
    const user = await machine(PROJECT);
    let limited = false;
    user.model.script = (text, turn) => {
      const id = stepOf(text);
      const replies = [
        { run: "stepsync brief" },
        // After the limit, the file has to be there from the run before.
        id === "double" && limited ? { run: "stepsync status" } : WRITE[agent](join(user.root, `${id}.mjs`)),
        { run: verifyOf(text) },
        { say: "It passes.", run: `stepsync complete ${id} Wrote` },
      ];
      if (id !== "double" || limited || turn < 2) return replies;
      limited = true;
      return replies.with(2, { status: 429 });
    };
    const account = await accountOf(user, "--agent", agent);
    expect(account, account.progress).toMatchObject({ stop: "complete", runs: 4, notices: [] });
    expect(subjects(user)).toEqual(IDS.map((id) => `chore: complete ${id}: Build ${id}`));
    const [brief, , verify] = user.model.requests.at(-1).results;
    expect([brief, verify]).toEqual([
      expect.stringContaining("Current step: 3."),
      expect.stringContaining("checked 2"),
    ]);
    expect(account.progress).toMatch(/add › .*stepsync brief.*The agent is unavailable/s);
    expect(agent === "claude" ? account.costUsd : account.tokens).toBeGreaterThan(0);
  });

  test("with no login, stops and leaves the plan untouched", async () => {
    const user = await machine(PROJECT);
    for (const name of Object.keys(user.env)) if (name.endsWith("API_KEY")) delete user.env[name];
    const { stop, runs } = await accountOf(user, "--agent", agent, "--max-wait=0");
    expect([stop, runs, subjects(user), user.git("status", "--porcelain")]).toEqual([
      "agent-unavailable",
      1,
      [],
      "",
    ]);
  });
});

test.each(["claude", "codex"])(
  "when %s times out, the log and the plan have its last words",
  async (agent) => {
    const user = await machine(PROJECT);
    user.model.script = () => [
      { say: `Stuck on ${user.root}/add.mjs`, run: "stepsync brief" },
      { hang: true },
    ];
    const { logs } = await accountOf(user, "--agent", agent, "--timeout=10", "--max-runs=1");
    const log = readdirSync(join(user.root, logs)).find((name) => name.endsWith(".log"));
    expect(readFileSync(join(user.root, logs, log), "utf8")).toContain("Stuck on");
    expect(user.read()).toMatch(/timed out after 10 seconds:\s+\S+ Stuck on \.\/add\.mjs/);
    expect(user.read()).not.toContain(user.root);
  },
);

describe("Claude Code", () => {
  test("runs the tests and what the project allows, and the account names what it was refused", async () => {
    const settings = JSON.stringify({ permissions: { allow: ["Bash(npm run lint)"] } });
    const user = await machine({ ...PROJECT, ".claude/settings.json": settings });
    const refused = ["npm run deploy", "stepsync status --REMOTE"];
    user.model.script = () => ["npm test", "npm run lint", ...refused].map((run) => ({ run }));
    const { notices } = await accountOf(user, "--agent", "claude", "--max-runs=1");
    expect(user.model.requests.at(-1).results.join()).toMatch(/suite 2.*tidy 2/s);
    expect(notices).toEqual([expect.stringContaining(`not allowed: ${refused.join(", ")}.`)]);
  });

  test("writes a plan with verify commands where init has set it up", async () => {
    const user = await machine({}, (origin) =>
      origin.run("init", "--action", "acme/stepsync@v1", "--agent", "claude"),
    );
    user.model.script = () =>
      ["stepsync new shop", "stepsync add Cart --plan shop --verify 'test -f cart'"].map((run) => ({ run }));
    await accountOf(user, "--agent", "claude", "--goal", "Shop", "--max-runs=1");
    expect(subjects(user)).toEqual(["chore: plan shop"]);
  });

  test("is stopped in the middle of a run by --max-cost", async () => {
    const user = await machine(PROJECT);
    user.model.script = () => Array(20).fill({ run: "stepsync help" });
    const { stop, costUsd } = await accountOf(user, "--agent", "claude", "--max-cost=0.10");
    expect([stop, subjects(user)]).toEqual(["max-cost", []]);
    // One request is priced at 6 cents.
    expect(costUsd).toBeCloseTo(0.12);
  });
});

test("setup runs in Codex's sandbox", async () => {
  const user = await machine({ ".gitignore": "deps\n" });
  const setup = 'touch deps; touch "$HOME/escaped" || true';
  user.write({ [PLAN]: planText([{ id: "add", outputs: ["add.mjs"], verify: "test -f deps" }], { setup }) });
  user.commit();
  user.model.script = () => [WRITE.codex("add.mjs"), { run: "stepsync complete add" }];
  expect((await accountOf(user, "--agent", "codex", "--parallel=2")).stop).toBe("complete");
  expect(readdirSync(user.home)).not.toContain("escaped");
});
