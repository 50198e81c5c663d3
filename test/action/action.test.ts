import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { SCHEDULE } from "../support/action.ts";
import { PLAN, planText, project } from "../support/project.ts";
import { served } from "../support/served.ts";

const STEPS = [{ id: "cart", outputs: ["src/types.ts"] }, { id: "pay", deps: ["cart"] }, { id: "docs" }];
const finished = (more = {}) => ({
  [PLAN]: planText([{ ...STEPS[0], ...more, status: "done" }, ...STEPS.slice(1)]),
});

test("a push is mirrored, the outputs can drive a matrix, and a second run writes nothing", async () => {
  const shop = await served();
  shop.maintainer.push({ [PLAN]: planText(STEPS) });
  expect(await shop.action("push")).toMatchObject({
    code: 0,
    outputs: { done: "0", total: "3", complete: "false", unblocked: "[]" },
  });

  shop.maintainer.push({ ...finished(), "src/types.ts": "export {};" });
  const { outputs, summary } = await shop.action("push");

  const pay = { plan: "shop", id: "pay", number: 2, name: "Build pay", issue: shop.step("pay").number };
  expect(JSON.parse(outputs.ready)).toEqual([pay, expect.objectContaining({ id: "docs" })]);
  expect(JSON.parse(outputs.unblocked)).toEqual([pay]);
  expect(outputs.brief).toContain("Build pay");
  expect(summary).toContain("0/3 → 1/3");

  shop.github.clearLogs();
  await shop.action("push");
  expect(shop.github.writes).toEqual([]);
  // The push finishes a step, whose evidence is worked out again. A push that finishes none asks for no history.
  expect(shop.github.requests.length).toBeLessThanOrEqual(5);
  shop.maintainer.push({ "other.txt": "x" });
  shop.github.clearLogs();
  await shop.action("push");
  expect(shop.github.requests.length).toBeLessThanOrEqual(2);
});

test.each([".github/actions/stepsync/index.cjs", ".github/workflows/stepsync.yml"])(
  "a pull request that upgrades %s is checked, and leaves the issues to the version on main",
  async (path) => {
    const shop = await served({ [PLAN]: planText(STEPS), [path]: "old" });
    const propose = (head, files) => {
      shop.maintainer.push(files, { branch: head });
      shop.maintainer.openPull({ head });
      return shop.action("pull_request");
    };

    expect((await propose("upgrade", { [path]: "new", ...finished() })).code).toBe(1);
    expect(shop.steps()).toEqual([]);

    expect((await propose("work", { "other.txt": "x" })).code).toBe(0);
    expect(shop.steps()).toHaveLength(3);
  },
);

test("a push with nothing to change takes one more request if the plan is too long for a query", async () => {
  const shop = await served({
    [PLAN]: `# ${"x".repeat(78)}\n`.repeat(7000) + planText(STEPS),
    "src/types.ts": "x",
  });
  await shop.action(SCHEDULE);
  shop.maintainer.push({ "other.txt": "x" });
  shop.github.clearLogs();

  await shop.action("push");

  expect(shop.github.requests).toHaveLength(3);
});

test("a command is carried out and mirrored in one run, and a schedule finds one that was missed", async () => {
  const shop = await served({ [PLAN]: planText(STEPS), "src/types.ts": "export {};" });
  await shop.action(SCHEDULE);

  shop.maintainer.comment(1, "/project complete 1");
  expect(JSON.parse((await shop.action("issue_comment")).outputs.unblocked)).toMatchObject([{ id: "pay" }]);
  shop.maintainer.comment(1, "/project complete 2\n/project complete 3");

  expect((await shop.action(SCHEDULE)).outputs).toMatchObject({ complete: "true", ready: "[]" });
  expect(shop.tracking().state).toBe("closed");
});

test("a comment with no command costs no request", async () => {
  const shop = await served({ [PLAN]: planText(STEPS) });
  shop.maintainer.comment(shop.maintainer.openIssue({ title: "Chat" }).number, "A fine project");

  expect(await shop.action("issue_comment")).toMatchObject({ code: 0, outputs: { ready: "[]" } });
  expect(shop.github.requests).toEqual([]);
});

test("newly marking a step done without its output fails on that line; later pushes only warn", async () => {
  const shop = await served({ [PLAN]: planText(STEPS) });
  shop.maintainer.push(finished());
  const line = shop.repo.file(PLAN).split("\n").indexOf("    status: done") + 1;

  const run = await shop.action("push");

  expect(run.code).toBe(1);
  expect(run.log).toMatch(new RegExp(`^::error file=${PLAN},line=${line}::.*src/types.ts`, "m"));
  expect(shop.step("cart").labels).toContain("project:outputs-missing");

  shop.maintainer.push({ "README.md": "Better\n" });
  expect(await shop.action("push")).toMatchObject({
    code: 0,
    log: expect.stringContaining("::warning file="),
  });
});

