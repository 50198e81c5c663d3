// npm run bench -- [SECTION...] [--seed N] [--rounds N] [--corpus FOLDER] [--node PROGRAM]
import { randomInt } from "node:crypto";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, cpus, loadavg, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import buildPackage from "../support/build.ts";
import { number, printTargets } from "./report.ts";
import { NODE, nodeAt, OFFLINE } from "./timing.ts";

// Loaded one by one: starting a program takes longer from a process that holds the stand-in.
const SECTIONS = {
  peers: async () => (await import("./against-peers.ts")).againstPeers,
  commands: async () => (await import("./commands.ts")).localCommands,
  mcp: async () => (await import("./mcp.ts")).mcpCalls,
  corpus: async () => (await import("./corpus.ts")).corpusFiles,
  mirror: async () => (await import("./first-mirror.ts")).firstMirrors,
  requests: async () => (await import("./requests.ts")).requests,
  hosts: async () => (await import("./hosts.ts")).hosts,
  comments: async () => (await import("./hosts.ts")).comments,
  loop: async () => (await import("./loop.ts")).loop,
};
// The loop's figures belong to its own page.
const USUAL = Object.keys(SECTIONS).filter((name) => name !== "loop");

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seed: { type: "string" },
    rounds: { type: "string" },
    corpus: { type: "string" },
    node: { type: "string" },
  },
});
const unknown = positionals.find((name) => !Object.hasOwn(SECTIONS, name));
if (unknown || [values.seed, values.rounds].some((value) => value && !/^[1-9]\d*$/.test(value))) {
  console.error(
    `Usage: npm run bench -- [${Object.keys(SECTIONS).join("|")}]... [--seed N] [--rounds N] [--corpus FOLDER] [--node PROGRAM]`,
  );
  process.exit(2);
}

// `.ci/run` installs Node 24 there.
const otherNodes = values.node ? [values.node] : [".ci/tools/bin/node"].filter(existsSync);
const nodes = new Map([...otherNodes, NODE].map(nodeAt).map((node) => [node.major, node]));

const removeBuild = await buildPackage();
const build = process.env.STEPSYNC_TEST_BUILD;
const bench = {
  cli: join(build, "dist/stepsync.cjs"),
  nodes: [...nodes.values()].sort((a, b) => a.major - b.major),
  seed: Number(values.seed ?? randomInt(1, 1e9)),
  rounds: (usual) => Number(values.rounds ?? usual),
  corpus: resolve(values.corpus ?? "../shared/corpus"),
  scratch: mkdtempSync(join(tmpdir(), "stepsync-bench-")),
};
console.log(
  `Seed ${bench.seed}. Node ${process.versions.node} on ${process.platform}, ${availableParallelism()} cores of ` +
    `${cpus()[0]?.model}, load ${number(loadavg()[0], 1)} at the start.` +
    `${OFFLINE.length > 0 ? "" : " The network could not be cut off: `unshare` is not available."}\n`,
);
try {
  for (const [name, load] of Object.entries(SECTIONS)) {
    if (!(positionals.length > 0 ? positionals : USUAL).includes(name)) continue;
    const started = performance.now();
    await (await load())(bench);
    console.error(`(${name} took ${number((performance.now() - started) / 1000)} s)\n`);
  }
  printTargets();
} finally {
  removeBuild();
  rmSync(bench.scratch, { recursive: true, force: true });
}
