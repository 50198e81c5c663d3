import { ok, strictEqual } from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";
import { runAction } from "../support/action.ts";
import { mirror, standInWithPlan } from "./mirrored.ts";
import { firstOpen, workOf } from "./plans.ts";
import { number, printTable, worstTarget } from "./report.ts";

const SIZES = [100, 2000, 10_000];

/** Counts what the Action's bundle asks of GitHub for each event in a step's life. */
async function countRequests(seed, size, detailed) {
  // Mirrored two hours ago, so that those writes no longer count against the budget.
  let agoMs = 2 * 3_600_000;
  const clock = { now: () => Date.now() - agoMs, sleep };
  const { github, steps } = standInWithPlan(seed, size, { paced: false, detailed, clock });
  await github.listen();
  await mirror(github);
  agoMs = 0;
  const maintainer = github.repo.as("write-maintainer");
  async function requestsFor(event, cause) {
    cause();
    github.clearLogs();
    const { code, log } = await runAction(github, github.webhooks.last(event));
    strictEqual(code, 0, log);
    return github.requests.length;
  }
  async function complete(step) {
    const count = await requestsFor("issue_comment", () =>
      maintainer.comment(1, `/project complete ${step.id}`),
    );
    ok(
      github.writes.some(({ name }) => name === "createCommitOnBranch"),
      `${step.id} was not completed.`,
    );
    return count;
  }
  try {
    const push = await requestsFor("push", () => maintainer.push({ "README.md": "Shop\n" }));
    strictEqual(github.writes.length, 0);
    const open = steps.slice(steps.indexOf(firstOpen(steps)));
    if (detailed) await requestsFor("push", () => maintainer.push(workOf(open.slice(0, 3))));
    // The second has to look at an earlier version of the plan.
    const unprotected = Math.max(await complete(open[0]), await complete(open[1]));
    github.repo.protect("ruleset");
    github.repo.settings.workflowsMayOpenPullRequests = true;
    return { push, complete: unprotected, protectedComplete: await complete(open[2]) };
  } finally {
    await github.close();
  }
}

export async function requests({ seed }) {
  const columns = [];
  for (const detailed of [false, true])
    for (const size of SIZES)
      columns.push({
        title: `${number(size)} ${detailed ? "in detail" : "steps"}`,
        ...(await countRequests(seed, size, detailed)),
      });
  const each = (figure) => columns.map((column) => [column.title, column[figure]]);
  printTable(
    "Requests that the Action makes",
    ["Event", ...columns.map(({ title }) => title)],
    Object.entries({
      "A push with nothing to change": "push",
      "`/project complete`": "complete",
      "The same on a protected branch, with opening and checking its pull request": "protectedComplete",
    }).map(([name, figure]) => [name, ...columns.map((column) => column[figure])]),
  );
  worstTarget("Requests for a push with nothing to change", each("push"), 3, 0);
  worstTarget("Requests for `/project complete`", each("complete").slice(0, SIZES.length), 12, 0);
  worstTarget("The same with outputs, whose history is read", each("complete").slice(SIZES.length), 12, 0);
}
