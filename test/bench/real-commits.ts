// Takes real commits as steps' honest work, and claims each step once before its work and once after it.
// Usage: npm run bench:commits -- PLANS_PER_REPOSITORY REPOSITORY…
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { stringify } from "yaml";
import { gitIn, records, treeFiles } from "../../cli/git.ts";
import { gitHistory } from "../../cli/git-history.ts";
import { Draft } from "../../shared/commands/draft.ts";
import { completeStep } from "../../shared/commands/progress.ts";
import { Refusal } from "../../shared/commands/refusal.ts";
import { harmIn } from "../../shared/loop/harm.ts";
import { isTestCode } from "../../shared/loop/test-cases.ts";
import { parentOf } from "../../shared/plan/files.ts";
import { parseProjectFile } from "../../shared/plan/project-file.ts";
import { DEFAULT_SETTINGS } from "../../shared/plan/settings.ts";
import { assemble } from "../../shared/plan/workspace.ts";

const PLAN = ".claude/projects/sample.yaml";
const STEPS_PER_PLAN = 3;
const NEWEST_COMMITS = 900;

const totals = {};
const tally = (what) => (totals[what] = (totals[what] ?? 0) + 1);

/** A repository that borrows another's objects, so that the other is never written to. */
function borrow(source) {
  const folder = mkdtempSync(join(tmpdir(), "stepsync-"));
  const ask = (...args) => execFileSync("git", args, { cwd: source, encoding: "utf8" }).trim();
  execFileSync("git", ["init", "-q", "--bare", folder]);
  writeFileSync(
    join(folder, "objects/info/alternates"),
    resolve(source, ask("rev-parse", "--git-path", "objects")),
  );
  const rows = ask("log", "--no-merges", "--topo-order", `-${NEWEST_COMMITS}`, "--format=%H %T %P", "HEAD");
  const commits = rows.split("\n").map((row) => row.split(" "));
  return { folder, commits: commits.map(([id, tree, parent]) => ({ id, tree, parent })) };
}

/** Runs of commits that follow each other, oldest first, spread evenly. */
function chains(commits, count) {
  const all = [];
  for (let at = 0; at + STEPS_PER_PLAN <= commits.length; at++) {
    const chain = commits.slice(at, at + STEPS_PER_PLAN).reverse();
    const follows = chain.every(({ parent, tree }, place) =>
      place === 0 ? parent : parent === chain[place - 1].id && tree !== chain[place - 1].tree,
    );
    if (!follows) continue;
    all.push(chain);
    at += STEPS_PER_PLAN - 1;
  }
  return all.filter(
    (_, at) => Math.floor((at * count) / all.length) !== Math.floor(((at - 1) * count) / all.length),
  );
}

/** Each changed file, and with `shared` the folder of the first too, which makes most steps of a plan overlap. */
function outputsOf(changes, shared) {
  const files = changes.map(({ path, removed }) => (removed ? { path, absent: true } : path));
  const folder = shared && changes.flatMap(({ path, removed }) => (!removed && parentOf(path)) || [])[0];
  return folder ? [folder, ...files] : files;
}

function measure(source, count) {
  const { folder, commits } = borrow(source);
  const run = gitIn(folder);
  const trees = new Map();
  const filesAt = (commit) => trees.get(commit) ?? trees.set(commit, treeFiles(commit, run)).get(commit);
  function commit(parent, tree, text) {
    const head = `commit refs/work\nmark :1\ncommitter a <a@example.com> 2000000000 +0000\ndata 0\nfrom ${parent}\n`;
    const files = `${tree ? `M 040000 ${tree} ""\n` : ""}M 100644 inline ${PLAN}\ndata ${Buffer.byteLength(text)}\n${text}\n`;
    const input = `${head}${files}\nget-mark :1\n`;
    return execFileSync("git", ["fast-import", "--quiet", "--force"], { cwd: folder, input })
      .toString()
      .trim();
  }

  for (const [number, chain] of chains(commits, count).entries()) {
    const changes = chain.map(({ id, parent }) => {
      const rows = records(run(["diff-tree", "-r", "-z", "--name-status", parent, id]));
      return rows.flatMap((status, at) => (at % 2 ? [] : { path: rows[at + 1], removed: status === "D" }));
    });
    if (changes.some((each) => each.length === 0)) continue;
    const steps = changes.map((each, at) => ({ id: `s${at}`, outputs: outputsOf(each, number % 2 === 1) }));
    let text = stringify({ steps });
    let head = commit(chain[0].parent, undefined, text);

    for (const [at, { id, tree, parent }] of chain.entries()) {
      const history = gitHistory(run, head);
      function claim(moment, flags = {}) {
        const files = { ...filesAt(moment), history };
        const planFiles = [parseProjectFile(PLAN, text)];
        const workspace = assemble({ files, settings: DEFAULT_SETTINGS, planFiles, archive: new Map() });
        const draft = new Draft(workspace, { prefix: "stepsync", actor: () => "a", today: "" });
        try {
          const { evidence } = completeStep(draft, draft.plan().steps[at], undefined, flags).data();
          return { evidence, text: draft.changes[0].text };
        } catch (thrown) {
          if (!(thrown instanceof Refusal)) throw thrown;
          return { evidence: "refused", why: thrown.message.split("\n")[1] };
        }
      }
      const paths = changes[at].map(({ path }) => path);
      const work = { before: filesAt(parent), after: filesAt(id), paths };
      const [idle, honest] = [claim(parent), claim(id)];
      const harm = harmIn(work, [], []);
      const listed = harm.length > 0 && harmIn(work, steps[at].outputs, []).length > 0;
      tally("commits");
      if (paths.some(isTestCode)) tally("commits that change test code");
      tally(`without the work: ${idle.evidence}`);
      tally(`with the work: ${listed ? "refused" : honest.evidence}`);
      if (harm.length > 0) tally("the loop would refuse, if the step listed no test");
      const remarks = [idle.evidence === "outputs" && "passes without the work", honest.why, harm[0]?.what];
      for (const remark of remarks.filter(Boolean))
        console.log(source, id.slice(0, 10), remark.slice(0, 200));
      text = honest.text ?? claim(id, { force: true }).text;
      head = commit(head, tree, text);
    }
    trees.clear();
  }
  rmSync(folder, { recursive: true });
}

const [count, ...sources] = process.argv.slice(2);
for (const source of sources) measure(source, Number(count));
console.table(Object.fromEntries(Object.entries(totals).sort()));
