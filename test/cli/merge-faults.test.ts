import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { runCli } from "../../cli/program.ts";
import { ENV, planText, scratchFolder } from "../support/project.ts";

const [cart, pay, mail, ship] = ["cart", "pay", "mail", "ship"].map((id) => ({ id, name: `Build ${id}` }));
const BASE = [cart, pay, mail, ship];
const as = (id, more = {}) => ({ ...pay, id, ...more });

const LAYOUTS = {
  block: planText,
  "one-line": (steps) => `steps:\n${steps.map((step) => `  - ${JSON.stringify(step)}\n`).join("")}`,
  flow: (steps) => `steps: [\n${steps.map((step) => `  ${JSON.stringify(step)},\n`).join("")}]\n`,
};

async function merged(ours, theirs, { base = BASE, layout = "block" } = {}) {
  const cwd = scratchFolder();
  for (const [name, steps] of Object.entries({ base, ours, theirs }))
    writeFileSync(join(cwd, name), LAYOUTS[layout](steps));
  const quiet = { write: () => {} };
  const code = await runCli(["merge-driver", "base", "ours", "theirs"], {
    cwd,
    env: ENV,
    stdout: quiet,
    stderr: quiet,
  });
  return { code, text: readFileSync(join(cwd, "ours"), "utf8") };
}

const CONFLICTS = [
  ["give a step different ids", [cart, as("payments"), mail, ship], [cart, as("checkout"), mail, ship]],
  ["change a step's id and remove it", [cart, as("payments"), mail, ship], [cart, mail, ship]],
  [
    "change its id and name, and remove it",
    [cart, as("bill", { name: "Bill" }), mail, ship],
    [cart, mail, ship],
  ],
  ["change its id and move it, and remove it", [cart, mail, ship, as("payments")], [cart, mail, ship]],
  [
    "give it different ids and places",
    [cart, mail, ship, as("payments")],
    [as("checkout"), cart, mail, ship],
  ],
  [
    "change its id, and depend on the old",
    [cart, as("bill"), mail, ship],
    [cart, pay, mail, { ...ship, deps: ["pay"] }],
  ],
  ["remove a step and depend on it", [cart, mail, ship], [cart, pay, mail, { ...ship, deps: ["pay"] }]],
  [
    "close a cycle",
    [{ ...cart, deps: ["ship"] }, pay, mail, ship],
    [cart, pay, mail, { ...ship, deps: ["cart"] }],
  ],
  ["add one step under two ids", [{ id: "x", name: "Tax" }, ...BASE], [...BASE, { id: "y", name: "Tax" }]],
  ["give two steps one id", [{ ...cart, id: "x" }, pay, mail, ship], [cart, pay, mail, { ...ship, id: "x" }]],
  ["move a step to different places", [pay, cart, mail, ship], [cart, mail, ship, pay]],
];

test.each(CONFLICTS)("branches that %s conflict, in any layout and either order", async (_, one, other) => {
  for (const layout of Object.keys(LAYOUTS)) {
    for (const sides of [
      [one, other],
      [other, one],
    ])
      expect({ layout, ...(await merged(...sides, { layout })) }).toEqual({
        layout,
        code: 1,
        text: expect.stringMatching(/^<{7} ours$/m),
      });
  }
});

