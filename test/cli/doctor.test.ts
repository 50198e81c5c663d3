import { expect, onTestFinished, test } from "vitest";
import { WORKFLOW_PATH, workflowText } from "../../cli/setup/workflow.ts";
import { startStandIn } from "../stand-in/index.ts";
import { PLAN, planText, project } from "../support/project.ts";

const WORKFLOW = workflowText("acme/stepsync@v1");
const FILES = { [PLAN]: planText([{ id: "cart" }]), [WORKFLOW_PATH]: WORKFLOW };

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
  [{ [WORKFLOW_PATH]: `${WORKFLOW}concurrency: one\n` }, 0, "cancels waiting runs"],
  [{ [WORKFLOW_PATH]: workflowText() }, 1, "./.github/actions/stepsync is not there"],
])("doctor finds local fault %#", async (files, code, cause) => {
  const result = await project({ ...FILES, ...files }).run("doctor");
  expect(result).toMatchObject({ code, out: expect.stringContaining(cause) });
  expect(result.out).toContain("GitHub was not checked");
});

test.each([
  ["write-maintainer", {}, 0, "✅ The token is maintainer's, and reaches acme/shop."],
  ["write-maintainer", {}, 0, `Not on main yet: ${WORKFLOW_PATH}. `],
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
