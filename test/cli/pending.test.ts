import { join } from "node:path";
import { expect, test } from "vitest";
import { PLAN, planText, scratchFolder } from "../support/project.ts";
import { protectedWithClone } from "../support/served.ts";

const STEPS = [{ id: "cart" }, { id: "pay", deps: ["cart"] }, { id: "docs" }, { id: "ads" }];
const BRANCH = "stepsync-commands/shop";

/** A protected repository on which `cart` is done, `docs` is ben's and `ads` is to be removed, all pending. */
async function withPending() {
  const { shop, local, origin } = await protectedWithClone({ [PLAN]: planText(STEPS) });
  const onGitHub = (...argv) => local.runWith({ env: shop.env }, ...argv);
  await onGitHub("sync");
  for (const words of [
    ["complete", "cart"],
    ["start", "docs", "--owner", "ben"],
    ["remove", "ads"],
  ])
    expect(await onGitHub(...words, "--remote")).toMatchObject({
      code: 0,
      out: expect.stringContaining("/pull/"),
    });
  local.git("fetch", "-q");
  return { shop, local, origin, onGitHub };
}

test("a clone that has fetched agrees with GitHub, says what is pending, and writes only its own changes", async () => {
  const { local, origin, onGitHub } = await withPending();
  const states = { cart: "done", pay: "ready", docs: "in_progress", ads: "ready" };
  const remote = JSON.parse((await onGitHub("status", "--json", "--remote")).out).plans[0].steps;
  expect(Object.fromEntries(remote.map(({ id, state }) => [id, state]))).toEqual(states);
  expect(await local.states()).toEqual(states);
  const fresh = join(scratchFolder(), "fresh");
  local.git("clone", "-q", origin, fresh);
  expect((await local.runWith({ cwd: fresh }, "ready")).out).toMatch(
    /Build pay.*Pending on GitHub.*Build cart\) is done.*in progress \(ben\)/s,
  );

  expect(await local.run("start", "docs")).toMatchObject({
    code: 1,
    err: expect.stringContaining("belongs to ben"),
  });
  expect(await local.run("reopen", "cart")).toMatchObject({
    code: 1,
    err: expect.stringContaining("--remote"),
  });
  expect((await local.json("complete", "cart")).pending).toContainEqual({
    plan: "shop",
    id: "cart",
    status: "done",
  });
  expect(local.read()).toBe(planText(STEPS));
  expect(await local.run("next", "--start")).toMatchObject({
    code: 0,
    out: expect.stringContaining("Build pay"),
  });
  expect(await local.run("complete", "pay")).toMatchObject({ code: 0 });

  expect(
    local
      .git("diff", "-U0")
      .match(/^[-+] .*/gm)
      .join(),
  ).not.toMatch(/ben|in_progress|^-/);
  expect(local.read().match(/status: done/g)).toHaveLength(1);
});

test("a clone's brief has the session of a pending save, until the clone saves a later one", async () => {
  const { local, onGitHub } = await withPending();
  const lastSession = async (run = local.run, ...more) =>
    /^Last session: \S+ (.*)/m.exec((await run("brief", ...more)).out)?.[1];
  const sessions = async () => (await local.json("export")).sessions.map(({ summary }) => summary);
  await onGitHub("save", "pay", "--done", "Form", "--summary", "On GitHub", "--remote");
  local.git("fetch", "-q");

  expect(await lastSession(onGitHub, "--remote")).toBe("On GitHub");
  for (const _ of ["worked out", "cached"]) expect(await lastSession()).toBe("On GitHub");

  await local.run("save", "ads", "--done", "Banner", "--summary", "Here");
  expect(await sessions()).toEqual(["On GitHub", "Here"]);
  expect(local.read()).not.toContain("On GitHub");

  local.git("checkout", "-qf", BRANCH);
  expect(await sessions()).toEqual(["On GitHub"]);
});

test("commands that were withdrawn stop counting after a fetch, pruned or not", async () => {
  const { shop, local, onGitHub } = await withPending();
  shop.maintainer.close(shop.repo.pulls()[0].number);
  await onGitHub("sync");

  local.git("fetch", "-q");

  expect(local.git("branch", "-r")).toContain(BRANCH);
  expect(await local.states()).toEqual({ cart: "ready", pay: "blocked", docs: "ready", ads: "ready" });
});

test("nothing is pending once a squash has been pulled, though the branch is still there", async () => {
  const { shop, local } = await withPending();
  shop.maintainer.merge(shop.repo.pulls()[0].number, { method: "squash" });

  local.git("pull", "-q");

  expect(await local.json("status")).not.toHaveProperty("pending");
});

test("the loop passes over steps that are done or taken on GitHub, and commits none of that", async () => {
  const { local, onGitHub } = await withPending();
  await onGitHub("save", "docs", "--done", "Outline", "--remote");
  local.git("fetch", "-q");
  const agent = 'echo "$STEPSYNC_STEP" > "$STEPSYNC_STEP.txt"; stepsync complete "$STEPSYNC_STEP"';

  const { out } = await local.spawn(["run", "--agent-command", agent, "--pause", "0", "--json"]);

  expect(JSON.parse(out).stop).toBe("nothing-ready");
  expect(local.git("diff", "--name-only", "origin/main", "HEAD", "--", "*.txt").split("\n")).toEqual([
    "ads.txt",
    "pay.txt",
  ]);
  expect(local.read().match(/status: \w+/g)).toEqual(["status: done", "status: done"]);
  expect(local.read()).not.toContain("Outline");
});
