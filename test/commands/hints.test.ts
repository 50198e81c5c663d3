import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { synced } from "../support/hub.ts";
import { CLI, ENV, PLAN, planText, project } from "../support/project.ts";

const IDS = ["card", "by card", "it's", "cart,pay", "2", "-x", "支付"];
const family = (id) => [
  { id: "cart", status: "done" },
  { id: "pay", status: "done" },
  { id, parent: "pay", status: "done" },
  { id: "cvc", parent: id, status: "done" },
];
const statuses = (text) => parse(text).steps.map(({ status }) => status);
const REOPENED = ["done", "pending", "pending", "pending"];

function inShell({ root }, command) {
  const script = `stepsync() { "${process.execPath}" "${CLI}" "$@"; }; ${command}`;
  return spawnSync("sh", ["-c", script], { cwd: root, env: ENV, encoding: "utf8" });
}

test.each(IDS)("the hint to reopen %j and its parent runs in a shell", async (id) => {
  const repo = project({ [PLAN]: planText(family(id)) });
  const [, hint] = /use `(.*)`/.exec((await repo.run("reopen", "cvc")).out);
  expect(inShell(repo, hint), hint).toMatchObject({ status: 0 });
  expect(statuses(repo.read())).toEqual(REOPENED);
});

test.each(IDS)("the hint to reopen %j and its parent runs in a comment", async (id) => {
  const shop = await synced([...family(id), { id: "ship", status: "pending" }]);
  const { number } = shop.tracking();
  const [reply] = await shop.say(number, "/project reopen cvc");
  await shop.say(number, /use `(.*)`/.exec(reply)[1]);
  expect(statuses(shop.plan())).toEqual([...REOPENED, "pending"]);
});

test.each(IDS)("the list that is offered for %j and another step without a comma runs", async (id) => {
  const repo = project({ [PLAN]: planText(family(id)) });
  const [, list] = /as in `(.*?)`/.exec((await repo.run("reopen", `shop/${id}`, "pay")).err);
  expect(inShell(repo, `stepsync reopen ${list}`), list).toMatchObject({ status: 0 });
  expect(statuses(repo.read())).toEqual(["done", "pending", "pending", "done"]);
});
