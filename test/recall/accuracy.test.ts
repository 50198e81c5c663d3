import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { planText, project } from "../support/project.ts";

const fixture = (name) => parse(readFileSync(new URL(`fixtures/${name}.yaml`, import.meta.url), "utf8"));

/** Asks `recall` one half of the labelled prompts, and returns its answers. */
async function judge(half) {
  const plans = Object.entries(fixture("checkpoints")).map(([plan, rows]) => [
    `.claude/projects/${plan}.yaml`,
    planText(
      rows.map(([id, name, done, remaining, notes]) => ({
        id,
        name,
        status: "in_progress",
        checkpoint: { done, remaining, notes },
      })),
    ),
  ]);
  const repo = project(Object.fromEntries(plans));
  const answers = [];
  for (const [index, [prompt, wanted]] of fixture("prompts").entries()) {
    if (index % 2 !== ["tuning", "held-out"].indexOf(half)) continue;
    const { checkpoint } = await repo.json("recall", prompt);
    answers.push({ prompt, wanted, got: checkpoint?.step ?? null });
  }
  return answers;
}

test.each(["tuning", "held-out"])("recall is right on the %s prompts", { timeout: 30_000 }, async (half) => {
  const answers = await judge(half);
  const related = answers.filter(({ wanted }) => wanted);
  const unrelated = answers.filter(({ wanted }) => !wanted);
  const right = (some) => some.filter(({ wanted, got }) => wanted === got).length;

  expect([related.length, unrelated.length]).toEqual([40, 20]);
  expect(right(related)).toBeGreaterThanOrEqual(38);
  expect(right(unrelated)).toBe(20);
});
