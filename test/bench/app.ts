/** Measures the App against the stand-in: `npm run bench:app -- [command] [burst] [fleet] [failover]`. */
import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { availableParallelism, loadavg } from "node:os";
import { join } from "node:path";
import { Redis } from "ioredis";
import { buildPackage, PROJECT_ROOT } from "../../scripts/bundles.ts";
import { GitHub } from "../../shared/github/client.ts";
import { reconcileFully } from "../../shared/mirror/passes.ts";
import { addRepos, busyDay, deliverAll, killMidJob, PLAN, tokensUsed, UNPACED } from "../app/fleet.ts";
import { startStandIn } from "../stand-in/index.ts";
import { freePort, startApp, until } from "../support/app.ts";

const LATENCY_MS = 100;
const LONG_MS = 30 * 60_000;

const cache = join(PROJECT_ROOT, "node_modules/.cache");
mkdirSync(cache, { recursive: true });
const root = mkdtempSync(join(cache, "stepsync-"));
await buildPackage(root);
const cleanUps = [() => rmSync(root, { recursive: true })];

const round = (value, digits = 0) => Number(value.toFixed(digits));
const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];
const spread = (values) =>
  `p50 ${round(quantile(values, 0.5))}, p99 ${round(quantile(values, 0.99))}, max ${round(quantile(values, 1))}`;
const show = (name, value) => console.log(`  ${name.padEnd(44)} ${value}`);

function check(name, faults) {
  show(name, faults.length === 0 ? "none" : `${faults.length}, such as ${faults[0]}`);
  if (faults.length > 0) process.exitCode = 1;
}

/** Linux only. */
const peakMb = ({ pid }) =>
  round(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1] / 1024);
const cpuMs = async ({ url }) =>
  1000 * /^process_cpu_seconds_total (.*)/m.exec(await (await fetch(`${url}/metrics`)).text())[1];
const requestsOf = (runs) => runs.reduce((sum, { requests }) => sum + requests, 0);

async function startRedis() {
  const port = await freePort();
  const server = spawn("redis-server", [
    "--port",
    `${port}`,
    "--bind",
    "127.0.0.1",
    "--save",
    "",
    "--dir",
    root,
  ]);
  cleanUps.push(() => server.kill("SIGKILL"));
  let output = "";
  server.stdout.on("data", (text) => (output += text));
  await until(() => output.includes("Ready to accept"));
  return `redis://127.0.0.1:${port}`;
}

/** Rate limits are lifted on both sides: these figures are the App's own. */
async function stage(options = {}) {
  const github = await startStandIn({ limits: false, openapi: false, latencyMs: LATENCY_MS, ...options });
  cleanUps.push(() => github.close());
  async function start(env = {}) {
    const app = await startApp(github, { cli: join(root, "dist/stepsync.cjs"), env });
    cleanUps.push(() => app.stop("SIGKILL"));
    return app;
  }
  return { github, start };
}

async function command() {
  for (const [length, env] of [[10], [100], [1000], [10, { REDIS_URL: await startRedis() }]]) {
    const steps = Array.from(
      { length },
      (_, index) => `  - { id: s${index}, deps: [${index ? `s${index - 1}` : ""}] }\n`,
    );
    const { github, start } = await stage({ files: { ...UNPACED, [PLAN]: `steps:\n${steps.join("")}` } });
    // By another account, so that the App has not just spent its budget.
    const action = new GitHub({ repo: "acme/shop", token: "actions", apiUrl: github.url });
    await reconcileFully(action, { patienceMs: LONG_MS });
    const app = await start(env);
    await app.idle(LONG_MS);
    const times = [];
    for (let step = 0; step < 5; step++) {
      github.clearLogs();
      const sentAt = Date.now();
      github.repo.as("write-maintainer").comment(1, `/project complete s${step}`);
      await app.idle();
      const reaction = github.writes.find(({ name }) => name === "addReaction");
      times.push([reaction.at - sentAt, github.writes.at(-1).at - sentAt, github.requests.length]);
    }
    const [reaction, whole, requests] = [0, 1, 2].map((column) =>
      quantile(
        times.map((row) => row[column]),
        0.5,
      ),
    );
    show(
      `${length} steps${env ? ", Redis" : ""}, median of 5`,
      `reaction ${reaction} ms, last write ${whole} ms, ${requests} requests`,
    );
    await app.stop();
  }
}

