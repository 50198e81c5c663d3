import { expect, test } from "vitest";
import { PROJECT_ROOT } from "../../scripts/bundles.ts";
import { PLAN, planText } from "../support/project.ts";
import { served } from "../support/served.ts";
import { CHECKS } from "./checks.ts";
import { FACTS } from "./facts.ts";
import { startDetached } from "./process.ts";

const smoke = ({ env }, token, words = ["--repo", "acme/shop"]) =>
  startDetached(["--import", "tsx", "test/smoke/main.ts", "--pace", "0", ...words], {
    cwd: PROJECT_ROOT,
    env: { ...env, GITHUB_TOKEN: token },
  });

/** A repository with someone's own work in it, among which is a label that stepsync also uses. */
async function inUse() {
  const shop = await served({}, { limits: false });
  shop.maintainer.createLabel("project:ready");
  shop.maintainer.openIssue({ title: "Theirs", labels: ["project:ready"] });
  shop.maintainer.push({ "notes.md": "Theirs\n" }, { branch: "theirs" });
  return shop;
}

const stateOf = ({ repo }) => ({
  paths: repo.paths(),
  branches: Object.keys(repo.refs()).filter((name) => name.startsWith("refs/heads/")),
  labels: repo.labels(),
  open: [...repo.issues(), ...repo.pulls()].filter(({ state }) => state === "open"),
});

test("the smoke test passes on the stand-in, in few writes, and leaves only a closed pull request", async () => {
  const shop = await inUse();
  const before = stateOf(shop);
  const { exitCode, all } = await smoke(shop, "admin-maintainer").ended;

  expect(exitCode, all).toBe(0);
  expect(all.match(/^ok /gm)).toHaveLength(Object.keys(CHECKS).length - 1);
  expect(all).toMatch(/^skip .*no rendered HTML/m);
  expect(shop.github.writes.length).toBeLessThan(120);
  expect(stateOf(shop)).toEqual(before);
  expect(shop.repo.issues()).toHaveLength(1);
});

const WITH_FACTS = ["--repo", "acme/shop", "--facts"];

test("with a workflow's token it settles every fact, and skips only what takes a person or rendered HTML", async () => {
  const shop = await inUse();
  shop.repo.settings.workflowsMayOpenPullRequests = true;
  shop.repo.protect("ruleset", { pullRequest: false });
  const before = stateOf(shop);
  const { exitCode, all } = await smoke(
    { env: { ...shop.env, GITHUB_ACTOR: "maintainer" } },
    "actions",
    WITH_FACTS,
  ).ended;

  expect(exitCode, all).toBe(0);
  for (const fact of Object.keys(FACTS)) expect(all).toContain(`ok    ${fact}\n`);
  expect(all.match(/^skip /gm)).toHaveLength(3);
  expect(all).toContain("No: 100 labels");
  expect(stateOf(shop)).toEqual(before);
});

test("a fact that does not hold fails, a limit is an answer, and a new repository's settings skip pull requests", async () => {
  const shop = await inUse();
  const before = stateOf(shop);
  const { faults } = shop.github;
  faults.blockMs = 1000;
  // With no rests, the clean-up has to be held back until the block is over.
  shop.github.beforeRequest(async ({ path }) => {
    if (path === "/graphql" || faults.struck.at(-1)?.kind !== "content-limit") return;
    shop.github.beforeRequest(undefined);
    await shop.github.clock.sleep(faults.blockMs);
  });
  faults.next("server-error", { match: "minimizeComment" });
  faults.next("content-limit", { match: ({ variables }) => /-0$/.test(variables?.input?.name) });
  const { exitCode, all } = await smoke(shop, "actions", WITH_FACTS).ended;

  expect([exitCode, all.match(/^FAIL .*/gm)], all).toEqual([1, [expect.stringContaining("may hide it")]]);
  expect(all.match(/may not open pull requests/g)).toHaveLength(3);
  expect(all).toContain("Yes: GitHub stopped it");
  expect(stateOf(shop)).toEqual(before);
});

test("Ctrl-C in the first mirror cleans up, closing what it may not delete, and the next run can start", async () => {
  const shop = await inUse();
  const before = stateOf(shop);
  for (const issues of [6, 11]) {
    const run = smoke(shop, "write-maintainer");
    shop.github.beforeRequest(async ({ query }) => {
      if (query?.includes("createIssue")) process.kill(-run.pid, "SIGINT");
    });
    const { exitCode, all } = await run.ended;

    expect(exitCode, all).toBe(130);
    expect(stateOf(shop)).toEqual(before);
    expect(shop.repo.issues()).toHaveLength(issues);
  }
});

test("a failed check is told, and cleaned up after", async () => {
  const shop = await inUse();
  const before = stateOf(shop);
  shop.github.beforeRequest(async ({ path }) => {
    if (!path.endsWith("/sub_issues")) return;
    shop.maintainer.detach(shop.tracking().subIssues[0]);
    shop.github.beforeRequest(undefined);
  });
  const { exitCode, all } = await smoke(shop, "admin-maintainer").ended;

  expect(exitCode, all).toBe(1);
  expect(all).toMatch(/^FAIL {2}the first mirror/m);
  expect(stateOf(shop)).toEqual(before);
});

test("it refuses a repository that has plans, or that only the environment names", async () => {
  const shop = await served({ [PLAN]: planText([{ id: "cart" }]) });

  const unnamed = await smoke(shop, "admin-maintainer", []).ended;
  expect([unnamed.exitCode, unnamed.all]).toEqual([2, expect.stringContaining("--repo OWNER/NAME")]);
  expect(shop.github.requests).toEqual([]);
  const { exitCode, all } = await smoke(shop, "admin-maintainer").ended;
  expect([exitCode, all]).toEqual([2, expect.stringContaining("already has .claude/projects")]);
  expect(shop.github.writes).toEqual([]);
});

test.each([
  ["<p>Closes</p>", "user-mention issue-link", "links no reference"],
  ['<a class="user-mention">', "user-mention issue-link", "shows user-mention"],
  ['<a class="issue-link">', "user-mention issue-link", undefined],
  ["<p>Closes</p>", "<p>Closes</p>", "proves nothing"],
])("where HTML is given, %s beside the control %s is judged", async (body_html, control, complaint) => {
  const scratch = {
    numbers: {},
    repository: {},
    planText: async () => planText([{ id: "ship", name: "Ship" }]),
    commit: async () => {},
    get: async () => ({ body: "Closes", body_html }),
    call: async () => ({ data: { body_html: control } }),
  };
  const check = CHECKS["plan text mentions nobody, and its references link"]({
    scratch,
    sync: async () => {},
  });

  await (complaint ? expect(check).rejects.toThrow(complaint) : expect(check).resolves.toBeUndefined());
});
