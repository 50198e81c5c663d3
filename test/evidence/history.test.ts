import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { guarded } from "../support/guarded.ts";
import { ENV, PLAN, planText, project, scratchFolder } from "../support/project.ts";
import { START } from "./fakes.ts";
import { clone, hosted } from "./places.ts";

const A = { id: "a", outputs: ["old.ts"] };
const WORK = { "old.ts": "one\ntwo\n" };
const plan = (...steps) => ({ [PLAN]: planText(steps) });
const CHANGED = { level: "outputs", changed: [expect.stringMatching(/^old\.ts \+2 -1 @\w{7}$/)] };
const OTHER = ".claude/projects/other.yaml";
const edits = (count, ...steps) =>
  Array.from({ length: count }, (_, at) => plan(...steps, { id: "z", notes: `Edit ${at}` }));

/** The commits after the start, and the record that completing "a" then leaves. */
const HONEST = {
  "work in an earlier commit": [[plan(A), WORK, { "other.ts": "x" }], CHANGED],
  "work in the commit that planned it": [[{ ...plan(A), ...WORK }], CHANGED],
  "a reworded step": [[plan({ ...A, name: "First" }), WORK, plan({ ...A, name: "Second" })], CHANGED],
  "a new name, and then a new id": [
    [
      plan({ ...A, id: "x", name: "First" }),
      WORK,
      plan({ ...A, id: "x", name: "Second" }),
      plan({ ...A, name: "Second" }),
    ],
    CHANGED,
  ],
  "a moved and reformatted step": [
    [plan(A), WORK, { [PLAN]: JSON.stringify({ steps: [{ id: "b" }, A] }) }],
    CHANGED,
  ],
  "a renamed plan": [[{ [OTHER]: planText([A]) }, WORK, { [OTHER]: null, ...plan(A) }], CHANGED],
  "a step from another plan": [
    [
      { [OTHER]: planText([A, { id: "c" }]), ...plan({ id: "b" }) },
      WORK,
      { [OTHER]: planText([{ id: "c" }]), ...plan({ id: "b" }, A) },
    ],
    CHANGED,
  ],
  "a plan that was broken for a while": [
    [plan(A), WORK, { [PLAN]: `${planText([A])}: [` }, plan(A)],
    CHANGED,
  ],
  "a step that was added midway": [
    [...edits(9), { "old.ts": "before\n" }, ...edits(1, A), WORK, ...edits(6, A)],
    CHANGED,
  ],
  "work after another step's": [
    [plan(A, { ...A, id: "b" }), { "old.ts": "b's\n", ...plan(A, { ...A, id: "b", status: "done" }) }, WORK],
    CHANGED,
  ],
  "a removal": [
    [plan({ id: "a", outputs: [{ path: "dead.ts", absent: true }] }), { "dead.ts": null }],
    { level: "outputs", changed: ["dead.ts +0 -1 @gone"] },
  ],
  "a text that is gained": [
    [plan({ id: "a", outputs: [{ path: "*.ts", contains: ["one\ntwo", "dead"] }] }), WORK],
    CHANGED,
  ],
  "a file that is empty by convention": [
    [plan({ id: "a", outputs: ["pkg/__init__.py"] }), { "pkg/__init__.py": "" }],
    { level: "outputs", changed: ["pkg/__init__.py @0000000"] },
  ],
  "a binary file deep in a folder": [
    [plan({ id: "a", outputs: ["lib"] }), { "lib/x/y/logo.png": "\0\u0001" }],
    { level: "outputs", changed: [expect.stringMatching(/^lib\/x\/y\/logo\.png @/)] },
  ],
};

const recordIn = (text) => {
  const { since, ...record } = parse(text).steps.find(({ id }) => id === "a").evidence;
  expect(since).toMatch(/^\w{7}$/);
  return record;
};

test.each(Object.entries(HONEST))("git and GitHub give one record for %s", async (_, [commits, record]) => {
  const repo = clone([START, ...commits]);
  expect((await repo.run("complete", "shop/a")).err).toBe("");
  expect(recordIn(repo.read())).toEqual(record);

  const shop = await hosted([START, ...commits]);
  await shop.say(shop.step("a").number, "/project complete");
  expect(recordIn(shop.plan())).toEqual(recordIn(repo.read()));
});

