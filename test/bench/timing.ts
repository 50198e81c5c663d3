import { execFileSync, spawnSync } from "node:child_process";
import { devNull } from "node:os";

/** No token, no extra certificates to load, and an API address on loopback where nothing listens. */
export const ENV = {
  PATH: process.env.PATH,
  GITHUB_API_URL: "http://127.0.0.1:9",
  GITHUB_GRAPHQL_URL: "http://127.0.0.1:9/graphql",
  GIT_CONFIG_GLOBAL: devNull,
  GIT_CONFIG_NOSYSTEM: "1",
};

export const NODE = process.execPath;

/** What a Node program says of itself. */
export function nodeAt(program: string) {
  const facts = "JSON.stringify([process.execPath, process.versions.node, process.config.variables])";
  const [path, version, built] = JSON.parse(String(execFileSync(program, ["-p", facts])));
  const major = Number.parseInt(version, 10);
  return { path, major, name: `Node ${version}`, hasSnapshot: built.node_use_node_snapshot === true };
}

export interface Contender {
  name: string;
  argv: string[];
  cwd?: string;
  env?: object;
  input?: string;
  /** Runs before each timing, off the clock. */
  prepare?(): void;
  /** Throws if the run did not do its job. */
  check?(output: string): void;
}

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The words that run a program in this way, or none if this machine cannot. */
const ifAvailable = (program, ...args) =>
  spawnSync(program, [...args, "true"], { env: ENV }).status === 0 ? [program, ...args] : [];

export const OFFLINE = ifAvailable("unshare", "--map-root-user", "--net");
const PEAK_MEMORY = ifAvailable("time", "--format=peak %M");

function runOnce({ name, argv, cwd, env, input = "", prepare, check }: Contender) {
  prepare?.();
  const [program, ...args] = [...OFFLINE, ...PEAK_MEMORY, ...argv];
  const started = performance.now();
  const run = spawnSync(program, args, { cwd, env: { ...ENV, ...env }, input, maxBuffer: 2 ** 28 });
  const ms = performance.now() - started;
  if (run.status !== 0) throw new Error(`${name} exited with ${run.status}.\n${run.stdout}${run.stderr}`);
  check?.(String(run.stdout));
  return { ms, megabytes: Number(/peak (\d+)\n$/.exec(String(run.stderr))?.[1]) / 1024 };
}

/**
 * Runs the contenders in turn, round after round, so that other load hits all alike. Gives each one's
 * median time, less what starting any program from here takes, and its median peak memory.
 */
export function race(contenders: Contender[], rounds: number, { warmUp = true } = {}) {
  const all = [...contenders, { name: "nothing", argv: ["true"] }];
  if (warmUp) all.forEach(runOnce);
  const runs = Array.from({ length: rounds }, () => all.map(runOnce));
  const middle = (index, key) => median(runs.map((round) => round.at(index)[key]));
  return Object.fromEntries(
    contenders.map(({ name }, index) => [
      name,
      { ms: middle(index, "ms") - middle(-1, "ms"), megabytes: middle(index, "megabytes") },
    ]),
  );
}
