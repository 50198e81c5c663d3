import { existsSync, lstatSync, mkdirSync, renameSync, symlinkSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { isProgressOnly } from "../../shared/plan/field-changes.ts";
import { outputsOverlap } from "../../shared/plan/overlap.ts";
import { parseProjectFile } from "../../shared/plan/project-file.ts";
import { PLAN, planText } from "../support/project.ts";
import { night, step, TOKEN } from "./night.ts";

describe("setup", () => {
  const needing = (id) => step(id, { verify: `test -f deps/lib && grep -q good ${id}.txt` });
  const files = { ".gitignore": "deps/\n" };

  test.each([
    [["mkdir deps", 'echo "key: $DEPLOY_KEY" | tee deps/lib >> "$OUT/seen"'], "key: \n".repeat(3)],
    ['ln -s "$STEPSYNC_MAIN/deps" deps', ""],
  ])("%j prepares each worktree, without secrets, and leaves nothing behind", async (setup, seen) => {
    const repo = night([needing("cart"), needing("pay")], { files, setup, env: { DEPLOY_KEY: TOKEN } });
    if (!seen) repo.write({ "deps/lib": "mine" });
    const { stop, notices } = JSON.parse((await repo.loop("honest", "--parallel=2", "--json")).out);
    expect([stop, notices, repo.noted("seen")]).toEqual(["complete", [], seen]);
    expect(repo.onDisk("deps/lib")).toEqual(seen ? [] : ["mine"]);
    expect([repo.tracked().includes("deps"), existsSync(join(repo.root, ".stepsync-worktrees"))]).toEqual([
      false,
      false,
    ]);
  });

  test("one that fails stops the loop, and blames no step", async () => {
    const repo = night([step("cart")], { setup: "echo no registry; false" });
    const { stop, notices } = JSON.parse((await repo.loop("honest", "--parallel=2", "--json")).out);
    expect([stop, repo.runs(), repo.log()]).toEqual(["setup-failed", [], []]);
    expect(notices.join()).toContain("no registry");
  });

  test("it is not run in the user's own work tree, and an agent cannot change it", async () => {
    const repo = night([step("cart")], { setup: "touch prepared" });
    await repo.loop("honest; edit 's/^setup: .*/setup: touch other/'");
    expect([repo.plan().setup, repo.onDisk("prepared")]).toEqual(["touch prepared", []]);
    expect(repo.read()).toContain("The setup command is changed");
  });

  test("a change to it is more than progress and weakens nothing, and it survives an export", async () => {
    const plan = (setup) => planText([step("cart")], { setup, locked: true });
    const [before, after] = ["npm ci", "make"].map((setup) => parseProjectFile(PLAN, plan(setup)).plan);
    expect(isProgressOnly(before, after)).toBe(false);
    const repo = night([step("cart")], { setup: "npm ci", locked: true });
    repo.write({ [PLAN]: plan("make") });
    expect((await repo.run("check", "--base", "HEAD")).code).toBe(0);
    expect(JSON.parse((await repo.run("export")).out).setup).toBe("make");
  });
});

test("steps whose outputs overlap take turns, and the others do not wait", async () => {
  const outputs = { a: "src/", b: "src/*.txt", c: "c.txt" };
  const repo = night(Object.entries(outputs).map(([id, path]) => ({ id, outputs: [path] })));
  const script = `mkdir -p src; [ $STEP = c ] && build || echo $STEP >> src/shared.txt
    while [ $STEP = a ] && ! grep -q c "$OUT/runs"; do sleep 0.1; done; claim`;
  expect((await repo.loop(script, "--parallel=3")).code).toBe(0);
  expect([repo.runs().at(-1), repo.read("src/shared.txt")]).toEqual(["b", "a\nb\n"]);
});

test.each([
  ["a.ts", "./A.ts", true],
  ["src", "src/deep/a.ts", true],
  ["src/**/*.ts", "src/deep", true],
  ["src/{a,b}.ts", "src/b*", true],
  ["**/*.ts", "lib/a.ts", true],
  [".", "a", true],
  ["src/a", "src/ab", false],
  ["src/*.ts", "src/*.css", false],
  ["src/**/*.ts", "src/a/b.css", false],
  ["src/a*", "src/b*", false],
  ["src/*/a.ts", "lib/**", false],
])("the outputs %s and %s overlap: %s", (a, b, overlap) => {
  const [one, other] = [{ outputs: [a] }, { outputs: [b] }];
  expect([outputsOverlap(one, other), outputsOverlap(other, one)]).toEqual([overlap, overlap]);
});

test.each([
  [PLAN, "1"],
  [dirname(PLAN), "2"],
])("%s stays a link with --parallel %s, and its target is guarded as the plan", async (link, slots) => {
  const repo = night([step("cart"), step("pay")]);
  const [from, to] = [join(repo.root, link), join(repo.root, "docs", link === PLAN ? "shop.yaml" : "plans")];
  mkdirSync(dirname(to));
  renameSync(from, to);
  symlinkSync(relative(dirname(from), to), from);
  repo.commit();
  const { code, out } = await repo.loop(
    "honest; [ $STEP = pay ] || edit 's/Build pay/Skip/'",
    `--parallel=${slots}`,
  );
  expect([code, lstatSync(from).isSymbolicLink(), repo.dirt()], out).toEqual([0, true, ""]);
  expect(parse(repo.read()).steps.map(({ name, status }) => `${name}: ${status}`)).toEqual([
    "Build cart: done",
    "Build pay: done",
  ]);
  expect(out).not.toMatch(/docs\/\S+ is changed/);
});

test.each([
  [
    "its own agent, which claims it all the same",
    "edit 's/status: in_progress/status: done\\n    hold: Legal/'",
  ],
  ["its own agent, which then forces it", "stepsync hold cart Legal; stepsync complete cart --force"],
  ["another step's agent", "stepsync hold pay Legal; stepsync complete $STEP"],
])("a hold by %s does not crash the loop", async (_, script) => {
  const repo = night([step("cart"), step("pay")]);
  const { out, err } = await repo.loop(
    `build; if [ $STEP = cart ]; then ${script}; else claim; fi`,
    "--parallel=2",
    "--json",
  );
  expect(JSON.parse(out), err).toMatchObject({ finished: expect.arrayContaining(["pay"]) });
  const { status, hold } = repo.step("cart");
  expect(status === "done" && hold !== undefined).toBe(false);
});

test.each([
  ["a claim made by hand", "honest"],
  ["a claim that was refused", "[ $RUN = 1 ] && echo bad > cart.txt || build; stepsync complete cart Adds"],
])("decisions reach the next step's prompt after %s", async (_, claim) => {
  const repo = night([step("cart"), step("pay", { deps: ["cart"] })]);
  await repo.loop(
    `[ $STEP = pay ] && { honest; exit; }; [ $RUN = 1 ] && stepsync save cart --notes "Use cents"; ${claim}`,
  );
  expect(repo.noted("prompt-pay-1")).toMatch(/Done:.*Use cents/s);
});