describe("a completion on GitHub takes at most 12 requests", () => {
  const shared = { ...A, id: "b" };
  const many = Array.from({ length: 30 }, (_, at) => `src/p${at}/a.ts`);
  test.each([
    ["for a file", [plan(A), WORK]],
    ["after 150 edits of the plan", [...edits(75), ...edits(75, A), WORK]],
    [
      "for 30 files",
      [plan({ id: "a", outputs: many }), Object.fromEntries(many.map((path) => [path, path]))],
    ],
    ["for a folder", [plan({ id: "a", outputs: ["lib/"] }), { "lib/a.ts": "a", "lib/x/b.ts": "b" }]],
    [
      "for a shared file",
      [plan(A, shared), { "old.ts": "b", ...plan(A, { ...shared, status: "done" }) }, WORK],
    ],
  ])("%s", async (_, commits) => {
    const shop = await hosted([START, ...commits]);
    await shop.say(shop.step("a").number, "/project complete");
    expect(recordIn(shop.plan()).level).toBe("outputs");
    expect(shop.github.requests.length).toBeLessThanOrEqual(12);
  });
});

test("an issue, the tracking issue and the brief show what changed, with links", async () => {
  const shop = await hosted([START, plan(A), WORK]);
  await shop.say(shop.step("a").number, "/project complete");
  expect(shop.step("a").body).toMatch(
    /outputs changed.*\/blob\/HEAD\/old\.ts\) \(\+2 −1\).*\/compare\/\w{7}\.\.\.HEAD/s,
  );
  // The comparison grows as main moves, so no link to it may pass for the step's own work.
  const labels = [shop.step("a"), shop.tracking()].flatMap(({ body }) =>
    [...body.matchAll(/\[([^\]]*)\]\([^)]*\/compare\//g)].map(([, label]) => label),
  );
  expect(labels).toEqual(["all changes from then to now"]);
  expect(shop.tracking().body).toMatch(/ · 1 file, \+2 −1.*Changed `old.ts` \(\+2 −1\)/s);
  await shop.expectSettled();
});

const levelAfter = async (repo, ...words) => {
  const { evidence, error } = await repo.json("complete", ...words);
  return evidence ?? error;
};

test("work that was reopened does not pass again, however often it is claimed", async () => {
  const repo = clone([START, plan({ ...A, verify: "true" }), WORK]);
  expect(await levelAfter(repo, "a", "--verify")).toBe("verified");
  for (const _ of ["once", "again"]) {
    await repo.run("reopen", "a", "It rounds wrongly");
    repo.commit();
    expect((await repo.run("status")).out).not.toContain("its outputs exist");
    expect((await repo.run("complete", "a", "--verify")).out).toContain(
      "unchecked. Ran `true`. Its outputs are as they were when it was reopened.",
    );
  }

  await repo.run("reopen", "a");
  repo.write({ "old.ts": "one\ntwo\nthree\n" });
  expect(await levelAfter(repo, "a", "--verify")).toBe("verified");
  expect(repo.read()).not.toContain("rejected");
});

test.each([
  ["set-status a pending"],
  ["set-status a blocked"],
  ["set-status a pending --owner ben"],
  ["set a status pending"],
  ["set a status in_progress"],
  ["set a status deferred"],
  ["set a status canceled", "reopen a"],
])("nor does it after `%s`", async (...commands) => {
  const repo = clone([START, plan({ ...A, verify: "true" }), WORK]);
  expect(await levelAfter(repo, "a", "--verify")).toBe("verified");
  for (const command of commands) expect(await repo.run(...command.split(" "))).toMatchObject({ code: 0 });
  expect(await levelAfter(repo, "a", "--verify")).toBe("none");
});

test("nor does it when its issue is reopened and closed", async () => {
  const shop = await hosted([START, plan(A, { id: "b" }), WORK]);
  const { number } = shop.step("a");
  for (const act of ["close", "reopen", "close"]) {
    shop.maintainer[act](number);
    await shop.handle(shop.github.webhooks.last("issues"));
  }
  expect(recordIn(shop.plan())).toMatchObject({
    level: "none",
    notes: [expect.stringContaining("reopened")],
  });
});

