import { ok } from "node:assert";
import { execFileSync } from "node:child_process";
import { warmMcpCalls } from "./mcp.ts";
import { installPeers } from "./peers.ts";
import { firstOpen, generateSteps, PLAN, planText, repository } from "./plans.ts";
import { code, number, printTable, target, worstTarget } from "./report.ts";
import { ENV, NODE, race } from "./timing.ts";

const JOBS = ["ready", "complete"];
const BARE = code("node -e 0");

/** `ready` must name a step that is ready, and `complete` must change a file. */
function contenders(tool, steps, { scratch }) {
  const { root, reset } = repository(scratch, tool.files(steps));
  const common = { cwd: root, env: { HOME: scratch, ...tool.env } };
  const program = [tool.program].flat();
  const done = new Set(steps.filter(({ status }) => status === "done").map(({ id }) => id));
  const ready = steps.filter(({ id, deps }) => !done.has(id) && deps.every((dep) => done.has(dep)));
  return [
    {
      ...common,
      name: `${tool.name} ready`,
      argv: [...program, ...tool.ready],
      prepare: reset,
      check: (output) =>
        ok(
          ready.some(({ name }) => output.includes(name)),
          `${tool.name} listed:\n${output}`,
        ),
    },
    {
      ...common,
      name: `${tool.name} complete`,
      argv: [...program, ...tool.complete(firstOpen(steps).id)],
      check: () => ok(execFileSync("git", ["diff", "--name-only"], { cwd: root, env: ENV }).length > 0),
    },
  ];
}

export async function againstPeers(bench) {
  const { cli, seed, rounds } = bench;
  const peers = installPeers();
  const ours = {
    name: "stepsync",
    program: [NODE, cli],
    files: (steps) => ({ [PLAN]: planText(steps) }),
    ready: ["ready"],
    complete: (id) => ["complete", id],
  };
  const tools = [ours, ...peers];
  const timeAll = (size, chosen) => {
    const steps = generateSteps(seed, size);
    const all = chosen.flatMap((tool) => contenders(tool, steps, bench));
    const times = race([{ name: BARE, argv: [NODE, "-e", "0"] }, ...all], rounds(9));
    const fastest = (job) => Math.min(...peers.map(({ name }) => times[`${name} ${job}`]?.ms ?? Infinity));
    return { size, times, fastest: (job) => (peers.length > 0 ? fastest(job) : Number.NaN) };
  };

  const races = [50, 1000].map((size) => timeAll(size, tools));
  const columns = races.flatMap((each) => JOBS.map((job) => ({ ...each, job })));
  printTable(
    "Beside the peers, in ms",
    ["Tool", ...columns.map(({ size, job }) => `${code(job)}, ${number(size)} steps`)],
    [
      [BARE, ...columns.map(({ times }) => times[BARE].ms)],
      ...tools.map(({ name }) => [name, ...columns.map(({ times, job }) => times[`${name} ${job}`].ms)]),
    ],
  );
  for (const { size, job, times, fastest } of columns) {
    const { ms } = times[`stepsync ${job}`];
    target(`${code(job)} at ${number(size)} steps ÷ the fastest peer`, ms / fastest(job), 0.5);
    if (size === 50) target(`${code(job)} at 50 steps ÷ ${BARE}`, ms / times[BARE].ms, 2.5);
  }

  const { fastest } = timeAll(
    100,
    peers.filter(({ name }) => races[0].times[`${name} ready`].ms < 3 * races[0].fastest("ready")),
  );
  const calls = await warmMcpCalls(bench, 100, rounds(9));
  const ratios = JOBS.map((job) => [code(job), calls[job] / fastest(job)]);
  worstTarget("A warm MCP call at 100 steps ÷ the fastest peer's process", ratios, 0.1);
}
