import { expect, onTestFinished, test } from "vitest";
import { SCHEDULE_PATH, SCHEDULE_TEXT, WORKFLOW_PATH, workflowText } from "../../cli/setup/workflow.ts";
import { startStandIn } from "../stand-in/index.ts";
import { PLAN, planText, project } from "../support/project.ts";
import { served } from "../support/served.ts";

const WORKFLOW = workflowText("acme/stepsync@v1");
const FILES = {
  [PLAN]: planText([{ id: "cart" }]),
  [WORKFLOW_PATH]: WORKFLOW,
  [SCHEDULE_PATH]: SCHEDULE_TEXT,
};

test("with no token, doctor checks all that is local and says what it could not check", async () => {
  const { code, out } = await project(FILES).run("doctor", "--repo", "acme/shop");
  expect(code).toBe(0);
  expect(out).toMatch(
    /✅ Read 1 valid plan.*\n✅ .*permissions.*\n⚠️ .*no merge driver.*\n⚠️ .*no GitHub token/,
  );
});

test.each([
  [{ [PLAN]: "steps: [{id: a, deps: b}]" }, 1, `${PLAN}:1: "a" depends on "b"`],
  [{ ".github/stepsync.yml": "bots: [" }, 1, ".github/stepsync.yml:1:"],
  [{ [WORKFLOW_PATH]: "on: [" }, 1, "not valid YAML"],
  [{ [WORKFLOW_PATH]: WORKFLOW.replace("issues: write", "issues: read") }, 1, 'lacks "issues: write".'],
  [{ [WORKFLOW_PATH]: WORKFLOW.replace("  pull_request:", "  pull_request_target:") }, 1, "write token"],
  [{ [WORKFLOW_PATH]: WORKFLOW.replace("  workflow_dispatch:", "") }, 0, "not run on workflow_dispatch."],
  [
    { [WORKFLOW_PATH]: WORKFLOW.replace("  merge_group:", "") },
    0,
    'not run on merge_group. Add that to "on".',
  ],
  [{ [WORKFLOW_PATH]: WORKFLOW.replace("  workflow_call:", "") }, 0, "No schedule can run it"],
  [{ [WORKFLOW_PATH]: WORKFLOW.replace("workflow_call:", "schedule: []") }, 0, "60 idle days"],
  [{ [WORKFLOW_PATH]: `${WORKFLOW}concurrency: one\n` }, 0, "cancels waiting runs"],
  [
    { [WORKFLOW_PATH]: `${WORKFLOW}concurrency: {group: one, queue: max}\n` },
    0,
    "has the events and permissions",
  ],
  [{ [WORKFLOW_PATH]: workflowText() }, 1, "./.github/actions/stepsync is not there"],
])("doctor finds local fault %#", async (files, code, cause) => {
  const result = await project({ ...FILES, ...files }).run("doctor");
  expect(result).toMatchObject({ code, out: expect.stringContaining(cause) });
  expect(result.out).toContain("GitHub was not checked");
});

test.each([
  ["write-maintainer", {}, 0, "✅ The token is maintainer's, and reaches acme/shop."],
  ["write-maintainer", {}, 0, `Not on main yet: ${WORKFLOW_PATH}, ${SCHEDULE_PATH}. `],
  ["read-visitor", {}, 0, "visitor cannot write"],
  ["expired", {}, 1, "Renew the token."],
  ["none-stranger", { private: true }, 1, "that the token may see it"],
  ["write-maintainer", { hasIssues: false }, 1, "issues turned off"],
  ["write-maintainer", { archived: true }, 1, "is archived"],
])(
  "with the token %s and the settings %j, doctor exits %i and says %j",
  async (token, settings, code, text) => {
    const github = await startStandIn({ files: { [PLAN]: FILES[PLAN] }, openapi: false });
    onTestFinished(() => github.close());
    Object.assign(github.repo.settings, settings);
    const env = { ...github.env, GITHUB_TOKEN: token, GITHUB_REPOSITORY: "acme/shop" };
    expect(await project(FILES).runWith({ env }, "doctor")).toMatchObject({
      code,
      out: expect.stringContaining(text),
    });
    expect(github.writes).toEqual([]);
  },
);

const protect =
  (by, rules = {}, workflowsMayOpenPullRequests = true) =>
  (repo) => {
    repo.protect(by, rules);
    Object.assign(repo.settings, { workflowsMayOpenPullRequests });
  };
const disable = (path, state) => (repo) => repo.setWorkflowState(path, state);

test.each([
  ["no rules", "write-ana", () => {}, 0, /✅ main takes direct commits/],
  ["only force pushes barred", "write-ana", protect("ruleset", { pullRequest: false }), 0, /direct commits/],
  ["the same, classic", "admin-ana", protect("classic", { pullRequest: false }), 0, /direct commits/],
  [
    "a rule set",
    "admin-ana",
    protect("ruleset"),
    0,
    /gather in a pull request.*once you add it.*\n✅ Workflows may open/,
  ],
  [
    "required checks",
    "admin-ana",
    protect("ruleset", { pullRequest: false, checks: ["ci"] }),
    0,
    /approves their runs/,
  ],
  ["an App's bypass", "admin-ana", protect("ruleset", { bypass: ["stepsync[bot]"] }), 0, /An App may bypass/],
  ["one's own bypass", "admin-ana", protect("ruleset", { bypass: ["admin"] }), 0, /ana may bypass/],
  ["classic protection", "admin-ana", protect("classic"), 0, /main is protected.*\n✅ ana may bypass/],
  [
    "classic protection",
    "write-ana",
    protect("classic"),
    0,
    /main is protected.*\n⚠️ .*an administrator check Settings/,
  ],
  [
    "no pull requests by workflows",
    "admin-ana",
    protect("ruleset", {}, false),
    1,
    /❌ Workflows may not open pull requests.*Turn on Settings/,
  ],
  [
    "a disabled workflow",
    "write-ana",
    disable(WORKFLOW_PATH, "disabled_manually"),
    1,
    /❌ .*enable stepsync.yml/,
  ],
  [
    "an idle schedule",
    "write-ana",
    disable(SCHEDULE_PATH, "disabled_inactivity"),
    0,
    /⚠️ .*60 idle days.*enable stepsync-schedule.yml/,
  ],
])("with %s, doctor tells %s which case applies", async (_, GITHUB_TOKEN, arrange, code, text) => {
  const shop = await served(FILES);
  arrange(shop.repo);
  const result = await project(FILES).runWith({ env: { ...shop.env, GITHUB_TOKEN } }, "doctor");
  expect(result).toMatchObject({ code, out: expect.stringMatching(text) });
  expect(shop.github.writes).toEqual([]);
});
