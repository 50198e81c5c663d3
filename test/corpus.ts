// Imports each real file that a corpus's manifest.tsv lists, and compares the plan with the counts there.
// Plans in our own format are also mirrored through each built host.
import { deepStrictEqual } from "node:assert";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { runCli } from "../cli/program.ts";
import { PROJECT_ROOT } from "../scripts/bundles.ts";
import { checkMirror, HOSTS } from "./support/hosts.ts";

const corpus = resolve(process.argv[2] ?? "../shared/corpus");
const scratch = mkdtempSync(join(tmpdir(), "stepsync-corpus-"));

async function run(cwd, ...argv) {
  let [out, err] = ["", ""];
  const stdout = { write: (text) => (out += text) };
  const stderr = { write: (text) => (err += text) };
  const code = await runCli([...argv, "--json"], { cwd, env: {}, stdout, stderr });
  if (code !== 0) throw new Error(`${argv[0]} exited with ${code}: ${out}${err}`);
  return JSON.parse(out);
}

function repository() {
  const root = mkdtempSync(join(scratch, "repository-"));
  mkdirSync(join(root, ".git"));
  return root;
}

async function checkFile(file, expected) {
  const [root, second] = [repository(), repository()];
  // An import from plan mode's folder is named for its title, and a plan in place always for its path.
  const naming = file.includes("/.claude/plans/") ? ["--name", basename(file, ".md")] : [];
  const { format, dropped } = await run(root, "import", file, ...naming);
  const [{ steps, done }] = (await run(root, "status")).plans;
  const edges = steps.flatMap((step) => step.deps).length + dropped.length;
  const found = { format: format === "stepsync" ? "project" : format, steps: steps.length, done, edges };
  deepStrictEqual(found, expected);
  await run(root, "check");

  const exported = await run(root, "export");
  deepStrictEqual(await run(root, "export", "--file", file), exported, "It reads differently in place.");
  writeFileSync(join(second, "exported.json"), JSON.stringify(exported));
  await run(second, "import", "exported.json");
  deepStrictEqual(await run(second, "export"), exported, "Its export imports as another plan.");
}

const [, ...rows] = readFileSync(join(corpus, "manifest.tsv"), "utf8").trim().split("\n");
let failed = 0;
for (const [file, format, steps, done, edges] of rows.map((row) => row.split("\t"))) {
  try {
    await checkFile(join(corpus, file), { format, steps: +steps, done: +done, edges: +edges });
    for (const host of format === "project" ? HOSTS : []) {
      await checkMirror(host, basename(file), readFileSync(join(corpus, file), "utf8"), PROJECT_ROOT);
    }
  } catch (thrown) {
    failed++;
    console.error(`${file}: ${thrown.message}`);
  }
}
rmSync(scratch, { recursive: true });
console.log(`corpus: ${rows.length - failed} passed, ${failed} failed`);
process.exitCode = failed > 0 || rows.length === 0 ? 1 : 0;
