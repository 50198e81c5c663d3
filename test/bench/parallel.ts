import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { devNull, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { stringify } from "yaml";
import { PROJECT_ROOT } from "../../scripts/bundles.ts";

const STEPS = 8;
const ENV = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };

/** Seconds for one whole loop in a new repository. Throws unless it completes the plan. */
function timeLoop(cli: string, agentSeconds: number, parallel: number): number {
  const root = mkdtempSync(join(tmpdir(), "stepsync-bench-"));
  const exec = (program: string, ...args: string[]): unknown =>
    execFileSync(program, args, { cwd: root, env: ENV });
  try {
    const steps = Array.from({ length: STEPS }, (_, index) => `part-${index + 1}`).map((id) => ({
      id,
      outputs: [`${id}.txt`],
      verify: `test -s ${id}.txt`,
    }));
    mkdirSync(join(root, ".claude/projects"), { recursive: true });
    writeFileSync(join(root, ".claude/projects/parts.yaml"), stringify({ steps }));
    exec("git", "init", "--quiet", "--initial-branch=main");
    exec("git", "config", "user.name", "maintainer");
    exec("git", "config", "user.email", "maintainer@example.com");
    exec("git", "add", "--all");
    exec("git", "commit", "--quiet", "--message=Start");

    // It sleeps where a real agent waits for its model.
    const agent = `sleep ${agentSeconds}; echo built > "$STEPSYNC_STEP.txt"; stepsync complete "$STEPSYNC_STEP"`;
    const started = performance.now();
    exec(process.execPath, cli, "run", "--agent-command", agent, "--pause=0", `--parallel=${parallel}`);
    return (performance.now() - started) / 1000;
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}

/** Times eight independent steps one at a time and four at a time. Needs a built CLI. */
export function benchParallel({ cli = join(PROJECT_ROOT, "dist/stepsync.cjs"), agentSeconds = 3 } = {}) {
  const serialSeconds = timeLoop(cli, agentSeconds, 1);
  const parallelSeconds = timeLoop(cli, agentSeconds, 4);
  return {
    steps: STEPS,
    agentSeconds,
    serialSeconds,
    parallelSeconds,
    ratio: parallelSeconds / serialSeconds,
  };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const result = benchParallel();
  console.log(JSON.stringify(result));
  if (result.ratio >= 0.5) process.exitCode = 1;
}
