// Times `complete` in repositories of 10 and of 30,000 commits. It runs the bundle that `npm run build` made.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { PLAN, planText } from "./plans.ts";
import { ENV, NODE, race } from "./timing.ts";

const CLI = resolve(process.argv[2] ?? "dist/stepsync.cjs");
const TEXT = planText([{ id: "a", name: "Cart", outputs: ["cart.ts"] }]);
const put = (path, text) => `M 100644 inline ${path}\ndata ${text.length}\n${text}\n`;

/** The last commit has the work, and the one numbered `planned` has the plan. */
function contender(name, length, planned) {
  const cwd = mkdtempSync(join(tmpdir(), "stepsync-"));
  const commits = Array.from({ length }, (_, at) => [
    `commit refs/heads/main\ncommitter a <a@example.com> ${1.7e9 + at} +0000\ndata 0\n`,
    put(`f${at % 10}.txt`, String(at)),
    at === 0 || at === length - 1 ? put("cart.ts", String(at)) : "",
    at === planned ? put(PLAN, TEXT) : "",
  ]);
  const git = (args, input = "") => execFileSync("git", args, { cwd, env: ENV, input });
  git(["init", "-q", "-b", "main"]);
  git(["fast-import", "--quiet"], commits.flat().join(""));
  git(["reset", "-q", "--hard"]);
  return {
    name,
    cwd,
    argv: [NODE, CLI, "complete", "a"],
    prepare: () => writeFileSync(join(cwd, PLAN), TEXT),
    check(output) {
      if (!output.includes("outputs changed")) throw new Error(output);
    },
  };
}

const contenders = [
  contender("10 commits", 10, 1),
  contender("30,000, planned lately", 30_000, 29_991),
  contender("30,000, planned at the start", 30_000, 1),
];
console.table(race(contenders, 11));
for (const { cwd } of contenders) rmSync(cwd, { recursive: true });
