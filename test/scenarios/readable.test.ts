import { expect, test } from "vitest";
import { BRANCH, guarded } from "../support/guarded.ts";
import { synced } from "../support/hub.ts";
import { PLAN } from "../support/project.ts";

const said = ({ comments }) => comments.map(({ body }) => body);

test("on a protected branch, ticking boxes notifies nobody, and the report calls it what it is", async () => {
  const shop = await guarded([{ id: "cart", notes: "- [ ] Count\n- [ ] Tax" }]);
  for (const _ of [1, 2]) {
    const { number, body } = shop.step("cart");
    shop.maintainer.edit(number, { body: body.replace("[ ]", "[x]") });
    await shop.handle(shop.github.webhooks.last("issues.edited"));
  }

  expect(shop.repo.file(PLAN, BRANCH).match(/\[x\]/g)).toHaveLength(2);
  expect(shop.step("cart")).toMatchObject({ body: expect.stringContaining("[x] Tax"), comments: [] });
  expect(said(shop.repo.issue(shop.ourPull().number))).toEqual([expect.stringContaining("has boxes ticked")]);
  await shop.expectSettled();
});

test("a step that awaits merging is given no number, and takes commands on the issue that it adopts", async () => {
  const shop = await guarded([{ id: "cart" }]);
  const { number } = shop.maintainer.openIssue({ title: "Coupons" });

  expect(await shop.tell("/project add Tax")).toContain('Added the step "Tax"');
  expect(await shop.say(number, "/project adopt")).toEqual([
    expect.stringContaining('as the step "Coupons"'),
  ]);
  expect(await shop.say(number, "/project start")).toEqual([
    expect.stringMatching(/Started the step "Coupons".*awaits merging/s),
  ]);
  expect(shop.stored("status", BRANCH).at(-1)).toBe("in_progress");
  await shop.expectSettled();
});

test("commands that are withdrawn for one reason are told it once", async () => {
  const shop = await guarded([{ id: "cart" }, { id: "pay" }]);
  await shop.tell("/project start cart");
  await shop.tell("/project assign pay ben");

  shop.maintainer.close(shop.ourPull().number);
  await shop.sync();

  const notice = said(shop.tracking()).at(-1);
  expect(notice).toMatch(/closed without being merged.*start cart.*assign pay/s);
  expect(notice.match(/closed without/g)).toHaveLength(1);
});

test("a blocked step says why where no link does, and the graph joins a child to its parent", async () => {
  const shop = await synced([{ id: "cart" }, { id: "pay", deps: ["cart"] }, { id: "form", parent: "pay" }]);
  expect(shop.step("form").body).toContain("**Blocked** · waits on what its parent waits on");
  expect(shop.step("pay").body).toContain("**Blocked**\n");
  expect(shop.tracking().body).toContain("s3 --o s2");

  await shop.say(1, "/project complete cart");

  expect(shop.step("pay").body).toContain("**Blocked** · waits on its sub-issues");
});

test("lists say whose a ready step is, and give no normal priority as a reason", async () => {
  const shop = await synced([
    { id: "cart", owner: "ana" },
    { id: "ads", priority: "low" },
    { id: "pay", priority: "high", deps: ["cart"] },
  ]);

  expect(shop.tracking().body).toMatch(/ready \(ana\).*blocked, high priority, waits on 1 /s);
  expect(await shop.say(1, "/project next")).toEqual([expect.stringContaining("heads the longest chain")]);
});

test("a reply quotes erased notes, and `undo` points to what undoes them", async () => {
  const shop = await synced([{ id: "cart", notes: "Round up" }]);

  expect(await shop.say(2, "/project set-notes Round down")).toEqual([
    expect.stringMatching(/Its notes were: Round up.*To undo this/s),
  ]);
  expect(await shop.say(2, "/project undo")).toEqual([expect.stringContaining('"To undo this"')]);
});

test.each([
  ["merge", "[x]", []],
  ["close", "[ ]", [expect.stringMatching(/Withdrawn.*\[x\] Tax/s)]],
])("a tick that got no reply is settled when people %s its pull request", async (verb, box, comments) => {
  const shop = await guarded([{ id: "cart", notes: "- [ ] Tax" }]);
  shop.maintainer.edit(2, { body: shop.step("cart").body.replace("[ ]", "[x]") });
  await shop.sync();

  shop.maintainer[verb](shop.ourPull().number);
  await shop.catchUp();

  expect(shop.stored("notes")).toEqual([`- ${box} Tax`]);
  expect(shop.step("cart").body).toContain(`${box} Tax`);
  expect(said(shop.step("cart"))).toEqual(comments);
  expect(shop.ourPull()).toBeUndefined();
  await shop.expectSettled();
});
