import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { stringify } from "yaml";
import { ENV } from "./timing.ts";

export const PLAN = ".claude/projects/shop.yaml";
export const SIZES = [10, 100, 1000, 10_000];

/** The plans that each command is timed on. */
export const SHOPS = [
  ...SIZES.map((size) => ({ size, title: `${size.toLocaleString("en")} steps` })),
  { size: 1000, detailed: true, title: "1,000 in detail" },
];

const VERBS = ["Build", "Test", "Document", "Migrate", "Review", "Cache", "Translate", "Secure"];
const NOUNS = ["cart", "checkout", "search", "catalogue", "invoices", "accounts", "shipping", "reviews"];

/**
 * The first third is done. Each step has a line of notes and up to two dependencies among the ten
 * before it, 1.8 on average, so that 50 steps have 90.
 */
export function generateSteps(seed, size) {
  let state = (seed % 2_147_483_646) + 1;
  const below = (limit) => (state = (state * 48_271) % 2_147_483_647) % limit;
  const pick = (list) => list[below(list.length)];
  const steps = Array.from({ length: size }, (_, index) => ({
    id: `step-${index + 1}`,
    name: `${pick(VERBS)} the ${pick(NOUNS)}, part ${index + 1}`,
    status: index < Math.floor(size / 3) ? "done" : "pending",
    deps: [],
    notes: `${pick(VERBS)} the ${pick(NOUNS)} first, and keep the ${pick(NOUNS)} working meanwhile.`,
  }));
  for (let left = Math.min(Math.round(size * 1.8), size * 2 - 3); left > 0; ) {
    const index = 1 + below(size - 1);
    const { deps } = steps[index];
    const { id } = steps[index - 1 - below(Math.min(10, index))];
    if (deps.length === 2 || deps.includes(id)) continue;
    deps.push(id);
    left--;
  }
  return steps;
}

/** All before it are done, so it is ready. */
export const firstOpen = (steps) => steps.find(({ status }) => status !== "done");

export const planText = (steps) => stringify({ name: "shop", context: "An online shop.", steps });

function writeFiles(root, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
}

/** A git repository with one commit, and a way back to that commit. */
export function repository(scratch, files) {
  const root = mkdtempSync(join(scratch, "repository-"));
  const git = (...args) => execFileSync("git", args, { cwd: root, env: ENV });
  writeFiles(root, files);
  git("init", "--quiet", "--initial-branch=main");
  git("config", "user.name", "maintainer");
  git("config", "user.email", "maintainer@example.com");
  git("add", "--all");
  git("commit", "--quiet", "--allow-empty", "--message=Start");
  return {
    root,
    reset() {
      git("checkout", "--quiet", "--", ".");
      git("clean", "--quiet", "-d", "--force");
    },
  };
}

/** A step as a team would fill it in. */
const inDetail = (step, index) => ({
  ...step,
  phase: `Phase ${1 + Math.floor(index / 50)}`,
  labels: [NOUNS[index % NOUNS.length]],
  outputs: [`src/${NOUNS[index % NOUNS.length]}/${step.id}.ts`],
  notes: `## Why\n\n${step.notes}\n\n- [ ] Follow [the design](docs/design.md)\n- [ ] Return a \`List<Item>\`\n`,
  ...(step.status === "done" && { owner: "maintainer", finished: "2026-01-01", summary: step.notes }),
});

export const workOf = (steps) =>
  Object.fromEntries(
    steps.flatMap(({ id, outputs = [] }) => outputs.map((path) => [path, `export default "${id}";\n`])),
  );

/** A generated plan, and the outputs of the steps that are done. */
export function shopFiles(seed, size, detailed = false) {
  const plain = generateSteps(seed, size);
  const steps = detailed ? plain.map(inDetail) : plain;
  const done = steps.filter(({ status }) => status === "done");
  return { steps, files: { [PLAN]: planText(steps), ...workOf(done) } };
}

/** A repository with a generated plan. If its steps have outputs, the first open one's is made and not yet committed. */
export function shop({ seed, scratch }, { size, detailed = false }, moreFiles = (_steps) => ({})) {
  const { steps, files } = shopFiles(seed, size, detailed);
  const { root, reset } = repository(scratch, { ...files, ...moreFiles(steps) });
  return {
    steps,
    root,
    reset() {
      reset();
      writeFiles(root, workOf([firstOpen(steps)]));
    },
  };
}
