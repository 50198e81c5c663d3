import { expect, test } from "vitest";
import { parse } from "yaml";
import { PLAN, planText, project } from "../support/project.ts";
import { served } from "../support/served.ts";

const STEPS = [{ id: "cart" }, { id: "pay", deps: ["cart"] }];
const files = { [PLAN]: planText(STEPS) };

test("sync names the repository, mirrors it, and then has nothing to write", async () => {
  const [{ env, tracking, github }, local] = [await served(files), project(files)];

  expect(await local.runWith({ env }, "sync", "--dry-run")).toMatchObject({
    code: 0,
    out: expect.stringContaining('Would create issue "Build pay"'),
  });
  expect(github.writes).toEqual([]);
  expect(await local.runWith({ env }, "sync")).toMatchObject({
    code: 0,
    out: expect.stringMatching(/acme\/shop.*\/issues\/1/s),
  });
  expect(tracking().subIssues).toHaveLength(2);

  github.clearLogs();
  expect((await local.runWith({ env }, "sync")).out).toMatch(/Nothing to write\.\n$/);
  expect(github.requests).toHaveLength(2);
});

test("in a clone of a template, only what is on origin's default branch is mirrored, and sync says so", async () => {
  const [template, local] = [
    await served(),
    project({ ...files, ".gitignore": ".claude/projects/*.yaml\n" }),
  ];
  local.git("remote", "add", "origin", "git@github.com:acme/shop.git");

  const { out } = await local.runWith({ env: { ...template.env, GITHUB_REPOSITORY: undefined } }, "sync");

  expect(out).toMatch(/acme\/shop.*shop\.yaml differs.*git ignores/s);
  expect(template.github.writes).toEqual([]);
});

test("with no token, a dry run previews the local plan and a real one says what is missing", async () => {
  const local = project(files);

  expect((await local.run("sync", "--dry-run")).out).toContain(
    "Build pay (open; plan:shop, project:blocked, needs:cart)",
  );
  expect(await local.run("sync", "--repo", "acme/shop")).toMatchObject({
    code: 2,
    err: expect.stringContaining("GITHUB_TOKEN"),
  });
});

test("the preview gives as blocking only what the mirror would link", async () => {
  const steps = [{ id: "a" }, { id: "b" }, { id: "c", deps: ["a", { id: "b", type: "related" }] }];

  const { issues } = await project({ [PLAN]: planText(steps) }).json("sync", "--dry-run");

  expect(issues.at(-1).blockedBy).toEqual(["a"]);
});

test("a token that cannot write is an error", async () => {
  const { env } = await served(files);
  expect(
    await project(files).runWith({ env: { ...env, GITHUB_TOKEN: "read-visitor" } }, "sync"),
  ).toMatchObject({ code: 1, err: expect.stringContaining("cannot write") });
});

test("--remote changes the default branch and its issues, and leaves the work tree alone", async () => {
  const [shop, local] = [await served(files), project(files)];
  const run = (...argv) => local.runWith({ env: shop.env }, ...argv, "--remote");
  await local.runWith({ env: shop.env }, "sync");

  expect(await run("complete", "2")).toMatchObject({ code: 1, err: expect.stringContaining("waits on") });
  expect(await run("complete", "#2")).toMatchObject({ code: 0, out: expect.stringContaining("Now ready") });

  expect(shop.step("cart").state).toBe("closed");
  expect(JSON.parse((await run("status", "--json")).out).plans[0].done).toBe(1);
  expect(local.read()).toBe(files[PLAN]);
});

test("ten `next --start --remote` at once claim ten different steps", async () => {
  const owners = Array.from({ length: 10 }, (_, index) => `agent-${index}`);
  const shop = await served(
    { [PLAN]: planText(owners.map((_, index) => ({ id: `s${index}` }))) },
    { openapi: false },
  );
  const local = project();

  const runs = await Promise.all(
    owners.map((owner) =>
      local.runWith(
        { env: { ...shop.env, GITHUB_TOKEN: `write-${owner}` } },
        "next",
        "--start",
        "--remote",
        "--owner",
        owner,
        "--json",
      ),
    ),
  );

  const claims = Object.fromEntries(runs.map(({ out }, index) => [JSON.parse(out).step.id, owners[index]]));
  expect(Object.fromEntries(parse(shop.repo.file(PLAN)).steps.map(({ id, owner }) => [id, owner]))).toEqual(
    claims,
  );
  expect(shop.repo.issues()).toHaveLength(11);
});

test.each([
  ["no plan", {}],
  ["another plan", { ".claude/projects/blog.yaml": planText([{ id: "post" }]) }],
])("with a token, a dry run previews a local plan while GitHub has %s", async (_, pushed) => {
  const { env, github } = await served(pushed);
  const { code, out } = await project(files).runWith({ env }, "sync", "--dry-run");
  expect([code, github.writes]).toEqual([0, []]);
  expect(out).toMatch(/does not have "shop" yet.*3 issues.*Build pay \(open/s);
});

test("with a token and no remote, a dry run previews the local plan", async () => {
  const { out } = await project(files).runWith({ env: { GITHUB_TOKEN: "unused" } }, "sync", "--dry-run");
  expect(out).toMatch(/no origin remote.*Build pay \(open/s);
});

test("with a token and an empty repository, a dry run previews, and there is nothing to uninstall", async () => {
  const [{ env, github }, local] = [await served({}, { files: {} }), project(files)];
  expect((await local.runWith({ env }, "sync", "--dry-run")).out).toMatch(
    /Nothing has been pushed yet.*Build pay \(open/s,
  );
  expect([(await local.runWith({ env }, "uninstall")).code, github.writes]).toEqual([0, []]);
});
