// What one session leaves for the next.
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { PLAN, planText, project, scratchFolder } from "../support/project.ts";

test("set-context gives the starter plan its goal, keeps its comments, and quotes what it replaces", async () => {
  const repo = project();
  await repo.run("init", "--plan", "shop", "--action", "acme/stepsync@v1");
  await repo.run("set-context", "Sell hats: #1 first\nNo cookies");
  expect((await repo.run("brief")).out).toMatch(/Context: Sell hats: #1 first\n *No cookies/);
  expect(repo.read()).toContain("# The goal and its constraints.");
  expect((await repo.run("set-context", "Sell socks")).out).toContain("Sell hats");
});

test("save starts a ready step, under the rules of start", async () => {
  const steps = [{ id: "a" }, { id: "b", deps: ["a"] }, { id: "c" }];
  const repo = project({ [PLAN]: planText(steps, { max_in_progress: 1 }) });
  expect((await repo.run("save", "a")).code).toBe(2);
  expect((await repo.states()).a).toBe("ready");
  expect((await repo.run("save", "a", "--notes", "Cents")).out).toContain("and started it");
  for (const id of ["b", "c"]) expect((await repo.run("save", id, "--notes", "Cents")).code).toBe(1);
  expect(await repo.states()).toEqual({ a: "in_progress", b: "blocked", c: "ready" });
});

test("the decisions of every dependency reach the brief, in a crowded plan and after long summaries", async () => {
  const ids = ["a", "b", "c", "d", "e", "f"];
  const crowd = Array.from({ length: 200 }, (_, index) => ({
    id: `old-${index}`,
    status: "done",
    summary: "Older work",
  }));
  const repo = project({
    [PLAN]: planText([...ids.map((id) => ({ id })), { id: "report", deps: ids }, ...crowd]),
  });
  for (const id of ids) {
    await repo.run("save", id, "--notes", `Empty cells are skipped in ${id}`);
    await repo.run("complete", id, "It reads the file and adds it all up. ".repeat(6));
  }
  const { out } = await repo.run("brief");
  for (const id of ids) expect(out).toContain(`Empty cells are skipped in ${id}`);
  expect((await repo.run("show", "a")).out).toContain("Empty cells are skipped in a");
});

test("a plan from Claude's plan mode is named for its title, has its context, and is the one that commands mean", async () => {
  const file = ".claude/plans/vectorized-sprout.md";
  const text =
    "# Plan: Column stats\n\n## Context\n\nSum a CSV.\n\n## Steps\n\n### 1. Parse\n\n### 2. Report\n";
  const home = project({ [file]: text }, scratchFolder());
  const repo = project({ [PLAN]: planText([]) });
  await repo.run("import", join(home.root, file));
  expect((await repo.run("brief")).out).toContain(
    "Plan: column-stats, 0/2 done\nContext: Sum a CSV.\nCurrent step: 1. Parse",
  );
});

test("all that plan mode approved is kept, with the decisions and the verification", async () => {
  const file = ".claude/plans/sprout.md";
  const [goal, rest] = [
    "Sum a CSV.\n\n## Decisions\n\n- No libraries",
    "## Verification\n\n1. Run `npm test`",
  ];
  const text = `# Stats\n\n## Context\n\n${goal}\n\n## Steps\n\n### 1. Parse\n\nQuotes\n\n### 2. Report\n\n${rest}\n`;
  const home = project({ [file]: text }, scratchFolder());
  const repo = project();
  expect((await repo.run("import", join(home.root, file))).out).not.toContain("Not carried over");
  expect(parse(repo.read(".claude/projects/stats.yaml")).context).toBe(`${goal}\n\n${rest}`);
});

test("a save that replaces a decision quotes it, and one that keeps it does not", async () => {
  const repo = project({ [PLAN]: planText([{ id: "a" }]) });
  const save = async (...words) => (await repo.run("save", "a", ...words)).out;
  await save("--notes", "Empty cells are skipped", "--done", "Reading");
  expect(await save("--notes", "Use cents")).toMatch(/Empty cells are skipped\n.*--merge/);
  for (const words of [
    ["--notes", "Round up", "--merge"],
    ["--done", "Sums"],
  ])
    expect(await save(...words)).not.toContain("was:");
});
