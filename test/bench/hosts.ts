import { ok, strictEqual } from "node:assert";
import { execFile } from "node:child_process";
import { subscribe } from "node:diagnostics_channel";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { COMMANDS } from "../../shared/commands/table.ts";
import { runAction } from "../support/action.ts";
import { startApp } from "../support/app.ts";
import { LATENCY_MS, mirror, standInWithPlan } from "./mirrored.ts";
import { firstOpen, SIZES } from "./plans.ts";
import { code, number, printTable, target, worstTarget } from "./report.ts";
import { story } from "./story.ts";
import { ENV, median, NODE, race } from "./timing.ts";

/** The time for which this process's stand-ins have had a request in hand. */
const serving = { open: 0, ms: 0 };
subscribe("http.server.request.start", () => {
  if (serving.open++ === 0) serving.ms -= performance.now();
});
subscribe("http.server.response.finish", () => {
  if (--serving.open === 0) serving.ms += performance.now();
});

/** A mirrored plan on a listening stand-in, and a way to time work on it. */
async function mirroredShop(seed, size) {
  // Mirrored two hours ago, so that those writes no longer count against the budget.
  let agoMs = 2 * 3_600_000;
  const clock = { now: () => Date.now() - agoMs, sleep };
  const { github, steps } = standInWithPlan(seed, size, { paced: false, clock });
  await github.listen();
  await mirror(github);
  agoMs = 0;
  github.beforeRequest(() => sleep(LATENCY_MS));
  const maintainer = github.repo.as("write-maintainer");
  async function timed(work) {
    github.clearLogs();
    const [started, served] = [Date.now(), serving.ms];
    await work();
    const since = (write) => write?.at - started;
    const { requests, writes } = github;
    return {
      ms: Date.now() - started,
      servingMs: serving.ms - served,
      reactionMs: since(writes.find(({ name }) => name === "addReaction")),
      lastWriteMs: since(writes.at(-1)),
      requests: requests.length,
      writes: writes.length,
    };
  }
  const act = async (event) => {
    const { code, log } = await runAction(github, github.webhooks.last(event));
    strictEqual(code, 0, log);
  };
  /** Times `answer` on a new comment on the tracking issue. */
  async function say(words, answer) {
    const head = github.repo.head();
    const run = await timed(() => {
      maintainer.comment(1, `/project ${words.join(" ")}`);
      return answer();
    });
    const writes = COMMANDS.find(({ name }) => name === words[0]).writes === true;
    ok(run.reactionMs > 0 && writes === (github.repo.head() !== head), `${words} was not carried out.`);
    return run;
  }
  return { github, steps, maintainer, timed, act, say };
}

async function withApp({ github }, cli, work) {
  const app = await startApp(github, { cli });
  try {
    await app.idle(300_000);
    return await work(() => app.idle(300_000));
  } finally {
    await app.stop();
  }
}

const cell = (ms, { requests, writes }) => `${number(ms)} (${requests}, ${writes})`;

async function atSize({ seed, cli, scratch, rounds }, size) {
  const shop = await mirroredShop(seed, size);
  const { github, timed, act, say } = shop;
  const { id } = firstOpen(shop.steps);
  const env = { ...ENV, ...github.env, GITHUB_REPOSITORY: "acme/shop", GITHUB_TOKEN: "write-maintainer" };
  const run = (...args) => timed(() => promisify(execFile)(NODE, [cli, ...args], { cwd: scratch, env }));
  try {
    shop.maintainer.push({ "README.md": "Shop\n" });
    const bundle = join(scratch, "empty.cjs");
    writeFileSync(bundle, "");
    const idle = [];
    for (let round = 0; round < rounds(size > 100 ? 1 : 7); round++) {
      // An empty bundle shows what acting as the runner takes.
      const empty = await timed(() => runAction(github, github.webhooks.last("push"), { bundle }));
      const action = await timed(() => act("push"));
      strictEqual(action.writes, 0);
      const { bare } = race([{ name: "bare", argv: [NODE, "-e", "0"] }], 3);
      idle.push({ ...action, ratio: (bare.ms + action.ms - action.servingMs - empty.ms) / bare.ms });
    }
    const runs = {
      "Action: a push with nothing to change": { ...idle[0], ms: median(idle.map(({ ms }) => ms)) },
      "CLI: `sync` with nothing to change": await run("sync"),
      "Action: `complete` in a comment": await say(["complete", id], () => act("issue_comment")),
      "CLI: `reopen --remote`": await run("reopen", id, "--remote"),
    };
    const app = await withApp(shop, cli, (answer) => say(["complete", id], answer));
    runs["App: `complete` in a comment, to the last write"] = { ...app, ms: app.lastWriteMs };
    return { size, runs, app, ratio: median(idle.map(({ ratio }) => ratio)) };
  } finally {
    await github.close();
  }
}

export async function hosts(bench) {
  const columns = [];
  for (const size of SIZES) columns.push(await atSize(bench, size));
  printTable(
    "On a mirrored plan, in ms (requests, writes)",
    ["Run", ...SIZES.map((size) => `${number(size)} steps`)],
    [
      ...Object.keys(columns[0].runs).map((name) => [
        name,
        ...columns.map(({ runs }) => cell(runs[name].ms, runs[name])),
      ]),
      ["App: the same, to the reaction", ...columns.map(({ app }) => app.reactionMs)],
      ["That push, less its requests, ÷ `node -e 0`", ...columns.map(({ ratio }) => number(ratio, 1))],
    ],
  );
  const each = (most, figure) =>
    columns
      .filter(({ size }) => size <= most)
      .map((column) => [`${number(column.size)} steps`, figure(column)]);
  const ratios = each(100, ({ ratio }) => ratio);
  worstTarget("The Action with nothing to change, less its requests, ÷ `node -e 0`, to 100 steps", ratios, 5);
  const reactions = each(10_000, ({ app }) => app.reactionMs / LATENCY_MS);
  worstTarget("The App's reaction, in request times", reactions, 3);
  for (const { size, app } of columns.slice(-2))
    target(`The App's whole result at ${number(size)} steps, in seconds`, app.lastWriteMs / 1000, 5);
}

/** Each command that a comment can give, on a plan of 50 steps. */
export async function comments({ seed, cli }) {
  const [forAction, forApp] = [await mirroredShop(seed, 50), await mirroredShop(seed, 50)];
  const lines = story(forApp.steps).filter(
    ([word]) => !COMMANDS.find(({ name }) => name === word).terminalOnly,
  );
  async function sayAll(shop, answer) {
    const runs = [];
    for (const words of lines) runs.push(await shop.say(words, answer));
    return runs;
  }
  try {
    // Side by side, since both mostly wait for their requests.
    const [action, app] = await Promise.all([
      sayAll(forAction, () => forAction.act("issue_comment")),
      withApp(forApp, cli, (answer) => sayAll(forApp, answer)),
    ]);
    printTable(
      "Each command in a comment, at 50 steps, in ms (requests, writes)",
      ["Command", "Action, whole run", "App, to the reaction", "App, to the last write"],
      lines.map(([name], at) => [
        code(name),
        cell(action[at].ms, action[at]),
        app[at].reactionMs,
        cell(app[at].lastWriteMs, app[at]),
      ]),
    );
  } finally {
    await Promise.all([forAction.github.close(), forApp.github.close()]);
  }
}
