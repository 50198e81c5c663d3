import fc from "fast-check";
import { expect, test } from "vitest";
import { loadSources } from "../../shared/formats/listed-sources.ts";
import { listedFiles } from "../../shared/plan/listed-files.ts";
import { isError } from "../../shared/plan/problem.ts";
import { fixture, SAMPLES } from "../formats/samples.ts";
import { planText } from "../support/project.ts";
import { damaged, flood, noise, PIECES, SEEDED } from "./hostile.ts";

const OWN = planText([
  { id: "cart", outputs: ["src/"], checkpoint: { done: "List" } },
  { id: "pay", deps: ["cart"] },
]);
const FILES = Object.entries({
  ...SAMPLES,
  "st 4": ["st.jsonl", fixture("st-v4.jsonl")],
  own: ["plan.yaml", OWN],
});

/** It must come out as a plan, or with an error that says why not. */
async function expectReadOrRefused(path, text) {
  const { planFiles } = await loadSources(
    listedFiles([path], () => text),
    [{ path, line: 1 }],
  );
  const [{ plan, problems }] = planFiles;
  expect(plan !== undefined || problems.some(isError)).toBe(true);
  for (const step of plan?.steps ?? [])
    expect([typeof step.id, typeof step.name]).toEqual(["string", "string"]);
}

/** The JSON with its `position`-th value replaced, which keeps the syntax sound and so reaches the readers. */
function withValue(path, text, position, value) {
  const records = (path.endsWith("l") ? text.trim().split("\n") : [text]).map((record) => JSON.parse(record));
  let seen = 0;
  const write = (target) =>
    records.map((record) => JSON.stringify(record, (_, old) => (seen++ === target ? value : old))).join("\n");
  write(-1);
  const target = position % seen;
  seen = 0;
  return write(target);
}

test.each(FILES)("a damaged %s file is read or refused", async (_, [path, text]) => {
  await fc.assert(
    fc.asyncProperty(damaged(text), (broken) => expectReadOrRefused(path, broken)),
    SEEDED,
  );
});

test.each(FILES.filter(([, [path]]) => path.includes(".json")))(
  "a %s file with a value of any other type is read or refused",
  async (_, [path, text]) => {
    const value = fc.oneof(
      noise(),
      fc.jsonValue({ maxDepth: 2 }),
      fc.constantFrom([null], [[]], { toString: 1 }, "constructor"),
    );
    await fc.assert(
      fc.asyncProperty(fc.nat(), value, (position, put) =>
        expectReadOrRefused(path, withValue(path, text, position, put)),
      ),
      SEEDED,
    );
  },
);

test.each(FILES)(
  "no flood in the middle of a %s file crashes or hangs its reader",
  async (_, [path, text]) => {
    const middle = text.indexOf(" ", text.length / 2);
    for (const piece of PIECES)
      await expectReadOrRefused(
        path,
        text.slice(0, middle) + flood(piece, SEEDED.numRuns * 50) + text.slice(middle),
      );
  },
);
