import { ok } from "node:assert";
import { execFileSync } from "node:child_process";
import { AFTER_A_CHANGE, warmMcpCalls } from "./mcp.ts";
import { installPeers } from "./peers.ts";
import { firstOpen, generateSteps, repository } from "./plans.ts";
import { code, number, printTable, target, worstTarget } from "./report.ts";
import { ourInstallations } from "./stepsync.ts";
import { ENV, NODE, race } from "./timing.ts";

const JOBS = ["ready", "complete"];
const BARE = code("node -e 0");

/** `ready` must name a step that is ready, and `complete` must change a file. */
function contenders(tool, steps, { scratch }) {
  const { root, reset } = repository(scratch, tool.files(steps));
  const contender = (job, words, check) => ({
    name: `${tool.name} ${job}`,
    argv: [tool.program, words].flat(),
    cwd: root,
    env: { HOME: scratch, ...tool.env },
    prepare() {
      reset();
      tool.prepare?.();
    },
    check,
  });
  const done = new Set(steps.filter(({ status }) => status === "done").map(({ id }) => id));
  const ready = steps.filter(({ id, deps }) => !done.has(id) && deps.every((dep) => done.has(dep)));
  const namesOne = (output) => ready.some(({ name }) => output.includes(name));
  const changed = () => execFileSync("git", ["diff", "--name-only"], { cwd: root, env: ENV }).length > 0;
  return [
    contender("ready", tool.ready, (output) => ok(namesOne(output), `${tool.name} listed:\n${output}`)),
    contender("complete", tool.complete(firstOpen(steps).id), () =>
      ok(changed(), `${tool.name} did nothing`),
    ),
  ];
}

/** A column of the table for each job. */
function timeJobs(bench, size, tools) {
  const steps = generateSteps(bench.seed, size);
  const all = tools.flatMap((tool) => contenders(tool, steps, bench));
  const times = race([{ name: BARE, argv: [NODE, "-e", "0"] }, ...all], bench.rounds(9));
  return JOBS.map((job) => ({
    job,
    title: `${code(job)} at ${number(size)} steps`,
    bareMs: times[BARE].ms,
    msOf: (tool) => (tool ? times[`${tool.name} ${job}`].ms : Number.NaN),
  }));
}

export async function againstPeers(bench) {
  const peers = installPeers();
  const fastest = ({ msOf }) => peers.toSorted((a, b) => msOf(a) - msOf(b))[0];
  const { usual, cold } = ourInstallations(bench);
  const tools = [usual, cold, ...peers];
  const columns = [50, 1000].flatMap((size) => timeJobs(bench, size, tools));
  printTable(
    "Beside the peers, in ms",
    ["Tool", ...columns.map(({ title }) => title)],
    [
      [BARE, ...columns.map(({ bareMs }) => bareMs)],
      ...tools.map((tool) => [tool.name, ...columns.map(({ msOf }) => msOf(tool))]),
    ],
  );
  for (const column of columns)
    target(`${column.title} ÷ the fastest npm peer`, column.msOf(usual) / column.msOf(fastest(column)), 0.5);
  for (const { title, msOf, bareMs } of columns.slice(0, JOBS.length))
    target(`${title} ÷ ${BARE}`, msOf(usual) / bareMs, 2.5);

  // Only those that were fastest at 50 or at 1,000 steps are timed at 100.
  const leaders = [...new Set(columns.flatMap((column) => fastest(column) ?? []))];
  if (leaders.length === 0) return;
  const [readyMs, completeMs] = timeJobs(bench, 100, leaders).map(({ msOf }) =>
    Math.min(...leaders.map(msOf)),
  );
  const calls = await warmMcpCalls(bench, 100, bench.rounds(9));
  const ratios = [
    [AFTER_A_CHANGE, calls[AFTER_A_CHANGE] / readyMs],
    [code("complete"), calls[code("complete")] / completeMs],
  ];
  worstTarget("A warm MCP call at 100 steps ÷ the fastest npm peer's process", ratios, 0.1);
}
