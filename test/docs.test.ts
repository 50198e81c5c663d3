import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { workflowText } from "../cli/setup/workflow.ts";
import { PROJECT_ROOT } from "../scripts/bundles.ts";
import { referenceText } from "../scripts/reference.ts";
import { CLI, ENV, PLAN, project } from "./support/project.ts";

const read = (path) => readFileSync(join(PROJECT_ROOT, path), "utf8");
const PAGES = [
  "README.md",
  ...readdirSync(join(PROJECT_ROOT, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];
const examples = (language, pattern = /^/) =>
  PAGES.flatMap((page) =>
    [...read(page).matchAll(/^```(\w+)\n(.*?)^```$/gms)]
      .filter(([, tag, text]) => tag === language && pattern.test(text))
      .map(([, , text]) => [page, text]),
  );

test("the command reference is what the table gives", () => {
  expect(read("docs/reference.md"), "Run npm run reference.").toBe(referenceText());
});

test("the Action's page lists its inputs and outputs", () => {
  const { inputs, outputs } = parse(read("action.yml"));
  for (const name of Object.keys({ ...inputs, ...outputs }))
    expect(read("docs/action.md")).toContain(`\`${name}\``);
});

test("action.yml gives the whole rule for outputs, and all the steps that are verified", () => {
  const { description, inputs } = parse(read("action.yml"));
  expect(description).toMatch(/exist and have changed/);
  // The Marketplace refuses a longer one.
  expect(description.length).toBeLessThan(125);
  expect(inputs.verify.description).toMatch(/newly done.*pull request will close/);
});

test.each(PAGES)("the links in %s lead somewhere", (page) => {
  const anchor = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\d -]/gu, "")
      .trim()
      .replaceAll(" ", "-");
  for (const [, file, fragment] of read(page).matchAll(
    /(?:\]\(|src=")(?!http)([\w./-]*)(?:#([^)]+))?[)"]/g,
  )) {
    const target = file ? join(dirname(page), file) : page;
    expect(existsSync(join(PROJECT_ROOT, target)), target).toBe(true);
    if (fragment)
      expect(
        read(target)
          .match(/^#+ .*/gm)
          .map(anchor),
      ).toContain(fragment);
  }
});

test.each(examples("yaml", /^steps:/m))("the plan in %s is valid", async (_, text) => {
  expect(await project({ [PLAN]: text }).run("check")).toMatchObject({
    code: 0,
    out: expect.stringContaining("1 plan: 0 errors"),
  });
});

test.each(examples("console"))("the session in %s prints what it shows", (_, text) => {
  const { root } = project();
  for (const [command, ...shown] of text
    .split(/^\$ /m)
    .slice(1)
    .map((part) => part.trim().split("\n"))) {
    const script = `stepsync() { "${process.execPath}" "${CLI}" "$@"; }; ${command} 2>&1`;
    const { stdout, status } = spawnSync("sh", ["-c", script], { cwd: root, env: ENV, encoding: "utf8" });
    if (shown.length === 0) expect(status, stdout).toBe(0);
    for (const row of shown) expect(stdout).toContain(row);
  }
});

const actionlint = process.env.STEPSYNC_TEST_ACTIONLINT;

test.skipIf(!actionlint).each([...examples("yaml", /^jobs:/m), ["init", workflowText()]])(
  "the workflow of %s passes actionlint",
  async (_, text) => {
    const repo = project();
    await repo.spawn(["init"]);
    repo.write({ ".github/workflows/example.yml": text });
    expect(spawnSync(actionlint, { cwd: repo.root, encoding: "utf8" })).toMatchObject({
      status: 0,
      stdout: "",
    });
  },
);

test("no page has a command fetch stepsync by its name, which is not ours in any registry", () => {
  for (const page of PAGES)
    expect(read(page), page).not.toMatch(/(npx|npm (exec|i|install))( -\S+)* stepsync/);
});
