import fc from "fast-check";
import { expect, test } from "vitest";
import { readPlan } from "../../shared/plan/read.ts";
import { parseDocument } from "../../shared/plan/yaml/document.ts";
import { reparse } from "../../shared/plan/yaml/reparse.ts";
import { planLayout } from "./layouts.ts";

const PIECES = [
  ...[
    "x",
    " ",
    "  ",
    "\n",
    "\r",
    "\t",
    '"',
    "'",
    "[",
    "]",
    "{",
    "}",
    ": ",
    "- ",
    " #",
    "|",
    ">+\n",
    "? ",
    "!",
    "\uFEFF",
  ],
  ...[
    "&a ",
    "*a",
    "\n---\n",
    "\n...\n",
    "\nsteps:\n",
    "\nother: 1\n",
    "\n  - id: new\n",
    "\n- id: new\n",
    "\n  -\n",
  ],
  ...[
    "\n    notes: |+\n",
    "\n    deps: [\n    ]\n",
    "\n    status: dne\n",
    "\n    <<: *a\n",
    "\n    name: [a]\n",
    "",
  ],
];

/** Takes some characters out of a text, and puts a piece in: anywhere, or at the end or start of a line. */
const slip = fc
  .tuple(
    fc.noBias(fc.nat(10_000)),
    fc.constantFrom(/(?:)/, /$/m, /(?<=\n)|$/),
    fc.constantFrom(0, 0, 1, 3, 40),
    fc.constantFrom(...PIECES),
  )
  .map(([place, spot, length, piece]) => (text) => {
    const near = place % (text.length + 1);
    const at = near + text.slice(near).search(spot);
    return text.slice(0, at) + piece + text.slice(at + length);
  });

function read(text, earlier) {
  try {
    const document = parseDocument("shop.yaml", text, earlier?.document);
    const reading = readPlan("shop", "shop.yaml", document, earlier?.reading);
    return { document, reading, seen: [document.root, document.value, reading.plan, reading.problems] };
  } catch (thrown) {
    return { seen: thrown.message };
  }
}

test("a plan that is read with the help of an earlier version is what it would be without", () => {
  let shortcuts = 0;
  const property = fc.property(
    planLayout,
    fc.array(slip, { minLength: 20, maxLength: 20 }),
    (start, slips) => {
      let earlier = read(start, undefined);
      for (const change of slips) {
        const text = change(earlier.document.text);
        const helped = read(text, earlier);
        expect(JSON.stringify(helped.seen)).toBe(JSON.stringify(read(text, undefined).seen));
        if (reparse(earlier.document, text)) shortcuts++;
        if (helped.document) earlier = helped;
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 100 });
  expect(shortcuts).toBeGreaterThan(100);
});

test("a change to an anchored value reaches the steps that name it", () => {
  const text = (notes) =>
    `steps:\n  - id: a\n    notes: &same ${notes}\n  - id: b\n  - id: c\n    notes: *same\n`;
  const { plan } = read(text("New"), read(text("Old"), undefined)).reading;
  expect(plan.steps.map(({ notes }) => notes)).toEqual(["New", "", "New"]);
});

test("the steps before an added one are not parsed again, although sessions follow", () => {
  const text = (more) => `steps:\n  - id: a\n  - id: b\n${more}sessions:\n  - summary: Began\n`;
  const earlier = read(text(""), undefined);
  const helped = read(text("  - id: c\n"), earlier);
  expect(helped.document.value.steps[0]).toBe(earlier.document.value.steps[0]);
  expect(helped.seen).toEqual(read(text("  - id: c\n"), undefined).seen);
});

test.each([
  ["a byte-order mark", "steps:\n- id: a\n- id: b\n\uFEFF  n: >\n    t\n\nsessions: []\n", "id: b", "? d: b"],
  ["an empty key", "steps:\n  - id: a\n  - id: b\n? ", "b\n", "b\n    deps: [\n    ]\n"],
])("places stay right after a change before %s", (_, text, old, now) => {
  const changed = text.replace(old, now);
  expect(parseDocument("shop.yaml", changed, parseDocument("shop.yaml", text)).root).toEqual(
    parseDocument("shop.yaml", changed).root,
  );
});
