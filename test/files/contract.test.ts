import fc from "fast-check";
import { expect, test } from "vitest";
import { commitFiles } from "../../cli/git-history.ts";
import { diskFiles } from "../../cli/work-tree.ts";
import { filesAt, readCommit, settle } from "../../shared/github/commit-files.ts";
import { outputExists, outputFiles, whyMissing } from "../../shared/plan/outputs.ts";
import { UnreadableFile } from "../../shared/plan/problem.ts";
import { hub } from "../support/hub.ts";
import { EMPTY_FOLDER, forced, link, repository, workTree } from "./trees.ts";

function answer(files, output) {
  const found = [...outputFiles(files, output)].sort();
  const texts = found.map((path) => {
    try {
      return files.read(path);
    } catch (thrown) {
      if (!(thrown instanceof UnreadableFile)) throw thrown;
      return thrown.message;
    }
  });
  return { output, exists: outputExists(files, output), kind: files.kind(output), found, texts };
}

/** Asks the disk before the commit, and git and GitHub after it. All three must agree. */
async function agreed(entries, outputs, limits = {}) {
  const repo = workTree(entries);
  // Each question gets a fresh view too, since a view relies on git once it has had to start it.
  const onDisk = outputs.map((output) => answer(diskFiles(repo.root), output));
  const answers = (files) => outputs.map((output) => answer(files, output));
  expect(answers(diskFiles(repo.root))).toEqual(onDisk);

  repo.commit();
  const revision = commitFiles(repo.root, "HEAD");
  expect(answers(revision)).toEqual(onDisk);

  const client = hub({}, { git: repo.root, files: undefined, limits }).client();
  const onGitHub = filesAt(client, await readCommit(client, repo.git("rev-parse", "HEAD")));
  expect(await settle(() => answers(onGitHub))).toEqual(onDisk);
  const causes = (files) => outputs.map((output) => whyMissing(files, output));
  expect(await settle(() => causes(onGitHub))).toEqual(causes(revision));
  return { onDisk, disk: diskFiles(repo.root) };
}

const ODD = ["a b", "-rf", "é\u0301", "步骤", 'q"uote', "new\nline", "tab\t", "[id]", "#1", ":colon", "a*"];

test.each([
  [
    "links",
    {
      "src/a.ts": "A",
      lib: link("src"),
      "deep/up": link("../lib/./a.ts"),
      dangling: link("gone"),
      self: link("self"),
      ping: link("pong"),
      pong: link("ping"),
      "src/again": link("."),
      out: link(".."),
      absolute: link("/"),
      secret: link(".git/config"),
      hollow: link("empty"),
      empty: EMPTY_FOLDER,
    },
    ["lib", "lib/a.ts", "lib/*.ts", "deep/up", "deep/u*", "src/again/again/a.ts", "**/a.ts"],
    {
      dangling: "the link dangling leads nowhere",
      "dang*": undefined,
      self: "round in a circle",
      "ping/a.ts": "round in a circle",
      "out/*": "the link out leads outside the repository",
      absolute: "outside the repository",
      secret: "leads nowhere",
      hollow: "leads nowhere",
      empty: undefined,
      "l*/a.ts": undefined,
      "lib/b.ts": undefined,
    },
  ],
  [
    "other repositories",
    {
      "vendor/lib": repository("submodule"),
      far: repository("unfetched"),
      web: repository("nested"),
      in: link("web"),
    },
    ["vendor", "vendor/lib", "far/"],
    {
      "vendor/lib/inner.ts": "vendor/lib is a separate repository",
      "far/*.ts": "far is a separate repository",
      "**/inner.ts": "separate repository",
      web: "web is a nested repository",
      "in/inner.ts": "web is a separate repository",
    },
  ],
  [
    "ignored files",
    {
      ".gitignore": "\uFEFFdist/\r\n*.lo[g]\n!keep.log\n/top\n\\#notes\n",
      "dist/app.js": "",
      "dist/kept.js": forced("K"),
      "logs/a.log": "",
      "keep.log": "",
      top: "",
      "src/top": "",
      "#notes": "",
      "src/.gitignore": "gen/**/*.ts\n",
      "src/gen/deep/api.ts": "",
      latest: link("logs/a.log"),
    },
    ["dist", "dist/kept.js", "dist/*.js", "keep.log", "src/top"],
    {
      "dist/app.js": "dist/app.js is ignored by git",
      logs: "logs is ignored by git",
      "**/a.log": "is ignored by git",
      top: "is ignored by git",
      "#notes": "is ignored by git",
      "src/**/*.ts": "src/gen is ignored by git",
      latest: "is ignored by git",
    },
  ],
  [
    "node_modules",
    { "app/node_modules/x/index.js": "" },
    ["app", "app/node_modules/x/index.js", "app/node_modules/**/*.js"],
    { "**/*.js": undefined },
  ],
  [
    "odd names",
    Object.fromEntries(ODD.map((name) => [`${name}/${name}`, name])),
    ODD.flatMap((name) => [name, `${name}/${name}`, `*/${name}`]),
    { "A B": undefined, ".git": undefined, ".git/HEAD": undefined, "a b/a b/c": undefined },
  ],
])("the disk, git and GitHub agree on %s", async (_, entries, present, absent) => {
  const { onDisk, disk } = await agreed(entries, [...present, ...Object.keys(absent)]);
  expect(onDisk.filter(({ exists }) => exists).map(({ output }) => output)).toEqual(present);
  for (const [output, cause] of Object.entries(absent))
    expect([output, whyMissing(disk, output)]).toEqual([output, cause && expect.stringContaining(cause)]);
});

const name = fc.constantFrom("a", "b", "c.ts", "D.log", "node_modules", "é x");
const route = (part, maxLength) =>
  fc.array(part, { minLength: 1, maxLength }).map((parts) => parts.join("/"));
const entry = fc.oneof(
  { weight: 8, arbitrary: fc.constantFrom("", "text", "\uFEFF步骤\r\n") },
  { weight: 6, arbitrary: route(fc.oneof(name, fc.constantFrom("..", ".")), 2).map(link) },
  { weight: 2, arbitrary: fc.constantFrom(EMPTY_FOLDER, forced("kept")) },
  { weight: 1, arbitrary: fc.constantFrom("submodule", "unfetched", "nested").map(repository) },
);
const rules = fc
  .subarray(["*.log", "/b", "a/b/", "node_modules", "a/*", "!c.ts", "**/é x", "[ab]/c.t?"], { maxLength: 3 })
  .map((rows) => rows.join("\n"));

test("they agree on random trees, also where GitHub cuts its listings short", {
  timeout: 300_000,
}, async () => {
  const property = fc.asyncProperty(
    fc.array(fc.tuple(route(name, 3), entry), { minLength: 6, maxLength: 16 }),
    fc.tuple(fc.constantFrom(".gitignore", "a/.gitignore", ".git/info/exclude"), rules),
    fc.array(route(fc.oneof(name, name, fc.constantFrom("*", "**", "*.ts", "inner.ts")), 3), {
      minLength: 8,
    }),
    fc.constantFrom(2, 7, 1000),
    async (entries, ignore, outputs, treeEntries) => {
      const paths = entries.map(([path]) => path);
      await agreed(Object.fromEntries([ignore, ...entries]), [...paths, ...outputs, "**"], { treeEntries });
    },
  );
  await fc.assert(property, {
    seed: 1,
    numRuns: Number(process.env.PROPERTY_RUNS ?? 8),
    endOnFailure: true,
  });
});
