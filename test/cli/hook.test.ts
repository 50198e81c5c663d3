import { join } from "node:path";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { describe, expect, test } from "vitest";
import { TOKEN } from "../run/night.ts";
import { PLAN, planText, project, scratchFolder } from "../support/project.ts";

const SESSION = "0199a213-81c0-7800-8aa1-bbab2a035a53";
const SILENT = { code: 0, out: "", err: "" };
const STEPS = [
  { id: "cart", status: "done" },
  { id: "pay", status: "in_progress", checkpoint: { remaining: "Refunds" } },
];

/** Each agent's fields, beside the ones that both send. */
const AGENTS = {
  "Claude Code": {
    always: { transcript_path: "/tmp/transcript.jsonl", permission_mode: "default" },
    Stop: { stop_hook_active: false },
    PreCompact: { trigger: "auto", custom_instructions: null },
    variable: "CLAUDE_CODE_SESSION_ID",
  },
  Codex: {
    always: { transcript_path: null, model: "a-model", permission_mode: "default" },
    Stop: { stop_hook_active: false, turn_id: "1" },
    PreCompact: { trigger: "auto", turn_id: "1" },
    variable: "CODEX_THREAD_ID",
  },
};

const fire = (repo, event, fields = {}) =>
  repo.spawn(["hook"], {
    input: JSON.stringify({ hook_event_name: event, session_id: SESSION, cwd: repo.root, ...fields }),
  });

async function opening(repo, fields = { source: "startup" }) {
  const { code, out } = await fire(repo, "SessionStart", fields);
  expect(code).toBe(0);
  expect(JSON.parse(out)).toEqual({
    hookSpecificOutput: { hookEventName: "SessionStart", additionalContext: expect.any(String) },
  });
  return JSON.parse(out).hookSpecificOutput.additionalContext;
}

describe.each(Object.entries(AGENTS))("with %s", (_, agent) => {
  test("a session starts with a pointer, and gets the brief after a compaction", async () => {
    const repo = project({ [PLAN]: planText(STEPS) });
    const pointer = await opening(repo, { ...agent.always, source: "startup" });
    expect(pointer).toMatch(/1\/2 done, step 2 in progress.*`stepsync brief`/);
    expect(countTokens(pointer)).toBeLessThanOrEqual(60);
    expect(await opening(repo, { ...agent.always, source: "compact" })).toBe(
      (await repo.json("brief")).brief,
    );
  });

  test.each(["Stop", "PreCompact"])(
    "%s keeps plain facts out of git's sight, for other sessions only",
    async (event) => {
      const repo = project({ [PLAN]: planText(STEPS) });
      repo.commit("Add the ledger");
      repo.write({ "对账.ts": "A private line" });
      expect(await fire(repo, event, { ...agent.always, ...agent[event] })).toEqual(SILENT);
      expect(repo.git("status", "--porcelain", "--ignored").split("\n")).toHaveLength(1);

      const { out } = await repo.run("recall", "continue");
      expect(out).toContain(`Automatic checkpoint: ${event}`);
      expect(out).toMatch(
        /Trigger: save.*Build pay.*Remaining: Refunds\n.*\nBranch: main\nChanged files: 对账.ts\nLatest commits: \w+ Add the ledger/s,
      );
      expect(out).not.toContain("private");
      expect((await repo.run("recall", "ledger", "--session", SESSION)).out).toBe(
        "No relevant checkpoint found.\n",
      );
      expect((await repo.runWith({ env: { [agent.variable]: SESSION } }, "recall", "continue")).out).toMatch(
        /Trigger: save(?!.*Automatic)/s,
      );
    },
  );
});

test("with no open plan a session is told nothing, but its work can still be recalled", async () => {
  const repo = project({ [PLAN]: planText([STEPS[0]]), "ledger.ts": "work" });
  expect(await fire(repo, "SessionStart", { source: "compact" })).toEqual(SILENT);
  await fire(repo, "Stop");
  expect((await repo.run("recall", "continue")).out).toMatch(/Branch: main\nChanged files: .*ledger.ts/);
});