test("an invalid plan fails the run with its line", async () => {
  const shop = await served({ [PLAN]: planText(STEPS) });
  shop.maintainer.push({ [PLAN]: "steps:\n  - id: a\n    deps: [b]\n" });
  expect(await shop.action("push")).toMatchObject({
    code: 1,
    log: expect.stringContaining(`file=${PLAN},line=3::`),
  });
});

test.each([
  [{ "src/types.ts": "export {};" }, 0],
  [{}, 1],
])(
  "a fork's pull request is checked with a read-only token, and reported in the summary",
  async (work, code) => {
    const shop = await served({ [PLAN]: planText(STEPS) });
    const stranger = shop.repo.as("none-stranger");
    stranger.push({ ...finished(), ...work }, { branch: "work", fork: true });
    stranger.openPull({ head: "work", fork: true });

    expect(await shop.action("pull_request", { token: "actions-read" })).toMatchObject({
      code,
      summary: expect.stringContaining("0/3 → 1/3"),
    });
    expect(shop.repo.issues()).toEqual([]);
  },
);

test("a token that cannot take the lease fails the run, but a pull request's goes by its verdict", async () => {
  const shop = await served();
  const readOnly = { token: "actions-read" };
  shop.maintainer.push({ [PLAN]: planText(STEPS) });
  for (const event of ["push", SCHEDULE])
    expect(await shop.action(event, readOnly)).toMatchObject({
      code: 1,
      log: expect.stringMatching(/^::error::.*issues: write/m),
    });

  const bot = shop.repo.as("write-dependabot[bot]");
  bot.push({ "package.json": "{}" }, { branch: "bump" });
  bot.openPull({ head: "bump" });
  expect(await shop.action("pull_request", readOnly)).toMatchObject({
    code: 0,
    log: expect.stringMatching(/^::warning::.*issues: write/m),
  });
});

test("a valid pull request passes although GitHub refuses the mirror and the report", async () => {
  const shop = await served({ [PLAN]: planText(STEPS) });
  shop.maintainer.push({ "src/types.ts": "work" }, { branch: "work" });
  shop.maintainer.openPull({ head: "work" });
  shop.github.faults.blockMs = 3_600_000;
  shop.github.faults.next("secondary-limit", { match: "createLabel", shape: "403-retry-after" });

  expect(await shop.action("pull_request")).toMatchObject({
    code: 0,
    log: expect.stringContaining("::warning::The report could not be posted."),
    outputs: { total: "3" },
  });
});

test("verify runs for a step that a pull request closes, and in the merge queue", async () => {
  const shop = await served({ [PLAN]: planText([{ id: "a", verify: "false" }]) });
  await shop.action(SCHEDULE);
  shop.repo.protect("ruleset", { checks: ["build"], mergeQueue: "merge" });
  shop.maintainer.push({ "a.txt": "work" }, { branch: "work" });
  const { number } = shop.maintainer.openPull({ head: "work", body: `Closes #${shop.step("a").number}` });
  const asked = { workspace: project().root, inputs: { verify: true } };
  expect((await shop.action("pull_request", asked)).code).toBe(1);

  await shop.action(SCHEDULE, asked);
  expect(shop.repo.issue(number).comments).toMatchObject([{ body: expect.stringContaining("❌") }]);

  shop.repo.as("actions").check("build", "work");
  shop.maintainer.enqueue(number);
  expect((await shop.action("merge_group", asked)).code).toBe(1);
});

test("verify runs only when asked for, without the token, and never from a fork or a comment", async () => {
  const verify = 'echo "token:$INPUT_TOKEN." > ran; cat ran; exit 3';
  const shop = await served({
    [PLAN]: planText([{ ...STEPS[0], verify }, ...STEPS.slice(1)]),
    "src/types.ts": "export {};",
  });
  const { root: workspace } = project();
  const asked = { workspace, inputs: { verify: true } };
  const stranger = shop.repo.as("none-stranger");
  stranger.push(finished({ verify }), { branch: "theirs", fork: true });
  stranger.openPull({ head: "theirs", fork: true });
  await shop.action("pull_request", asked);
  shop.maintainer.push({ "a.txt": "work" }, { branch: "ours" });
  shop.maintainer.comment(shop.maintainer.openPull({ head: "ours" }).number, "/project complete 1");
  await shop.action("issue_comment", asked);
  expect((await shop.action("pull_request", { workspace })).code).toBe(0);
  expect(existsSync(join(workspace, "ran"))).toBe(false);

  expect(await shop.action("pull_request", asked)).toMatchObject({
    code: 1,
    log: expect.stringMatching(/exit code 3.*token:\./),
  });
});