/** 2,000 webhooks at 200 a second over 200 repositories. */
async function rush({ replicas, env, kill = false }) {
  const { github, start } = await stage();
  const repos = addRepos(github, 200);
  const apps = [await start(env)];
  await apps[0].idle(LONG_MS);
  const tokens = tokensUsed(github);
  if (replicas > 1) await apps[apps.push(await start(env)) - 1].idle(LONG_MS);
  const last = apps.at(-1);
  const { events, audit } = busyDay(github, repos);
  const before = { runs: apps.map((app) => app.runs().length), cpu: await cpuMs(last), at: Date.now() };

  const killed = kill && killMidJob(github, apps[0], tokens);
  const deliveries = await deliverAll(github, events, apps, 200);
  await killed;
  await last.idle(LONG_MS);

  const runs = apps.flatMap((app, index) => app.runs().slice(before.runs[index]));
  show(`acknowledgement of ${events.length} deliveries, ms`, spread(deliveries.map(({ ms }) => ms)));
  show("first delivery to idle, s", round((Date.now() - before.at) / 1000));
  show("runs, and their requests", `${runs.length}, ${requestsOf(runs)}`);
  show("peak memory of a replica, MB", peakMb(last));
  if (replicas === 1)
    show(
      "CPU for each delivery, its job included, ms",
      round(((await cpuMs(last)) - before.cpu) / events.length, 1),
    );
  if (kill)
    show("turns taken over from the killed replica", last.output().split("Took over a turn").length - 1);
  check(
    "deliveries refused",
    deliveries.filter(({ status }) => status !== 200).map(({ status }) => status),
  );
  check("lost or doubled", audit());

  github.webhooks.url = last.webhookUrl;
  const earlier = last.runs().length;
  for (let push = 0; push < 50; push++)
    repos[0].as("write-maintainer").push({ "notes.md": `push ${push}\n` });
  await last.idle();
  show("runs for 50 quick pushes", last.runs().length - earlier);
  await Promise.all(apps.map((app) => app.stop()));
}

/** What a catch-up costs for each repository, and what 10,000 of them take to hold in the queue. */
async function fleet() {
  for (const [kind, files] of [
    ["with a plan", undefined],
    ["with none", { "README.md": "" }],
  ]) {
    const { github, start } = await stage();
    addRepos(github, 200, files);
    const first = await start();
    await first.idle(LONG_MS);
    await first.stop();
    const app = await start();
    const cpu = await cpuMs(app);
    await app.idle(LONG_MS);
    const runs = app.runs();
    const each = (total) => round(total / runs.length, 1);
    show(
      `catch-up of a repository ${kind}`,
      `${each(requestsOf(runs))} requests, ${quantile(
        runs.map(({ ms }) => ms),
        0.5,
      )} ms, CPU ${each((await cpuMs(app)) - cpu)} ms`,
    );
    await app.stop();
  }
  const { github, start } = await stage({ latencyMs: 0 });
  for (let index = 0; index < 10_000; index++) github.addRepo(`team-${index % 100}/repo-${index}`);
  for (const REDIS_URL of [undefined, await startRedis()]) {
    const app = await start({ REDIS_URL });
    const { delayed } = await until(
      async () => app.load().then((load) => load.listing === 0 && load),
      "the list",
      LONG_MS,
    );
    const redis = REDIS_URL && new Redis(REDIS_URL);
    const inRedis = redis ? `, Redis ${/used_memory_human:(\S+)/.exec(await redis.info("memory"))[1]}` : "";
    redis?.disconnect();
    show(`10,000 repositories listed, ${delayed} waiting`, `peak ${peakMb(app)} MB${inRedis}`);
    await app.stop("SIGKILL");
  }
}

const PARTS = {
  command: ["/project complete, from comment to reply", command],
  burst: ["One process", () => rush({ replicas: 1 })],
  fleet: ["Catching up", fleet],
  failover: [
    "Two replicas on Redis, one killed in mid-job",
    async () => rush({ replicas: 2, env: { REDIS_URL: await startRedis() }, kill: true }),
  ],
};

try {
  const redis = /v=(\S+)/.exec(execFileSync("redis-server", ["--version"], { encoding: "utf8" }))[1];
  console.log(
    `Node ${process.version}, Redis ${redis}, ${availableParallelism()} cores, ${LATENCY_MS} ms a request`,
  );
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS)) {
    const [title, measure] = PARTS[name];
    console.log(`\n${title}`);
    await measure();
    show("load average", round(loadavg()[0], 1));
  }
} finally {
  for (const cleanUp of cleanUps.toReversed()) await cleanUp();
}
