import { lstatSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readCommit } from "../../shared/github/commit-files.ts";
import { NEW_FOR_MS } from "../../shared/github/new-objects.ts";
import { hub, synced } from "../support/hub.ts";
import { PLAN, planText } from "../support/project.ts";
import { link, workTree } from "./trees.ts";

const TEXT = planText([{ id: "a" }, { id: "b" }]);
const range = (length) => Array.from({ length }, (_, at) => at);

async function mirrored(entries) {
  const local = workTree(entries);
  local.commit();
  const shop = hub({}, { git: local.root, files: undefined });
  await shop.sync();
  return { local, shop };
}

test.each([
  [PLAN, "../../plans/shop.yaml"],
  [".claude/projects", "../plans"],
])(
  "where %s is a link, a comment and a terminal both change the file that it leads to",
  async (path, target) => {
    const { local, shop } = await mirrored({ "plans/shop.yaml": TEXT, [path]: link(target) });
    await shop.say(shop.step("a").number, "/project complete");
    await local.run("complete", "b");

    expect(shop.step("a").state).toBe("closed");
    expect(local.read("plans/shop.yaml").match(/status: done/g)).toHaveLength(2);
    expect(lstatSync(join(local.root, path)).isSymbolicLink()).toBe(true);
  },
);

test.each([
  [PLAN, "../../plans/shop.yaml"],
  [".claude/projects", "../plans"],
])("when the link %s breaks, the plan's issues stay open", async (path, target) => {
  const { local, shop } = await mirrored({ "plans/shop.yaml": TEXT, [path]: link(target) });
  local.git("mv", "plans", "moved");
  local.commit();
  await shop.sync();
  expect(shop.steps().map(({ state }) => state)).toEqual(["open", "open"]);
});

test("a command on a pull request looks up 200 output folders together", async () => {
  const requestsFor = async (count) => {
    const outputs = range(count).map((at) => `src/part${at}/index.ts`);
    const files = Object.fromEntries(outputs.map((path) => [path, path]));
    const shop = await synced([{ id: "a", status: "done", outputs: [...outputs, "gone.ts"] }], { files });
    shop.maintainer.push({ "new.txt": "" }, { branch: "work" });
    const pull = shop.maintainer.openPull({ head: "work", title: "Work" });
    shop.github.clearLogs();
    expect(await shop.say(pull.number, "/project status")).toEqual([
      expect.stringMatching(/missing `gone.ts`$/m),
    ]);
    return shop.github.requests.length;
  };
  expect(await requestsFor(200)).toBe(await requestsFor(1));
});

test.each([
  ["many top folders", (at) => `pkg${at % 300}/src/f${at}.ts`],
  ["one top folder", (at) => `packages/p${at % 300}/f${at}.ts`],
])("a glob over a tree of %s, too large to list at once, takes a few requests", async (_, pathOf) => {
  const files = Object.fromEntries(range(1500).map((at) => [pathOf(at), ""]));
  const shop = await synced([{ id: "a", outputs: ["**/*.rs"] }], { files, limits: { treeEntries: 1300 } });
  await shop.sync();
  expect(shop.github.requests.length).toBeLessThanOrEqual(6);
});

test("a commit that GitHub did not have yet is asked for again", async () => {
  const [early, late] = [hub(), hub()];
  const push = ({ maintainer, github }) => {
    maintainer.push({ "a.txt": "" });
    return github.webhooks.last("push").workflowPayload.after;
  };
  // The two commits are the same only if made at the same time, and the first read waits.
  await early.github.clock.sleep(NEW_FOR_MS);
  const [oid, client] = [push(early), late.client()];
  expect(await readCommit(client, oid)).toBeNull();
  expect(push(late)).toBe(oid);
  expect(await readCommit(client, oid)).toMatchObject({ oid });
});
