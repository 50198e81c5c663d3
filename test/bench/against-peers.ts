import { ok } from "node:assert";
import { execFileSync } from "node:child_process";
import { delimiter, dirname } from "node:path";
import { startServer } from "./mcp.ts";
import { installNpmPeers, installTk } from "./peers.ts";
import { firstOpen, generateSteps, PLAN, planText, repository } from "./plans.ts";
import { code, number, printTable, target } from "./report.ts";
import { ENV, median, race } from "./timing.ts";

/** The most that each job may take, as a share of tk's process, of `node -e 0` and of the fastest npm peer. */
const JOBS = [
  { job: "ready", size: 50, most: { tk: 0.25, node: 2, npm: 0.5 } },
  { job: "complete", size: 50, most: { tk: 0.5, node: 2, npm: 0.5 } },
  { job: "ready", size: 1000, most: { tk: 0.25, node: 4, npm: 0.5 } },
  { job: "complete", size: 1000, most: { tk: 1, node: 4, npm: 0.5 } },
];

/** The rounds before a server counts as warm. */
const WARM_UP_ROUNDS = 10;

const bareName = (node) => `${code("node -e 0")}, ${node.name}`;
const ourName = (node) => `stepsync, ${node.name}`;
const callName = (node) => `stepsync, a warm MCP call, ${node.name}`;
const afterCommitName = (node) => `stepsync, an MCP call just after a commit, ${node.name}`;

const stepsync = (cli, node, name = ourName(node), env = {}) => ({
  name,
  program: [node.path, cli],
  env,
  files: (steps) => ({ [PLAN]: planText(steps) }),
  ready: ["ready"],
  complete: (id) => ["complete", id],
});

const git = (cwd, ...args) => execFileSync("git", args, { cwd, env: ENV });

/** A tool's two jobs. `ready` must name a step that is ready, and `complete` must change a file. */
function contenders(tool, steps, scratch) {
  const { root, reset } = repository(scratch, tool.files(steps));
  const contender = (job, words, check) => ({
    name: `${tool.name} ${job}`,
    words,
    argv: [tool.program, words].flat(),
    cwd: root,
    env: { HOME: scratch, ...tool.env },
    check,
  });
  const done = new Set(steps.filter(({ status }) => status === "done").map(({ id }) => id));
  const ready = steps.filter(({ id, deps }) => !done.has(id) && deps.every((dep) => done.has(dep)));
  const namesOne = (output) => ready.some(({ name }) => output.includes(name));
  const changed = () => git(root, "diff", "--name-only").length > 0;
  return [
    {
      ...contender("ready", tool.ready, (output) => ok(namesOne(output), `${tool.name} listed:\n${output}`)),
      prepare: reset,
    },
    contender("complete", tool.complete(firstOpen(steps).id), () =>
      ok(changed(), `${tool.name} did nothing`),
    ),
  ];
}

/**
 * The same two jobs as calls to one server. Each round gives their times by name.
 * After a commit, a server has to ask git again.
 */
async function serverRounds({ cli, scratch }, node, steps, afterCommit) {
  const name = afterCommit ? afterCommitName(node) : callName(node);
  const jobs = contenders(stepsync(cli, node, name), steps, scratch);
  const [ready] = jobs;
  const server = await startServer(node.path, cli, ready.cwd);
  async function round() {
    ready.prepare();
    // That was a change from outside, whose cost the `mcp` section shows.
    await server.call(ready.words);
    if (afterCommit) git(ready.cwd, "commit", "--allow-empty", "--message=Work");
    const times = {};
    for (const { name, words, check } of jobs) {
      const { ms, text } = await server.call(words);
      check(text);
      times[name] = { ms };
    }
    return times;
  }
  for (let count = 0; count < WARM_UP_ROUNDS; count++) await round();
  return { round, close: server.close };
}

/** Each one's median time by name. Processes and servers take turns, so that other load hits all alike. */
async function timeAll(bench, size, tools) {
  const steps = generateSteps(bench.seed, size);
  const jobsOf = (some) => some.flatMap((tool) => contenders(tool, steps, bench.scratch));
  const bare = bench.nodes.map((node) => ({ name: bareName(node), argv: [node.path, "-e", "0"] }));
  const processes = [...bare, ...jobsOf(tools.filter(({ isSlow }) => !isSlow))];
  const rounds = [race(jobsOf(tools.filter(({ isSlow }) => isSlow)), 1)];
  const servers = [];
  try {
    for (const node of bench.nodes)
      for (const afterCommit of [false, true])
        servers.push(await serverRounds(bench, node, steps, afterCommit));
    for (let count = 0; count < bench.rounds(11); count++) {
      rounds.push(race(processes, 1, { warmUp: count === 0 }));
      for (const server of servers) rounds.push(await server.round());
    }
  } finally {
    for (const server of servers) await server.close();
  }
  return (name) => median(rounds.flatMap((round) => round[name]?.ms ?? []));
}

export async function againstPeers(bench) {
  const { cli, nodes } = bench;
  const [node20, node24] = [20, 24].map(
    (major) =>
      nodes.find((node) => node.major === major) ?? {
        name: `Node ${major} (give it with ${code("--node")})`,
      },
  );
  // Those that are scripts look for Node on the path.
  const PATH = [dirname(nodes[0].path), ENV.PATH].join(delimiter);
  const npmPeers = installNpmPeers().map((peer) => ({ ...peer, env: { ...peer.env, PATH } }));
  const tk = installTk();
  const uncached = nodes
    .filter(({ major }) => major >= 22)
    .map((node) =>
      stepsync(cli, node, `${ourName(node)}, no compile cache`, { NODE_DISABLE_COMPILE_CACHE: "1" }),
    );
  const tools = [...nodes.map((node) => stepsync(cli, node)), ...uncached, ...npmPeers, ...tk];

  const times = { 50: await timeAll(bench, 50, tools), 1000: await timeAll(bench, 1000, tools) };
  const columns = JOBS.map(({ job, size, most }) => ({
    title: `${code(job)} at ${number(size)} steps`,
    most,
    ms: (name) => times[size](`${name} ${job}`) ?? times[size](name),
  }));
  printTable(
    "Beside the peers, in ms",
    ["Tool", ...columns.map(({ title }) => title)],
    [
      ...nodes.map(bareName),
      ...tools.map(({ name }) => name),
      ...nodes.map(callName),
      ...nodes.map(afterCommitName),
    ].map((name) => [name, ...columns.map(({ ms }) => number(ms(name), ms(name) < 20 ? 1 : 0))]),
  );
  for (const { name } of nodes.filter(({ hasSnapshot }) => !hasSnapshot))
    console.log(
      `This ${name} was built without a start-up snapshot. It starts slowly, which lowers the ratios to it.\n`,
    );

  for (const node of nodes)
    for (const { title, most, ms } of columns)
      target(
        `${title}, a warm MCP call on ${node.name} ÷ tk's process`,
        ms(callName(node)) / ms(tk[0]?.name),
        most.tk,
      );
  for (const { title, most, ms } of columns)
    target(
      `${title} on ${node24.name} ÷ ${code("node -e 0")}`,
      ms(ourName(node24)) / ms(bareName(node24)),
      most.node,
    );
  for (const { title, most, ms } of columns) {
    const [fastest] = npmPeers.map(({ name }) => ms(name)).sort((a, b) => a - b);
    target(`${title} on ${node20.name} ÷ the fastest npm peer`, ms(ourName(node20)) / fastest, most.npm);
  }
}