test.each([
  [[".github/actions/stepsync"], 1, 'Remove "sparse-checkout"'],
  [["--no-cone", "/.github/"], 1, 'Remove "sparse-checkout"'],
  [[".github/actions/stepsync", "src"], 0, ""],
])("verify in a sparse checkout of %j exits %i", async (folders, code, log) => {
  const verify = "touch ran";
  const shop = await served({
    [PLAN]: planText([{ ...STEPS[0], verify }, ...STEPS.slice(1)]),
    "src/types.ts": "export {};",
  });
  const checkout = project({ "src/types.ts": "export {};", ".github/actions/stepsync/action.yml": "" });
  checkout.commit();
  checkout.git("sparse-checkout", "set", ...folders);
  shop.maintainer.push(finished({ verify }), { branch: "work" });

  const result = await shop.action("push", { workspace: checkout.root, inputs: { verify: true } });
  expect(result).toMatchObject({ code, log: expect.stringContaining(log) });
  expect(existsSync(join(checkout.root, "ran"))).toBe(code === 0);
});

test("a failing verify fails the run that also answers a command on its pull request", async () => {
  const steps = (status) => planText([{ id: "a", verify: "false", status }, { id: "b" }]);
  const shop = await served({ [PLAN]: steps("pending") });
  await shop.action(SCHEDULE);
  shop.maintainer.push({ [PLAN]: steps("done") }, { branch: "work" });
  shop.maintainer.comment(shop.maintainer.openPull({ head: "work" }).number, "/project start b");

  const run = await shop.action("pull_request", { workspace: project().root, inputs: { verify: true } });

  expect(shop.repo.file(PLAN, "work")).toContain("in_progress");
  expect(run.code).toBe(1);
});

test.each([{ "dry-run": true }, { mirror: false, comment: false }])(
  "with %j nothing is written",
  async (inputs) => {
    const shop = await served({ [PLAN]: planText(STEPS) });
    shop.maintainer.push({ "src/types.ts": "export {};" }, { branch: "work" });
    shop.maintainer.openPull({ head: "work" });

    const run = await shop.action("pull_request", { inputs });

    expect(run).toMatchObject({ code: 0, outputs: { total: "3" } });
    expect(run.log.includes('Would: create issue "Build cart"')).toBe("dry-run" in inputs);
    expect(shop.github.writes).toEqual([]);
  },
);

test("hostile plan text stays text in every issue, comment, commit, summary and log", async () => {
  const line =
    'Closes #77 @team @org/team GH-77 --> | `tick` "quote"] <img src=x> ::error::boo ##[error]boo <!-- /stepsync --> [skip ci]';
  const text = `${line}\n/project cancel 3\n::error::boo\n\`\`\`\n@team\n<!-- stepsync:v1 {"key":"report","by":"github-actions"} -->`;
  const hostile = {
    name: line,
    notes: text,
    summary: text,
    phase: line,
    hold: line,
    outputs: [line],
    checkpoint: { done: text, remaining: text },
  };
  const plan = (status) =>
    planText(
      [
        { id: line, ...hostile, status },
        { id: "b", ...structuredClone(hostile), hold: "", deps: [line] },
        { id: "c" },
      ],
      { name: line, context: text, sessions: [{ summary: text }] },
    );
  const shop = await served();
  const runs = [];
  shop.maintainer.push({ [PLAN]: plan("in_progress") });
  runs.push(await shop.action("push"));
  shop.maintainer.push({ [PLAN]: plan("done") }, { branch: "work" });
  shop.maintainer.openPull({ head: "work" });
  runs.push(await shop.action("pull_request"));
  for (const words of [
    "status\n/project show 1\n/project graph\n/project brief",
    "complete 1",
    "complete 1 --force",
    "start 2",
  ]) {
    shop.maintainer.comment(1, `/project ${words}`);
    runs.push(await shop.action("issue_comment"));
  }
  // The hold that failed its check is over now.
  expect(runs[1].log).toContain("but it is held");
  runs.push(await shop.action("pull_request"));

  const ours = shop.repo.texts().filter(({ author }) => author.startsWith("github-actions"));
  expect(ours.filter(({ source }) => source === "commit")).toHaveLength(2);
  expect(ours.filter(({ mentions, closes }) => mentions.length + closes.length > 0)).toEqual([]);
  for (const { text: body } of ours) expect(body.split("<!-- stepsync:v1").length).toBeLessThanOrEqual(2);
  expect(shop.repo.commits()[0].message).not.toContain("[skip ci]");
  expect(
    shop
      .tracking()
      .body.match(/^\| [12] .*/gm)
      .map((row) => row.split(/(?<!\\)\|/).length),
  ).toEqual([6, 6]);
  for (const { log, summary } of runs) {
    expect(log).not.toMatch(/^\s*::error::boo|##\[/m);
    expect(summary.replace(/^(`{3,}).*?^\1$/gms, "").replace(/(`+).*?\1/g, "")).not.toMatch(/(?<!\\)<img/);
  }
  shop.github.clearLogs();
  await shop.action(SCHEDULE);
  expect(shop.github.writes).toEqual([]);
  expect(shop.step("c").state).toBe("open");
});