test("a conflict that no line shows gives its cause", async () => {
  const { text } = await merged([cart, mail, ship], [cart, pay, mail, { ...ship, deps: ["pay"] }]);
  expect(text).toMatch(/<{7} ours\n# .*\n# "ship" depends on "pay"/);
});

test.each([
  [
    "remove one step, and one adds another",
    [cart, mail, ship],
    [cart, mail, ship, { id: "tax" }],
    [cart, mail, ship, { id: "tax" }],
  ],
  [
    "change a step's id, and move it",
    [cart, as("bill"), mail, ship],
    [cart, mail, ship, pay],
    [cart, mail, ship, as("bill")],
  ],
])("branches that %s merge", async (_, ours, theirs, both) => {
  expect(await merged(ours, theirs)).toEqual({ code: 0, text: planText(both) });
});

test("where both give a step the same new id, a field that one of them removed stays removed", async () => {
  const [held, base] = [[as("bill", { hold: "Legal" })], [as("pay", { hold: "Legal" })]];
  expect(await merged([as("bill")], held, { base })).toEqual({ code: 0, text: planText([as("bill")]) });
});

test("a clean merge of random changes has each step that both kept once, and no other", async () => {
  const change = fc.tuple(fc.constantFrom("id", "remove", "move", "note", "add"), fc.nat(5), fc.nat(5));
  const changes = fc.array(change, { minLength: 1, maxLength: 3 });
  const base = [...BASE, { id: "tax", name: "Tax" }, { id: "help", name: "Help" }];
  const after = (side, list) =>
    list.reduce((steps, [kind, from, to], count) => {
      const at = from % steps.length;
      const [step, fresh] = [steps[at], `${side}${count}`];
      if (kind === "id") return steps.with(at, { ...step, id: fresh });
      if (kind === "note") return steps.with(at, { ...step, notes: fresh });
      if (kind === "add") return steps.toSpliced(at, 0, { id: fresh, name: fresh });
      return kind === "move" ? steps.toSpliced(at, 1).toSpliced(to, 0, step) : steps.toSpliced(at, 1);
    }, base);
  const names = (steps) => steps.map(({ name }) => name);

  let clean = 0;
  const property = fc.asyncProperty(
    changes,
    changes,
    fc.constantFrom(...Object.keys(LAYOUTS)),
    async (a, b, layout) => {
      const [ours, theirs] = [after("o", a), after("t", b)];
      const { code, text } = await merged(ours, theirs, { base, layout });
      if (code !== 0) return;
      clean++;
      const sides = [names(ours), names(theirs)];
      const kept = (name) => !names(base).includes(name) || sides.every((side) => side.includes(name));
      const { steps } = parse(text);
      expect(names(steps).sort()).toEqual([...new Set(sides.flat())].filter(kept).sort());
      for (const { name, notes } of [...ours, ...theirs].filter((step) => step.notes))
        expect(steps.find((step) => step.name === name)?.notes).toBe(notes);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: Number(process.env.PROPERTY_RUNS ?? 100) });
  expect(clean).toBeGreaterThan(20);
});

const withPay = (fields) => (fields ? [cart, as("pay", fields), mail] : [cart, mail]);

test.each([
  [{}, { status: "pending" }, { status: "done" }],
  [{ status: "pending" }, {}, { status: "done" }],
  [{}, { deps: [] }, { deps: ["cart"] }],
  [{}, { owner: "", hold: null }, { owner: "ana", hold: "Keys" }],
  [{}, { optional: false, priority: "normal" }, { optional: true, priority: "high" }],
  [{}, { status: "pending", outputs: [] }, undefined],
])("from %j, the defaults %j give way to %j", async (base, defaults, changed) => {
  const sides = [withPay(defaults), withPay(changed)];
  for (const [ours, theirs] of [sides, sides.toReversed()])
    expect(await merged(ours, theirs, { base: withPay(base) })).toEqual({
      code: 0,
      text: planText(withPay(changed)),
    });
});

test.each([
  [{ status: "in_progress" }, { status: "pending" }, { status: "done" }],
  [{ parent: "cart" }, { parent: "cart", priority: "normal" }, { parent: "cart", priority: "high" }],
  [{}, { status: "cancelde" }, { status: "done" }],
  [{ status: "done" }, { status: "pending" }, undefined],
])("from %j, %j is a change, and conflicts with %j", async (base, ours, theirs) => {
  expect((await merged(withPay(ours), withPay(theirs), { base: withPay(base) })).code).toBe(1);
});
