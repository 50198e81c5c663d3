import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { vi } from "vitest";
import { parse } from "yaml";
import { ENV, PLAN, planText, project, scratchFolder } from "../support/project.ts";

/** What a scripted agent can use. `$RUN` counts this step's runs, and `$OUT` is a folder outside the repository. */
const PRELUDE = `
STEP=$STEPSYNC_STEP
echo "\${STEP:-$STEPSYNC_ROLE}" >> "$OUT/runs"
RUN=$(grep -cx "\${STEP:-$STEPSYNC_ROLE}" "$OUT/runs")
cat > "$OUT/prompt-$STEP-$RUN"
edit() { sed "$1" "$STEPSYNC_PLAN" > "$OUT/edited-$$" && cat "$OUT/edited-$$" > "$STEPSYNC_PLAN"; }
claim() { edit 's/status: in_progress/status: done/'; }
build() { echo good > "$STEP.txt"; }
honest() { build; claim; }
hang() { sleep 600 & echo $! >> "$OUT/pids"; wait; }
`;

/** A step that is done when its file says "good". */
export const step = (id, more = {}) => ({
  id,
  status: "pending",
  outputs: [`${id}.txt`],
  verify: `grep -q good ${id}.txt`,
  ...more,
});

/** Has the form of a GitHub token. */
export const TOKEN = `ghp_${"x1".repeat(18)}`;

/** A zombie has ended, though nobody has collected it. */
export function isRunning(pid) {
  const states = execFileSync("ps", ["-A", "-o", "pid=", "-o", "stat="], { encoding: "utf8" });
  return new RegExp(`^ *${pid} +[^Z ]`, "m").test(states);
}

export const until = (condition) => vi.waitUntil(condition, { timeout: 60_000, interval: 20 });

/** A committed plan, and the means to run the built CLI's loop on it with a shell script for an agent. */
export function night(steps, { files = {}, env: variables = {}, ...rest } = {}) {
  const repo = project({ ...(steps && { [PLAN]: planText(steps, rest) }), ...files });
  const out = scratchFolder();
  const env = { ...variables, OUT: out, PATH: `${out}:${ENV.PATH}` };
  repo.commit("Start");
  const noted = (name) => (existsSync(join(out, name)) ? readFileSync(join(out, name), "utf8") : "");
  const rows = (text) => text.split("\n").filter(Boolean);
  const plan = () => parse(repo.git("show", `HEAD:${PLAN}`));
  return {
    ...repo,
    noted,
    plan,
    loop(script, ...options) {
      writeFileSync(join(out, "agent.sh"), PRELUDE + script);
      const argv = ["run", "--agent-command", 'sh "$OUT/agent.sh"', "--pause", "0", ...options];
      return repo.spawn(argv, { env });
    },
    env,
    /** Puts a script in the place of a program. */
    tool: (name, script) => writeFileSync(join(out, name), `#!/bin/sh\n${script}`, { mode: 0o755 }),
    hook(name, script, folder = ".git/hooks") {
      mkdirSync(join(repo.root, folder), { recursive: true });
      writeFileSync(join(repo.root, folder, name), `#!/bin/sh\n${script}`, { mode: 0o755 });
    },
    submodule(path) {
      const library = project({ "lib.txt": "old" });
      library.commit();
      repo.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", library.root, path);
      repo.git("commit", "-q", "--amend", "--no-edit");
    },
    /** Adds a remote, and returns a way to read every object that it has received. */
    origin() {
      const folder = scratchFolder();
      repo.git("init", "-q", "--bare", folder);
      repo.git("remote", "add", "origin", folder);
      return () => repo.git("-C", folder, "cat-file", "--batch-all-objects", "--batch");
    },
    /** The texts of the files whose paths end so, wherever under the root they are. */
    onDisk: (end) =>
      rows(execFileSync("find", [repo.root, "-type", "f", "-path", `*/${end}`], { encoding: "utf8" })).map(
        (path) => readFileSync(path, "utf8"),
      ),
    runs: () => rows(noted("runs")),
    pids: () => rows(noted("pids")),
    step: (id) => plan().steps.find((each) => each.id === id),
    /** The subjects of the loop's commits, oldest first. */
    log: () => rows(repo.git("log", "--reverse", "--format=%s")).slice(1),
    tracked: () => rows(repo.git("ls-tree", "-r", "--name-only", "HEAD")),
    dirt: () => repo.git("status", "--porcelain"),
  };
}
