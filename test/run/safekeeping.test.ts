import { spawn } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, readlinkSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { ENV, PLAN, planText } from "../support/project.ts";
import { isRunning, night, step, TOKEN, until } from "./night.ts";

const keptRef = (text) => /refs\/stepsync\/kept\/\w+/.exec(text)[0];
const COMMIT = "git -c user.name=agent -c user.email=agent@example.com commit -q";

describe.each(["1", "2"])("with --parallel %s", (parallel) => {
  const once = ["--parallel", parallel, "--max-runs", "1"];

  test.each([
    ["a commit", `git init -q; echo first > a; git add a; ${COMMIT} -m a`],
    ["no commit", "git init -q; echo first > a"],
  ])("a nested repository with %s is kept, and its claim is refused", async (_, inner) => {
    const repo = night([step("site", { outputs: ["web/"], verify: "true" })]);

    const { code, out } = await repo.loop(`mkdir web; cd web; ${inner}; echo second > b; claim`, ...once);

    expect([code, repo.step("site").status]).toEqual([1, "in_progress"]);
    expect(out).toContain("web (a nested repository");
    expect([repo.onDisk("web/a"), repo.onDisk("web/b"), repo.tracked()]).toEqual([
      ["first\n"],
      ["second\n"],
      [PLAN],
    ]);
    expect((await repo.loop("rm -rf web/.git; mkdir -p web; echo x > web/c; claim", ...once)).code).toBe(0);
  });

  test("a commit in a submodule that nobody else has is kept, and its claim is refused", async () => {
    const repo = night([step("cart")]);
    repo.submodule("lib");
    const agent = `git -c protocol.file.allow=always submodule -q update --init
      (cd lib; echo new > lib.txt; ${COMMIT} -am Inner; pwd > "$OUT/lib"); honest`;

    const { code, out } = await repo.loop(agent, ...once);

    expect([code, out]).toEqual([1, expect.stringContaining("lib (a nested repository")]);
    expect(repo.git("-C", repo.noted("lib").trim(), "show", "HEAD:lib.txt")).toBe("new");
  });

  test("edits that git does not show survive, and are not published", async () => {
    const repo = night([step("cart")], { files: { "a.conf": "old", "b.conf": "old" } });
    repo.submodule("lib");
    const published = repo.origin();
    repo.git("config", "submodule.recurse", "true");
    repo.git("update-index", "--assume-unchanged", "a.conf");
    repo.git("update-index", "--skip-worktree", "b.conf");
    const edits = { "a.conf": "my-edit", "b.conf": "my-edit", "lib/lib.txt": "my-edit" };
    repo.write(edits);

    expect((await repo.loop("honest", "--push", ...once)).code).toBe(0);

    for (const path in edits) expect(repo.read(path)).toBe("my-edit");
    expect(repo.git("ls-files", "-v", "*.conf")).toBe("h a.conf\nS b.conf");
    expect(published()).not.toContain("my-edit");
  });

  test.each([
    ["rewrites .gitignore", "echo node_modules > .gitignore"],
    ["forces it in and commits", `git add -Af; ${COMMIT} -m All`],
    ["copies a token out of it", `cp "$(git rev-parse --git-common-dir)/../.env" settings.txt`],
    ["writes a file in the place of its folder", "[ -d notes ] || echo mine > notes"],
  ])("what was ignored is never committed, though the agent %s", async (_, act) => {
    const files = { ".env": "API_KEY=Private-4-value\n", "notes/diary.txt": "Private diary" };
    const repo = night([step("cart"), step("pay")], {
      files: { ".gitignore": ".env\ndiary.txt\n", ...files },
    });
    const published = repo.origin();

    await repo.loop(`honest; ${act}`, "--push", ...once);
    await repo.loop("honest", "--push", ...once);
    repo.git("switch", "-q", "main");

    expect(repo.runs()).toHaveLength(2);
    expect(published()).toContain("good");
    expect(published()).not.toContain("Private");
    for (const path in files) expect(repo.read(path)).toBe(files[path]);
  });

  test.each([
    ["file", PLAN, "../../plans/shop.yaml"],
    ["folder", ".claude/projects", "../plans"],
  ])("a plan behind a linked %s is written through the link", async (_, link, target) => {
    const repo = night(undefined, { files: { "plans/shop.yaml": planText([step("cart")]) } });
    mkdirSync(dirname(join(repo.root, link)), { recursive: true });
    symlinkSync(target, join(repo.root, link));
    repo.commit("Link the plan");

    const { code, out } = await repo.loop("honest", ...once);

    expect([code, repo.dirt(), readlinkSync(join(repo.root, link))]).toEqual([0, "", target]);
    expect(out).not.toContain("Undone");
    expect(repo.git("show", "HEAD:plans/shop.yaml")).toContain("status: done");
  });

  test("secrets and installed dependencies are left out, kept and named", async () => {
    const repo = night([step("cart")]);
    const published = repo.origin();
    repo.hook("pre-commit", "! git diff --cached --name-only | grep -x .env");
    const agent = `mkdir -p app/node_modules/x; echo left > app/node_modules/x/i.js; echo left > .env
      echo sample > .env.example; honest`;

    const { code, out } = await repo.loop(agent, "--push", ...once);

    expect([code, repo.tracked()]).toEqual([0, [PLAN, ".env.example", "cart.txt"]]);
    expect(out).toMatch(/Not committed: \.env \(.*\n.*Not committed: app\/node_modules \(/);
    expect([repo.onDisk(".env"), repo.onDisk("x/i.js")]).toEqual([["left\n"], ["left\n"]]);
    expect(published()).not.toContain("left\n");
  });

  test("a token in a file refuses the claim, and one that is printed is not committed", async () => {
    const repo = night([step("cart")], { env: { DEPLOY_KEY: "Private-4-value" } });
    const published = repo.origin();

    const { out } = await repo.loop(`echo ${TOKEN} > api.js; honest`, "--push", ...once);
    await repo.loop(`stepsync save cart --notes "Use $DEPLOY_KEY"; echo ${TOKEN}; exit 1`, "--push", ...once);

    expect(out).toContain("Marked done, but part of the work cannot be committed: api.js (it holds a token");
    expect(repo.step("cart").checkpoint.notes).toContain("Use REDACTED");
    expect(published()).not.toMatch(/ghp_|Private/);
  });

  test("an agent's edit to a file that git is told to overlook is committed", async () => {
    const repo = night([step("cart")], { files: { "cart.txt": "bad" } });
    await repo.loop("git update-index --assume-unchanged cart.txt; honest", ...once);
    expect(repo.git("show", "HEAD:cart.txt")).toBe("good");
  });
});

test.each([
  ["rewrites .gitignore", "echo other > .gitignore"],
  ["deletes a .gitignore that ignores itself", "rm -f cache/.gitignore"],
  ["empties the clone's own rules", ": > $(git rev-parse --git-common-dir)/info/exclude"],
  ["moves them", "[ ! -d notes ] || mv notes moved"],
  ["copies a token out of them", 'cp "$MAIN/.env" settings.txt'],
])("ignored files made while the loop runs are never committed, though the agent then %s", async (_, act) => {
  const repo = night([step("cart"), step("pay", { deps: ["cart"] })], {
    files: { ".gitignore": "\uFEFF/notes/\r\n.env\r\n", "cache/.gitignore": "*" },
  });
  repo.write({ ".git/info/exclude": "*.mine" });
  const published = repo.origin();
  const person = `(cd "$MAIN"; mkdir -p notes; echo API_KEY=Private-4-value > .env
      echo Private | tee notes/$STEP cache/$STEP :$STEP.mine)`;
  // Rules cover what is made in the very same run. Moves and copies are known from the next.
  const agent = /mv|cp/.test(act) ? `[ $STEP = pay ] || ${person}` : person;

  await repo.loop(
    `MAIN="${repo.root}"; ${agent}; [ $STEP = cart ] || { ${act}; }; honest`,
    "--push",
    "--max-runs=2",
  );
  await repo.loop("honest", "--push");

  expect(repo.runs()).toContain("pay");
  expect(published()).toContain("good");
  expect(published()).not.toContain("Private");
  expect(repo.onDisk("cache/cart")).toEqual(["Private\n"]);
});

test("what was ignored is not committed after the agent moves it", async () => {
  const ignored = { "conf/local.yml": "Private settings", "conf/data/rows.csv": "Private rows" };
  const repo = night([step("cart"), step("pay")], {
    files: { ".gitignore": "/conf/local.yml\n/conf/data\n", "conf/app.yml": "shared", ...ignored },
  });
  const published = repo.origin();

  const { out } = await repo.loop("git mv conf etc; honest", "--push", "--max-runs", "1");
  const { code } = await repo.loop("honest", "--push");

  expect(out).toContain("Not committed: etc/data, etc/local.yml (git ignored it");
  expect([code, repo.read("etc/local.yml")]).toEqual([0, "Private settings"]);
  expect(repo.tracked()).toContain("etc/app.yml");
  expect(published()).not.toContain("Private");
});

test.each(["lib/cart.txt", "lib/"])(
  "an agent may un-ignore the output %s, in a later run too",
  async (output) => {
    const repo = night([step("cart", { outputs: [output], verify: "true" })], {
      files: { ".gitignore": "lib/\n*.mine\n" },
    });
    const { code } = await repo.loop(
      "mkdir -p lib; touch a.mine; echo good > lib/cart.txt; [ $RUN = 1 ] || : > .gitignore; claim",
    );
    expect([code, repo.tracked()]).toEqual([0, [PLAN, ".gitignore", "lib/cart.txt"]]);
  },
);

test("a version that a person staged and then changed is kept", async () => {
  const repo = night([step("cart")], { files: { "notes.txt": "old" } });
  const person = `(cd "${repo.root}"; echo staged > notes.txt; git add notes.txt; echo later > notes.txt)`;
  const { out } = await repo.loop(`${person}; honest`, "--parallel", "2");
  expect([repo.git("show", `${keptRef(out)}:notes.txt`), repo.read("notes.txt")]).toEqual([
    "staged",
    "later\n",
  ]);
});

test("a secret with letters beyond ASCII is found too", async () => {
  const repo = night([step("cart")], { env: { DB_PASSWORD: "Geheimes-Paßwort-4" } });
  const { out } = await repo.loop("echo $DB_PASSWORD > db.conf; honest", "--max-runs=1");
  expect([out, repo.tracked()]).toEqual([
    expect.stringContaining("db.conf (it holds a token"),
    [PLAN, "cart.txt"],
  ]);
});

test("settings that are named like secrets but are none may be committed", async () => {
  const env = {
    AUTH_DOMAIN: "login.example.com",
    NEXT_PUBLIC_API_KEY: "Public-4-value",
    DB_PASSWORD: "postgres",
  };
  const repo = night([step("cart")], { env });
  expect((await repo.loop(`echo ${Object.values(env).join(" ")} > app.js; honest`)).code).toBe(0);
  expect(repo.tracked()).toContain("app.js");
});

test.each([
  ["is committed", "true", "3"],
  ["stays out if a hook would change it unchecked", "grep -qx 3 count.txt && echo 9 > count.txt; true", "2"],
])("what the last check rewrites %s", async (_, hook, count) => {
  const verify = "echo $(($(cat count.txt) + 1)) > count.txt";
  const repo = night([step("cart", { verify })], { files: { "count.txt": "0" } });
  repo.hook("pre-commit", hook);
  expect((await repo.loop("honest")).code).toBe(0);
  expect([repo.git("show", "HEAD:count.txt"), repo.dirt()]).toEqual([count, ""]);
});

test("a worktree's ignored files are kept when its run ends", async () => {
  const repo = night([step("cart")], { files: { ".gitignore": "*.db\n" } });
  const { out } = await repo.loop("echo rows > shop.db; honest", "--parallel", "2");
  expect(readFileSync(join(/is kept in (.*): shop.db/.exec(out)[1], "shop.db"), "utf8")).toBe("rows\n");
  expect(repo.git("worktree", "list").split("\n")).toHaveLength(1);
});

test("an agent's comments, unknown keys and order are kept and named", async () => {
  const repo = night([step("cart")]);
  const { out } = await repo.loop(`honest; printf '# Mind the VAT\\nbudget: 3\\n' >> "$STEPSYNC_PLAN"`);
  expect(out).toMatch(/Not taken into the plan.*# Mind the VAT, budget:/);
  expect(repo.git("show", `${keptRef(out)}:${PLAN}`)).toContain("# Mind the VAT");
});

test("the days that the agent's `complete` writes are not named as left out", async () => {
  const { code, out } = await night([step("cart")]).loop("build; stepsync complete cart --verify");
  expect([code, out]).toEqual([0, expect.not.stringContaining("Not taken")]);
});

test("a person's commit that waits in its editor keeps its lock, and is kept", async () => {
  const repo = night([step("cart")], { files: { "notes.txt": "old" } });
  repo.tool(
    "editor",
    `touch "$OUT/editing"; until [ -f "$OUT/saved" ]; do sleep 0.05; done; echo Mine > "$1"`,
  );
  const loop = repo.loop(`honest; until [ -f "$OUT/editing" ]; do sleep 0.05; done`);
  let progress = "";
  loop.child.stdout.on("data", (text) => (progress += text));
  await until(() => repo.runs().length > 0);
  repo.write({ "notes.txt": "new" });
  const env = { ...ENV, ...repo.env, GIT_EDITOR: "editor" };
  const person = spawn("git", ["commit", "-qa"], { cwd: repo.root, env });
  const committed = new Promise((resolve) => person.on("close", resolve));

  await until(() => progress.includes("Waiting for another git command"));
  repo.tool("saved", "");

  expect([await committed, (await loop).code]).toEqual([0, 0]);
  expect(repo.git("log", "--all", "--format=%s")).toContain("Mine");
});

test("a lock from before the run is not removed", async () => {
  const repo = night([step("cart")]);
  repo.git("switch", "-qc", "work");
  repo.write({ ".git/index.lock": "" });
  const { code, err } = await repo.loop("honest");
  expect([code, err]).toEqual([1, expect.stringContaining("index.lock is not the agent's")]);
  expect(existsSync(join(repo.root, ".git/index.lock"))).toBe(true);
});

test.each(["1", "2"])(
  "what a person does between runs takes effect, with --parallel %s",
  async (parallel) => {
    const repo = night([step("cart"), step("pay", { deps: ["cart"] })]);
    const published = repo.origin();
    // A push happens between runs, so its hook can play the person.
    repo.hook(
      "pre-push",
      `[ -f cart.txt ] && [ ! -f scratch.txt ] || exit 0
    echo mine > mine.txt; git add mine.txt; git commit -qm Mine; echo Private > scratch.txt
    stepsync hold pay wait; stepsync add Docs --outputs docs.txt`,
    );

    const { out } = await repo.loop("honest", "--push", "--parallel", parallel);

    expect([repo.runs(), repo.step("pay").hold]).toEqual([["cart", "docs"], "wait"]);
    expect(repo.log()).toContain("Mine");
    expect([repo.read("scratch.txt"), out]).toEqual([
      "Private\n",
      expect.stringContaining("Not committed: scratch.txt"),
    ]);
    expect(published()).not.toContain("Private");
  },
);

test("a person's command is refused during a run, and after a kill", async () => {
  const repo = night([step("cart"), step("pay")]);
  const loop = repo.loop("hang");
  await until(() => repo.pids().length > 0);
  const during = await repo.run("hold", "pay", "wait");
  loop.child.kill("SIGKILL");
  await loop;

  for (const answer of [during, await repo.run("add", "Docs")])
    expect(answer).toMatchObject({ code: 1, err: expect.stringContaining("has a run open") });
  expect((await repo.loop("honest")).code).toBe(0);
  expect((await repo.run("add", "Docs")).code).toBe(0);
});

test.runIf(process.platform === "linux")("a daemon that left the agent's tree is ended", async () => {
  const repo = night([step("cart")]);
  await repo.loop(`setsid -f sh -c 'echo $$ > "$OUT/pids"; exec sleep 600' > /dev/null 2>&1
    until [ -s "$OUT/pids" ]; do sleep 0.02; done; honest`);
  expect(repo.pids().map(isRunning)).toEqual([false]);
});
