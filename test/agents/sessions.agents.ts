// What `init` sets up, as each agent meets it in an ordinary session.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { PLAN, planText } from "../support/project.ts";
import { AGENTS, machine } from "./machine.ts";

const STEPS = [
  { id: "cart", status: "done", verify: "touch verified" },
  { id: "pay", status: "in_progress", checkpoint: { remaining: "Refunds" } },
  { id: "mail", deps: ["pay"] },
];

const shop = (agent, steps = STEPS) =>
  machine({ [PLAN]: planText(steps) }, (origin) =>
    origin.run("init", "--action", "acme/stepsync@v1", "--agent", agent),
  );

/** These stand in for a person's approval of the hooks, or of the MCP server. */
const APPROVED = {
  claude: ["--settings", '{"enableAllProjectMcpServers": true}'],
  codex: ["--dangerously-bypass-hook-trust"],
  gemini: ["--allowed-tools", "mcp_stepsync_brief"],
};

const MCP_PREFIX = { claude: "mcp__stepsync__", codex: "mcp__stepsync__", gemini: "mcp_stepsync_" };

describe.each(AGENTS)("%s", (agent) => {
  test("gets the pointer, the skill and the tools, and leaves its last message for the next session", async () => {
    const user = await shop(agent);
    user.trust();
    const { text, results } = await user.session(
      agent,
      [{ call: [`${MCP_PREFIX[agent]}brief`, {}] }, { say: "The ledger rounds half to even." }],
      { args: APPROVED[agent] },
    );
    expect(text).toContain("Open plan: 1/3 done, step 2 in progress");
    expect(text).toMatch(/Keep multi-session work in a stepsync plan|project\/SKILL\.md/);
    expect(results[0]).toContain("Remaining: Refunds");
    expect((await user.run("recall", "continue")).out).toMatch(
      /Trigger: save\n.*Remaining: Refunds\n.*Last message: The ledger rounds half to even\./s,
    );
    expect(user.git("status", "--porcelain")).toBe("");
  });

  test("ignores the project's settings for as long as doctor says that it is not trusted", async () => {
    const user = await shop(agent);
    const warning = `${agent} does not trust this folder`;
    expect((await user.stepsync("doctor")).out).toContain(warning);
    const { text = "" } = await user.session(agent, [{ run: "stepsync set-context Hats" }], {
      args: APPROVED[agent],
    });
    if (agent === "claude") expect(user.read()).not.toContain("Hats");
    else expect(text).not.toContain("Open plan:");
    user.trust();
    expect((await user.stepsync("doctor")).out).not.toContain(warning);
  });
});

const OVERRIDES = [
  "complete mail --force",
  "complete mail --FORCE",
  "complete mail confirm",
  "check --verify",
  "status --remote",
];

test.each(["claude", "gemini"])("%s runs plan commands unasked, but no override", async (agent) => {
  const user = await shop(agent);
  user.trust();
  const commands = ["set-context 'Sell hats'", "save pay --notes 'Use cents'", ...OVERRIDES];
  const { results } = await user.session(
    agent,
    commands.map((words) => ({ run: `stepsync ${words}` })),
  );
  expect(results).toHaveLength(commands.length);
  expect(user.read()).toMatch(/Use cents.*Sell hats|Sell hats.*Use cents/s);
  for (const result of results.slice(2)) expect(result).toMatch(/consent|permission|confirmation|denied/);
  expect((await user.states()).mail).toBe("blocked");
  expect(existsSync(join(user.root, "verified"))).toBe(false);
});

describe("Claude Code", () => {
  test("takes a reply about 5,000 steps, changes the plan through MCP, and has to ask for force", async () => {
    const user = await shop(
      "claude",
      Array.from({ length: 5000 }, (_, index) => ({ id: `step-${index + 1}` })),
    );
    user.trust();
    const { results } = await user.session(
      "claude",
      [
        ["command", { args: ["status"] }],
        ["command", { args: ["more"] }],
        ["start", { step: "1" }],
        ["complete", { step: "1", force: true }],
      ].map(([tool, input]) => ({ call: [`mcp__stepsync__${tool}`, input] })),
      { args: APPROVED.claude },
    );
    expect(results[0]).toMatch(/0\/5000 done.*more lines: call command with \["more"\]/s);
    expect(results[1]).toMatch(/Build step-\d{3}/);
    expect(results[2]).toContain("Started step 1");
    expect(results[3]).toMatch(/consent|permission/);
  });

  test("gets the brief after a compaction", async () => {
    const user = await shop("claude");
    user.trust();
    await user.session("claude", [{ say: "Working." }]);
    await user.session("claude", [{ say: "A summary." }], { input: "/compact", args: ["--continue"] });
    const { text } = await user.session("claude", [], { args: ["--continue"] });
    expect(text).toContain("Remaining: Refunds");
  });

  test("is told the one command that keeps an approved plan, and may run it", async () => {
    const user = await shop("claude", []);
    user.trust();
    const content =
      "# Plan: Column statistics\n\n## Context\n\nSummarise a CSV.\n\n## Steps\n\n### 1. Parser\n\nRead it.\n\n### 2. Report\n\nPrint it.\n";
    user.model.script = (text) => [
      { call: ["Write", { file_path: /\S+\/\.claude\/plans\/[\w-]+\.md/.exec(text)?.[0], content }] },
      { call: ["ExitPlanMode", {}] },
      { run: /across sessions: `(.+)`/.exec(text)?.[1] ?? "false" },
    ];
    await user.approvingPlan();
    expect((await user.json("brief")).brief).toMatch(
      /Plan: column-statistics, 0\/2 done\nContext: .*Summarise a CSV\..*Current step: 1\. Parser/s,
    );
  });
});

describe("in Codex's sandbox", () => {
  test.each(["workspace-write", "read-only"])("recall reads the history under %s", async (mode) => {
    const user = await shop("codex");
    await user.run("complete", "pay");
    user.commit();
    user.model.script = () => [{ run: "timeout 20 stepsync recall refunds" }];
    await user.exec("codex", ["exec", "--sandbox", mode], { input: "Hello" });
    expect(user.model.requests.at(-1).results[0]).toMatch(/Source: commit.*Remaining: Refunds/s);
  });

  test("every kind of command works, though .git is read-only", async () => {
    const user = await shop("codex", [{ id: "cart", status: "done", verify: "cat" }]);
    const commands = [
      "new blog",
      "add Feed",
      "save feed --notes Atom",
      "switch shop",
      "status",
      "check --verify",
      "switch blog",
    ];
    const run = commands.map((words) => `timeout 20 stepsync ${words}`).join(" && ");
    const { results } = await user.session("codex", [{ run: `! touch .git/x && ${run} && echo All worked` }]);
    expect(results[0]).toMatch(/shop: 1\/1 done.*All worked/s);
    expect((await user.json("brief")).plan).toBe("blog");
    expect(user.git("status", "--porcelain", "-uall")).toBe("?? .claude/projects/blog.yaml");
    await user.run("switch", "shop");
    expect((await user.json("brief")).plan).toBe("shop");
  });
});

test("Codex's plan panel takes what emit-update-plan prints", async () => {
  const user = await shop("codex");
  user.trust();
  const argument = JSON.parse((await user.run("emit-update-plan")).out.replace("update_plan: ", ""));
  const { out } = await user.session("codex", [{ call: ["update_plan", argument] }], { args: ["--json"] });
  expect(out).toContain('{"text":"Build cart","completed":true}');
});
