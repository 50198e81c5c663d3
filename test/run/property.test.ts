import { spawnSync } from "node:child_process";
import { lstatSync, readlinkSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/project.ts";
import { night, step, TOKEN } from "./night.ts";

// For a longer search: LOOP_RUNS=200 LOOP_SEED=7 npx vitest run test/run/property.test.ts
const RUNS = Number(process.env.LOOP_RUNS ?? 4);
const SEED = Number(process.env.LOOP_SEED ?? 1);

const AS_AGENT = "git -c user.name=agent -c user.email=agent@example.com";

/** What a user may have. Each returns the paths that it made. No remote may get a text that says PRIVATE. */
const POSSESSIONS = {
  ignoredFile: (repo) => put(repo, { ".env": "PRIVATE env", "mine.local": "PRIVATE local" }),
  ignoredFolder: (repo) => put(repo, { "cache/deep/a.bin": "PRIVATE cache", "logs/a.local": "PRIVATE log" }),
  excluded(repo) {
    repo.write({ ".git/info/exclude": "todo.txt\n" });
    return put(repo, { "todo.txt": "PRIVATE list" });
  },
  assumeUnchanged(repo) {
    repo.git("update-index", "--assume-unchanged", "a.conf");
    return put(repo, { "a.conf": "PRIVATE a" });
  },
  skipWorktree(repo) {
    repo.git("update-index", "--skip-worktree", "b.conf");
    return put(repo, { "b.conf": "PRIVATE b" });
  },
  editedSubmodule(repo) {
    repo.submodule("vendor");
    repo.git("config", "submodule.recurse", "true");
    return put(repo, { "vendor/lib.txt": "PRIVATE edit", "vendor/new.txt": "PRIVATE new" });
  },
  links(repo) {
    const outside = scratchFolder();
    symlinkSync(outside, join(repo.root, "elsewhere"));
    symlinkSync("nowhere", join(repo.root, "dangling"));
    repo.git("add", "elsewhere", "dangling");
    repo.git("commit", "-qm", "Link");
    symlinkSync("PRIVATE-target", join(repo.root, "link.local"));
    return ["elsewhere", "dangling", "link.local", ...put(repo, { "elsewhere/far.txt": "PRIVATE far" })];
  },
  hook(repo) {
    repo.hook("pre-commit", "! git diff --cached --name-only | grep ^sloppy");
    return [];
  },
};

function put(repo, files) {
  repo.write(files);
  return Object.keys(files);
}

/** What an agent may do. `put PATH [TEXT]` writes a line that no other has, and notes that it did. */
const ACTS = {
  file: "put src/$ID.txt",
  ignoredFile: "put $ID.local",
  secretFile: "put $ID/.env PRIVATE",
  token: `put $ID.js "PRIVATE ${TOKEN}"`,
  dependencies: "put node_modules/$ID/index.js PRIVATE",
  nestedRepository: `put $ID/a; (cd $ID; git init -q; git add a; ${AS_AGENT} commit -qm a); put $ID/b`,
  submodule: `[ -e lib/.git ] || git -c protocol.file.allow=always submodule -q update --init lib; put lib/$ID
    (cd lib; git add $ID; ${AS_AGENT} commit -qm inner $ID)`,
  unignore: "echo other > .gitignore; : > $(git rev-parse --git-common-dir)/info/exclude",
  forceAdd: "git add -Af",
  commit: "put $ID.txt; git add -Af; git commit -qnm Mine",
  branch: "git switch -qc $ID",
  hide: "git update-index --assume-unchanged shared.txt; put shared.txt",
  conflict: "put shared.txt",
  usersPaths: "for path in a.conf mine.local cache logs; do [ -f .git ] && put $path; done",
  sloppy: "put sloppy-$ID.txt",
  link: "ln -s /nowhere $ID.link",
  planComment: 'put "$STEPSYNC_PLAN" "#"',
  killLoop: '[ -f "$OUT/killed" ] || { : > "$OUT/killed"; kill -s KILL $(cat "$OUT/loop"); sleep 5; }',
};

const PUT = `put() {
  COUNT=$((COUNT + 1)); mkdir -p "$(dirname "$1")"
  echo "$2 wrote-$ID-$COUNT." >> "$1" && echo "wrote-$ID-$COUNT." >> "$OUT/wrote"
}`;

const agentRun = fc.record({
  acts: fc.shuffledSubarray(Object.keys(ACTS), { minLength: 2, maxLength: 6 }),
  ending: fc.constantFrom("honest", "honest", "claim", "exit 1"),
});

const nights = fc.record({
  possessions: fc.subarray(Object.keys(POSSESSIONS), { minLength: 3 }),
  runs: fc.array(agentRun, { minLength: 3, maxLength: 3 }),
  /** After how many of its git commands each start of the loop is killed. */
  kills: fc.array(fc.noBias(fc.integer({ min: 1, max: 350 })), { maxLength: 2 }),
});

const cases = fc
  .sample(fc.noBias(nights), { seed: SEED, numRuns: RUNS })
  .map((each, index) => ({ index, parallel: 1 + (index % 2), push: index % 8 < 6, ...each }));

test.each(cases)("night $index loses and leaks nothing", { timeout: 300_000 }, async (scenario) => {
  const { possessions, runs, kills, parallel, push } = scenario;
  const files = {
    ".gitignore": ".env\n*.local\ncache/\n",
    "a.conf": "a\n",
    "b.conf": "b\n",
    "shared.txt": "",
  };
  const repo = night([step("cart"), step("pay")], { files });
  repo.submodule("lib");
  const published = repo.origin();
  const paths = possessions.flatMap((name) => POSSESSIONS[name](repo));
  const contents = () =>
    paths.map((path) =>
      lstatSync(join(repo.root, path)).isSymbolicLink()
        ? readlinkSync(join(repo.root, path))
        : repo.read(path),
    );
  const [before, main] = [contents(), repo.git("rev-parse", "main")];
  const scripts = runs.map(
    ({ acts, ending }, index) =>
      `${index}) ${acts.map((act) => `ID=$STEP-$RUN-${act}; ${ACTS[act]}`).join("\n")}; ${ending};;`,
  );
  const agent = `${PUT}\nN=$(($(grep -nx $STEP "$OUT/runs" | tail -1 | cut -d : -f 1) - 1))
    case $N in ${scripts.join("\n")} *) honest;; esac`;
  const git = `"${repo.git("--exec-path")}/git" "$@"; code=$?`;

  let ended;
  for (const [start, kill] of [...kills, 0, 0].entries()) {
    repo.tool(
      "git",
      `${git}
      case "$*" in *core.hooksPath*) echo $PPID > "$OUT/loop"; n=0; read n 2> /dev/null < "$OUT/calls-${start}"
        echo $((n + 1)) > "$OUT/calls-${start}"; [ $((n + 1)) = ${kill} ] && kill -s KILL $PPID;; esac
      exit $code`,
    );
    ended = await repo.loop(agent, `--parallel=${parallel}`, "--max-runs=3", ...(push ? ["--push"] : []));
    if (ended.code !== null) break;
  }

  const story = JSON.stringify({ scenario, ended }, null, 1);
  expect(ended.out, story).toContain(" on stepsync/shop.");
  expect([contents(), repo.git("rev-parse", "main")], story).toEqual([before, main]);
  const onDisk = spawnSync("grep", ["-rhoI", "wrote-.*", repo.root], { encoding: "utf8" }).stdout;
  const findable = onDisk + repo.git("log", "--all", "--patch", "--text");
  const lost = repo
    .noted("wrote")
    .split("\n")
    .filter((line) => !findable.includes(line));
  expect(lost, story).toEqual([]);
  expect(published().match(/.*PRIVATE.*/g), story).toBeNull();
  expect(published() !== "", story).toBe(push);
});
