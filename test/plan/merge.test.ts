import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { mergePlans } from "../../shared/plan/merge.ts";
import { edited } from "./edited.ts";
import { hostileText, planLayout } from "./layouts.ts";

const WORK = [
  (id, text) => [["complete", id, "--force", `--summary=${text}`]],
  (id, text) => [
    ["start", id, "--force"],
    ["save", id, `--done=${text}`, `--summary=On ${id}`],
  ],
  (id, text) => [["add-comment", id, `--text=${text}`]],
  (id, text) => [["add", `After ${id}`, "--after", id, `--notes=${text}`]],
];
const work = fc.tuple(fc.constantFrom(...WORK), hostileText);
const inBlockStyle = (text) => /^steps:\s+(# kept \d+\s+)?-\s+[^\s{]/m.test(text);

async function after(start, commands) {
  let text = start;
  for (const argv of commands) text = (await edited(text, argv)) ?? text;
  return text;
}

test("work on different steps merges to what doing both gives, in any block layout", async () => {
  const layouts = planLayout.filter((text) => inBlockStyle(text) && text.includes("s2"));
  const property = fc.asyncProperty(layouts, work, work, async (base, [mine, a], [yours, b]) => {
    const [ours, theirs] = [await after(base, mine("s2", a)), await after(base, yours("s0", b))];
    const { text, clean } = mergePlans({ base, ours, theirs }, () => ({ text: "", clean: false }));
    const values = (plan) => parse(plan.replace(/^\uFEFF/, ""), (_, value) => value?.trim?.() ?? value);
    expect(clean).toBe(true);
    expect(values(text)).toEqual(values(await after(ours, yours("s0", b))));
    expect(text.match(/# kept \d+/g)).toEqual(base.match(/# kept \d+/g));
  });
  await fc.assert(property, { seed: 1, numRuns: Number(process.env.PROPERTY_RUNS ?? 150) });
});
