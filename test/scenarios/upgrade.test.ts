import { expect, test } from "vitest";
import { hub } from "../support/hub.ts";
import { PLAN } from "../support/project.ts";
import made from "./made-by-0.1.0.json" with { type: "json" };

// The file holds a plan, and the issues as version 0.1.0 wrote them for it. Never change it.

test("issues that 0.1.0 made take the new form with no new issue, comment or commit, whatever people had done", async () => {
  const shop = hub({ [PLAN]: made.plan });
  const [action, ana] = [shop.repo.as("actions"), shop.repo.as("write-ana")];
  for (const { title, body, labels, parent } of made.issues)
    action.openIssue({ title, body, labels, parent });
  action.block(3, 2);
  ana.edit(2, { title: "Basket" });
  ana.assign(2, "ana");
  ana.block(4, 2);
  ana.unblock(3, 2);
  ana.attach(1, ana.openIssue({ title: "Coupons" }).number);
  await shop.github.clock.sleep(60_000);

  await shop.catchUp();
  shop.github.clearLogs();
  await shop.expectSettled();

  expect(shop.github.requests).toHaveLength(2);
  expect(shop.repo.commits()).toHaveLength(1);
  expect(shop.repo.issues()).toMatchObject([
    { comments: [], subIssues: [2, 3, 4, 5] },
    {
      comments: [],
      title: "Build cart",
      assignees: ["ana"],
      body: expect.stringContaining("\n- [ ] Add tax\n"),
    },
    { comments: [], blockedBy: [2], assignees: ["ana"] },
    { comments: [], blockedBy: [2] },
    { comments: [], labels: [] },
  ]);

  ana.edit(2, { title: "Basket" });
  await shop.sync();
  expect(shop.plan()).toBe(made.plan.replace("Build cart", "Basket"));
});