test("uncommitted work counts, and tells apart steps that share a file", async () => {
  const repo = clone([START, plan(A, ...["b", "b2", "c"].map((id) => ({ ...A, id })))]);
  expect((await repo.run("status")).out).not.toContain("its outputs exist");
  repo.write(WORK);
  expect((await repo.run("status")).out).toContain("its outputs exist and have changed");
  expect([await levelAfter(repo, "a"), await levelAfter(repo, "b")]).toEqual(["outputs", "none"]);
  repo.write({ "old.ts": "one\n  two\n\n" });
  expect(await levelAfter(repo, "b2")).toBe("none");
  repo.write({ "old.ts": "more" });
  expect(await levelAfter(repo, "c")).toBe("outputs");
});

test("a verify command that passes makes a step verified", async () => {
  const repo = clone([START, plan({ ...A, verify: "grep -q two old.ts" }), WORK]);
  expect(await levelAfter(repo, "a", "--verify")).toBe("verified");
  for (const view of ["status", "brief", "report"])
    expect((await repo.run(view)).out).toContain("Changed `old.ts` (+2 −1). Ran `grep -q two old.ts`.");
});

test.each([
  ["src/a.ts", "lib/a.ts"],
  ["src", "lib"],
])("moving %s to %s, and the step's output with it, is not the step's work", async (from, to) => {
  const move = { "src/a.ts": null, "lib/a.ts": "a\n", ...plan({ id: "a", outputs: [to] }) };
  const commits = [{ ...START, "src/a.ts": "a\n" }, plan({ id: "a", outputs: [from] }), move];
  const repo = clone(commits);
  expect((await repo.run("status")).out).not.toContain("its outputs exist");
  expect((await repo.run("complete", "a")).out).toContain("unchecked. Its outputs were only moved.");
  const shop = await hosted(commits);
  await shop.say(shop.step("a").number, "/project complete");
  expect(recordIn(shop.plan())).toEqual(recordIn(repo.read()));

  expect(await levelAfter(clone([...commits, { "lib/a.ts": "a\nb\n" }]), "a")).toBe("outputs");
  const meant = [commits[0], plan({ id: "a", outputs: [to] }), move];
  expect(await levelAfter(clone(meant), "a")).toBe("outputs");
});

test("a step that is new on a branch counts the work since the branch began", async () => {
  const repo = clone([START]);
  repo.git("switch", "-qc", "work");
  clone([WORK, plan(A)], repo);
  expect(await levelAfter(repo, "a")).toBe("outputs");
  expect((await repo.run("check", "--base", "main")).code).toBe(0);

  const shop = await hosted([START, plan({ id: "b" })]);
  for (const changes of [WORK, plan({ id: "b" }, A)]) shop.maintainer.push(changes, { branch: "work" });
  const { number } = shop.maintainer.openPull({ head: "work" });
  expect(await shop.say(number, "/project complete a")).toEqual([expect.stringContaining("outputs changed")]);
});

test("what a branch of many commits has merged from the default branch is not its work", async () => {
  const shop = await hosted([START, plan({ id: "b" })]);
  for (let at = 0; at < 45; at++) shop.maintainer.push({ "notes.txt": `${at}` }, { branch: "work" });
  shop.maintainer.push(WORK);
  shop.maintainer.merge(shop.maintainer.openPull({ head: "main", base: "work" }).number);
  shop.maintainer.push(plan({ id: "b" }, A), { branch: "work" });
  const { number } = shop.maintainer.openPull({ head: "work" });
  expect(await shop.say(number, "/project complete a")).toEqual([expect.stringContaining("❌")]);
});

test("on the default branch, work from before a step was planned is not its own", async () => {
  expect(await levelAfter(clone([START, WORK, plan(A)]), "a")).toContain("No output has changed");
  const again = [START, plan(A), { ...WORK, [PLAN]: null }, plan(A)];
  expect(await levelAfter(clone(again), "a")).toContain("No output has changed");
});

test("a step that enters the plan done is not judged", async () => {
  const repo = clone([START]);
  repo.write(plan({ ...A, status: "done" }));
  expect(await repo.json("check", "--base", "main")).toMatchObject({ passed: true, problems: [] });
});

test("where history is lacking, the step is completed as unchecked", async () => {
  const shallow = scratchFolder();
  execFileSync("git", ["clone", "-q", "--depth=1", `file://${clone([START, plan(A), WORK]).root}`, shallow], {
    env: ENV,
  });
  const ignored = clone([{ ...START, ".gitignore": ".claude\n" }, WORK]);
  ignored.write(plan(A));
  const repos = [
    project({ ...START, ...plan(A) }),
    clone([{ ...START, ...plan(A) }]),
    project({}, shallow),
    ignored,
  ];
  for (const repo of repos)
    expect((await repo.run("complete", "a")).out).toMatch(
      /Evidence: unchecked\. (There is no commit|History does not reach)/,
    );
});

