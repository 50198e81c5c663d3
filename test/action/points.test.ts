import { expect, onTestFinished, test } from "vitest";
import { runAction } from "../support/action.ts";
import { hub } from "../support/hub.ts";
import { PLAN, planText } from "../support/project.ts";
import { runnerFor, WORKFLOWS } from "../support/runner.ts";

const UNPACED = { ".github/stepsync.yml": "writes_per_minute: 1000000\nwrites_per_hour: 1000000\n" };

/** Real time, which the Action's process shares, except that a sleep skips ahead. */
function skippingClock() {
  let skipped = 0;
  return { now: () => Date.now() + skipped, sleep: async (ms) => void (skipped += ms) };
}

/** A mirrored plan of chains of ten on a protected branch, whose events start the built Action. */
async function team(size) {
  const steps = Array.from({ length: size }, (_, index) => ({
    id: `s${index}`,
    outputs: [`src/s${index}.ts`],
    deps: index % 10 > 0 ? [`s${index - 1}`] : [],
  }));
  const files = { [PLAN]: planText(steps), ...WORKFLOWS, ...UNPACED };
  const shop = hub(files, { clock: skippingClock(), limits: false });
  const { github, repo } = shop;
  await github.listen();
  onTestFinished(github.close);
  await shop.sync({ patienceMs: Number.POSITIVE_INFINITY });
  // GitHub's count of points starts afresh.
  await github.clock.sleep(3_700_000);
  repo.protect("ruleset");
  Object.assign(repo.settings, { workflowsMayOpenPullRequests: true, deleteBranchOnMerge: true });
  github.faults.rates = { "late-closing": 1 };
  async function handle(event, { token }) {
    const { code, log } = await runAction(github, event, { token });
    expect(code, log).toBe(0);
  }
  return { ...shop, runner: runnerFor({ github, repo, handle }) };
}

/** `/project start`, a pull request that closes the issue, one more push, its merge, and that of our own. */
async function finish({ github, repo, maintainer, runner, step }, id) {
  const issue = step(id).number;
  const work = (text) => maintainer.push({ [`src/${id}.ts`]: text }, { branch: id });
  const merge = (branch) =>
    maintainer.merge(repo.pulls().find(({ state, head }) => state === "open" && head === branch).number, {
      method: "squash",
    });
  for (const act of [
    () => maintainer.comment(issue, "/project start"),
    () => work("export const a = 1;\n"),
    () => maintainer.openPull({ head: id, body: `Closes #${issue}` }),
    () => work("export const a = 2;\n"),
    () => merge(id),
    () => github.clock.sleep(github.faults.closingMs),
    () => merge("stepsync-commands/shop"),
  ]) {
    await github.clock.sleep(62_000);
    await act();
    await runner.settle();
  }
}

const pointsUsed = async ({ client }) =>
  (await client().octokit.rest.rateLimit.get()).data.resources.graphql.used;

test.each([
  [10, 90],
  [50, 104],
  [150, 148],
  [1000, 102],
])("on a protected branch, a step of a plan of %i takes at most %i GraphQL points", async (size, most) => {
  const shop = await team(size);
  // A later step costs a little more than the first, since the plan then has a history.
  await finish(shop, "s0");
  const before = await pointsUsed(shop);

  await finish(shop, "s1");

  expect(shop.runner.started).toHaveLength(12);
  expect(shop.plan().match(/status: done/g)).toHaveLength(2);
  expect(shop.step("s1").state).toBe("closed");
  expect(shop.step("s2").labels).toContain("project:ready");
  const points = (await pointsUsed(shop)) - before;
  expect(points).toBeGreaterThan(0);
  expect(points).toBeLessThanOrEqual(most);
});
