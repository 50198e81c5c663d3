import fc from "fast-check";
import { expect, test } from "vitest";
import { PLAN, planText, project } from "../support/project.ts";
import { imported, SAMPLES, withSource } from "./samples.ts";

const FULL = planText(
  [
    { id: "1.10", status: "done", outputs: ["a.ts"], waived: ["a.ts"], summary: "Two\nlines", phase: "One" },
    {
      id: "null",
      status: "in_progress",
      deps: ["1.10"],
      owner: "maintainer",
      checkpoint: { done: "Half", remaining: "- [ ] the rest" },
      notes: "- [ ] not a step",
      comments: [{ date: "2026-03-01", author: "maintainer", text: "Go on." }],
    },
    { id: "ship", deps: [{ id: "null", type: "related" }], hold: "rain", verify: "npm test" },
    { id: "fax", status: "canceled" },
  ],
  {
    name: "The shop",
    created: "2026-03-01",
    context: "Sell things.",
    locked: true,
    max_in_progress: 2,
    sessions: [{ date: "2026-03-02", summary: "Began." }],
  },
);

test("import says what it wrote and what it left", async () => {
  const [path, text] = SAMPLES.beads;
  expect((await project({ [path]: text }).spawn(["import", path, "--name", "shop"])).out).toBe(
    `Imported ${path} (beads) as ${PLAN}: 5 steps, 1 done, 4 dependencies.\n` +
      "Not carried over: deleted issues, issue_type, owner.\n" +
      "See it with `stepsync status`.\n",
  );
});

test("import overwrites only with --replace, and never a locked plan's steps", async () => {
  const old = ".claude/projects/shop.yml";
  const repo = project({ [old]: "steps: [", "shop.md": "- [ ] Pack\n" });
  expect(await repo.run("import", "shop.md")).toMatchObject({
    code: 1,
    err: expect.stringContaining("--replace"),
  });
  expect(repo.read(old)).toBe("steps: [");
  await repo.run("import", "shop.md", "--replace");
  expect(await repo.states()).toEqual({ pack: "ready" });

  repo.write({ [old]: FULL });
  expect((await repo.run("import", "shop.md", "--replace")).err).toContain("is locked");
  expect(repo.read(old)).toBe(FULL);
});

test("import does not take the name of a source, or write outside the plans' folder", async () => {
  const repo = withSource("TODO.md", "- [ ] Pack\n");
  expect((await repo.run("import", "TODO.md", "--replace")).err).toContain('out of "sources"');
  expect((await repo.run("import", "TODO.md", "--name", "../up")).code).toBe(2);
  expect(repo.read("TODO.md")).toBe("- [ ] Pack\n");
});

test("the JSON imports as the same plan, under the same name", async () => {
  const { out } = await project({ [PLAN]: FULL }).run("export", "--to", "json");
  const { repo } = await imported("anything.json", out);
  expect((await repo.run("export", "--plan", "shop")).out).toBe(out);
  expect(repo.read().split("\n").sort()).toEqual(
    FULL.replace("  - id: ship", "$&\n    status: pending").split("\n").sort(),
  );
});

test("any text and any tangle of dependencies imports as a valid plan that lost no step", async () => {
  const text = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.string({ unit: fc.constantFrom(..."\n\r\t #:-'\"a") }),
  );
  const id = fc.constantFrom("", "a", "b", "c", "a-2", "no", "~", "1.0");
  const feature = fc.record({
    id,
    title: text.map((tail) => `x${tail}`),
    notes: text,
    dependencies: fc.array(id),
  });
  const repo = project();
  const holds = async (features) => {
    repo.write({ "feature_list.json": JSON.stringify(features) });
    expect(await repo.json("import", "feature_list.json", "--replace")).toMatchObject({
      steps: features.length,
    });
    expect(await repo.json("export")).toEqual(await repo.json("export", "--file", "feature_list.json"));
  };
  await fc.assert(fc.asyncProperty(fc.array(feature), holds), { seed: 1, numRuns: 60 });
});

test("the export for st keeps related steps out of deps, where st would wait on them", async () => {
  const { out, err } = await project({ [PLAN]: FULL }).run("export", "--to", "st");
  const [event, checkpoint] = out
    .trim()
    .split("\n")
    .map((row) => JSON.parse(row));
  expect(event).toEqual({ ...checkpoint, lane: "event", op: "replace" });
  expect(checkpoint).toMatchObject({ v: 3, seq: 1, lane: "checkpoint" });
  expect(checkpoint.items).toMatchObject([
    { id: "1.10", status: "completed", in_plan: false },
    { status: "in_progress", in_plan: true, deps: [{ id: "1.10", type: "blocks" }] },
    { deps: [], related_to: ["null"], notes: "Held: rain" },
    { status: "canceled", in_plan: false },
  ]);
  expect(err).toBe("");
});

test("the export for st warns of a plan that st would not load", async () => {
  const repo = project({ [PLAN]: planText([{ id: "a" }, { id: "b", status: "done", deps: ["a"] }]) });
  expect((await repo.run("export", "--to", "st")).err).toMatch(/st will not load .* "b" is completed/);
});

test("the Markdown is a checklist of the same steps", async () => {
  const { out } = await project({ [PLAN]: FULL }).run("export", "--to", "markdown");
  expect((await imported("shop.md", out)).plan.steps.map(({ name, status }) => `${status} ${name}`)).toEqual([
    "done Build 1.10",
    "in_progress Build null",
    "pending Build ship",
    "pending Build fax (canceled)",
  ]);
});

test.each(["markdown", "st"])("an export to %s spells out an output's conditions", async (to) => {
  const plan = "steps:\n  - id: cart\n    outputs: [cart.ts, {path: old.ts, absent: true}]\n";
  const { out } = await project({ [PLAN]: plan }).run("export", "--to", to);
  expect(out).toContain("Outputs: cart.ts, old.ts (to be removed)");
});

test("export names the formats that it has", async () => {
  const { code, err } = await project({ [PLAN]: FULL }).run("export", "--to", "csv");
  expect([code, err]).toEqual([2, expect.stringContaining("json, st, markdown")]);
});