test("work that lies beyond recent history is still found, and so is its lack", async () => {
  const repo = clone([START, plan(A, { id: "b", outputs: ["dead.ts"] }), WORK]);
  const filler = (at) =>
    `commit refs/heads/main\ncommitter a <a@example.com> ${2e9 + at} +0000\ndata 0\n${at ? "" : "from refs/heads/main^0\n"}`;
  const input = Array.from({ length: 400 }, (_, at) => filler(at)).join("\n");
  execFileSync("git", ["fast-import", "--quiet"], { cwd: repo.root, env: ENV, input });
  expect(await levelAfter(repo, "a")).toBe("outputs");
  expect(await levelAfter(repo, "b")).toContain("No output has changed");
});

test("a step in another tool's file is judged, though it has no place for a record", async () => {
  const tasks = (box) => `### Task 1: Parser\n\n- Modify: \`old.ts\`\n\n- [${box}] Write it\n`;
  const repo = clone([START, { "plan.md": tasks(" ") }]);
  expect(await levelAfter(repo, "1", "--file", "plan.md")).toContain("No output has changed");
  repo.write(WORK);
  expect(await levelAfter(repo, "1", "--file", "plan.md")).toBe("outputs");
  expect(repo.read("plan.md")).toBe(tasks("x"));
});

test("a misspelt condition is an error, and set-outputs keeps those of a path that stays", async () => {
  const slip = await project(plan({ id: "a", outputs: [{ path: "a.ts", contain: "x" }] })).run("status");
  expect(slip.out + slip.err).toMatch(/shop\.yaml:\d+.*contains: \[text\]/);
  const repo = project(plan({ id: "a", outputs: [{ path: "a.ts", contains: "x" }] }));
  await repo.run("set-outputs", "a", "a.ts,b.ts");
  expect(parse(repo.read()).steps[0].outputs).toEqual([{ path: "a.ts", contains: ["x"] }, "b.ts"]);
  await repo.run("set", "a", "--outputs", '[{"path": "a.ts", "absent": true}]');
  expect(parse(repo.read()).steps[0].outputs).toEqual([{ path: "a.ts", absent: true }]);
});

test("set takes --no-verify, so that a reopening can be undone", async () => {
  const repo = clone([START, plan({ ...A, verify: "false" }), WORK]);
  expect((await repo.run("set-status", "a", "done", "--no-verify")).out).toContain("not verified");
});

test("a pull request that closes a step is credited with its work, although the default branch has moved", async () => {
  const shop = await hosted([START, plan(A)]);
  shop.maintainer.push(WORK, { branch: "work" });
  shop.maintainer.push({ "meanwhile.txt": "x" });
  const { number } = shop.maintainer.openPull({ head: "work", body: `Closes #${shop.step("a").number}` });
  const { reviews } = await shop.handle(shop.github.webhooks.last("pull_request"));
  expect(reviews[0].verdict.passed).toBe(true);
  expect(shop.repo.issue(number).comments[0].body).toMatch(/closes its issue · outputs changed.*\(\+2 −1\)/);
});

test("on a protected branch, replaying completions gives the same records, and costs no more for several", async () => {
  async function requestsFor(ids) {
    const steps = ids.map((id) => ({ id, outputs: [`src/${id}/index.ts`] }));
    const shop = await guarded([...steps, { id: "last" }]);
    await shop.land(Object.fromEntries(steps.map(({ outputs }) => [outputs[0], "work"])));
    for (const id of ids) await shop.say(shop.step(id).number, "/project complete");
    const records = () => shop.stored("evidence", shop.ourPull().head).slice(0, -1);
    const before = records();
    expect(before.map(({ level }) => level)).toEqual(ids.map(() => "outputs"));
    await shop.land({ "other.txt": "x" });
    expect(records()).toEqual(before);
    shop.github.clearLogs();
    await shop.expectSettled();
    return shop.github.requests.length;
  }
  expect(await requestsFor(["a", "b", "c", "d"])).toBe(await requestsFor(["a"]));
});
