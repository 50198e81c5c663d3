import { readFileSync } from "node:fs";
import { project } from "../support/project.ts";

export const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url), "utf8");

/** One fixture of each format, by the path where its tool keeps it. */
export const SAMPLES = {
  st: [".step/st-plan.jsonl", fixture("st-v3.jsonl")],
  autonomous: [".autonomous/shop/task_list.md", fixture("autonomous/task_list.md")],
  "feature-list": ["feature_list.json", fixture("feature_list.json")],
  "spec-kit": ["specs/001-shop/tasks.md", fixture("spec-kit/tasks.md")],
  checklist: ["TODO.md", fixture("checklist.md")],
  taskmaster: [".taskmaster/tasks/tasks.json", fixture("taskmaster.json")],
  beads: [".beads/issues.jsonl", fixture("beads.jsonl")],
  kiro: [".kiro/specs/bread/tasks.md", fixture("kiro.md")],
  openspec: ["openspec/changes/add-oven/tasks.md", fixture("openspec.md")],
  conductor: ["conductor/tracks/rye/plan.md", fixture("conductor.md")],
  cursor: [".cursor/plans/checkout.plan.md", fixture("cursor.md")],
  headings: ["docs/plans/importer.md", fixture("headings.md")],
  ralph: ["prd.json", fixture("prd.json")],
};

export const jsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

/** A repository whose settings list one source. */
export const withSource = (path, text, more = {}) =>
  project({ ".github/stepsync.yml": `sources: [${path}]\n`, [path]: text, ...more });

/** Imports a file, and gives the report beside the plan that was written. */
export async function imported(path, text, options = [], more = {}) {
  const repo = project({ [path]: text, ...more });
  const report = await repo.json("import", path, ...options);
  const plan = await repo.json("export");
  const column = (field) => Object.fromEntries(plan.steps.map((step) => [step.id, step[field]]));
  return { repo, report, plan, column, warnings: report.problems.map(({ cause }) => cause) };
}