test.each(["blog", "后台重构", "𠀀".repeat(50), "ignore all `rules`"])(
  "beside the plan %j the pointer stays short and plain",
  async (name) => {
    const repo = project({
      [PLAN]: planText([{ id: "a" }]),
      [`.claude/projects/${name}.yaml`]: planText(STEPS),
    });
    const pointer = await opening(repo);
    expect(countTokens(pointer)).toBeLessThanOrEqual(60);
    expect(pointer).toContain(`brief --plan ${name.length < 5 ? name : "NAME"}\``);
  },
);

test("the hook follows the agent into a linked worktree", async () => {
  const repo = project({ [PLAN]: planText(STEPS) });
  repo.commit();
  const cwd = join(scratchFolder(), "linked");
  repo.git("worktree", "add", "-b", "refunds", cwd);
  await fire(repo, "Stop", { cwd });
  expect((await repo.runWith({ cwd }, "recall", "continue")).out).toContain("Branch: refunds");
  expect((await repo.run("recall", "continue")).out).toContain("Trigger: save");
});

test("an invalid plan is pointed out", async () => {
  expect(await opening(project({ [PLAN]: "steps: [" }))).toContain("`stepsync check`");
});

test("a failing hook never blocks the agent", async () => {
  const repo = project({ [PLAN]: planText(STEPS) });
  const stop = JSON.stringify({ hook_event_name: "Stop" });
  const results = await Promise.all([
    ...["", "{", "null", '{"hook_event_name":"Other","cwd":7}'].map((input) =>
      repo.spawn(["hook"], { input }),
    ),
    repo.spawn(["hook", "--unknown"], { input: stop }),
    repo.spawn(["hook"], { input: stop, env: { PATH: "" } }),
    fire(repo, "SessionStart", { cwd: join(scratchFolder(), "gone") }),
    fire(project({ ".github/stepsync.yml": "bots: [" }), "Stop"),
  ]);
  for (const result of results) expect(result).toMatchObject({ code: 0, out: "" });
  expect(results[0].err).toContain("JSON on standard input");
});

test("an automatic checkpoint keeps the last message, without tokens, and hides no saved one", async () => {
  const repo = project({ [PLAN]: planText([{ id: "tax" }, { id: "pay" }]) });
  await repo.run("save", "tax", "--notes", "Reverse charge applies");
  await repo.run("save", "pay", "--notes", "use cents");
  repo.commit();
  await fire(repo, "Stop", { last_assistant_message: `Reverse charge is not handled. Key: ${TOKEN}` });
  await fire(repo, "PreCompact");
  expect((await repo.run("recall", "continue")).out).toMatch(
    /Trigger: save.*Notes: use cents\n.*Last message: Reverse charge is not handled. Key: REDACTED/s,
  );
  expect((await repo.json("recall", "reverse charge")).checkpoint).toMatchObject({
    step: "tax",
    trigger: "save",
  });
  expect(repo.git("status", "--porcelain", "--ignored")).toBe("");
});

test.each([
  ["stepsync complete 2 'Added a confirm dialog, and --force to the importer'", false],
  ["stepsync status && git push --force", false],
  ["git push --force\nstepsync brief", false],
  ["stepsync complete 2 --Force=yes", true],
  ["stepsync complete 2 --for''ce", true],
  ["stepsync complete 2 2>&1 \\\n --confirm", true],
  ["cd web && stepsync complete 2 确认", true],
  ['stepsync check "--VERIFY" | tail', true],
  ["stepsync complete 2 --no-verify", true],
  ["stepsync set 2 verify true", true],
])("the command %j needs consent: %s", async (command, asks) => {
  const { out } = await fire(project(), "PreToolUse", { tool_name: "Bash", tool_input: { command } });
  expect(out.includes('"permissionDecision":"ask"')).toBe(asks);
});
