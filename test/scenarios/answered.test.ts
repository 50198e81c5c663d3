import { expect, test } from "vitest";
import { Budget } from "../../shared/github/budget.ts";
import { synced } from "../support/hub.ts";
import { PLAN, planText } from "../support/project.ts";

const SHOP = [{ id: "cart" }, { id: "pay", deps: ["cart"] }, { id: "launch" }];
const GROWN = planText([...SHOP, { id: "ads" }]);
const lastComment = (shop) => shop.tracking().comments.at(-1);

const LOSSES = {
  "its reply is deleted": (shop) => shop.repo.as("admin-owner").deleteComment(lastComment(shop)),
  "its reply is reworded": (shop) => shop.repo.as("admin-owner").editComment(lastComment(shop), "Never mind"),
  "the App's label is deleted": (shop) => shop.maintainer.deleteLabel("stepsync:app:stepsync"),
};

test.each(Object.keys(LOSSES))("a refused command never runs again, though %s", async (loss) => {
  const shop = await synced(SHOP);
  shop.maintainer.comment(1, "/project cancel 4");
  const event = shop.github.webhooks.last("issue_comment");
  await shop.handle(event, { token: shop.repo.installationToken() });
  await shop.push({ [PLAN]: GROWN });
  LOSSES[loss](shop);
  const comments = shop.tracking().comments.length;

  await shop.catchUp();
  await shop.handle(event);

  expect(shop.plan()).toBe(GROWN);
  expect(shop.tracking().comments).toHaveLength(comments);
});

test("a refusal stands although the request with its first reaction met a limit", async () => {
  const shop = await synced(SHOP);
  shop.github.faults.next("secondary-limit", { match: "addReaction" });
  await shop.say(1, "/project cancel 4");
  await shop.push({ [PLAN]: GROWN });
  LOSSES["its reply is deleted"](shop);

  await shop.catchUp();

  expect([shop.github.faults.struck.length, shop.plan()]).toEqual([1, GROWN]);
});

test("a command whose event was lost is answered, though the plan and the tracking label have gone", async () => {
  const shop = await synced(SHOP);
  await shop.push({ [PLAN]: null });
  const comment = shop.maintainer.comment(1, "/project new store");
  shop.maintainer.deleteLabel("project:tracking");

  await shop.catchUp();

  expect(shop.repliesTo(1, comment)).toHaveLength(1);
});

test("a command that had nothing to do does nothing later, when its reply is deleted", async () => {
  const shop = await synced(SHOP);
  await shop.say(1, "/project reopen 1");
  LOSSES["its reply is deleted"](shop);

  await shop.push({ [PLAN]: planText([{ id: "cart", status: "done" }]) });
  await shop.catchUp();

  expect(shop.step("cart").state).toBe("closed");
});

test("people's reactions do not pass for an answer", async () => {
  const shop = await synced(SHOP);
  const comment = shop.maintainer.comment(1, "/project complete 1");
  shop.repo.as("write-colleague").react(comment, "+1");
  for (const content of ["eyes", "+1"]) shop.repo.as("none-stranger").react(comment, content);

  await shop.catchUp();

  expect(shop.step("cart").state).toBe("closed");
});

const FLOODS = {
  "one stranger in one thread": () => ["none-stranger", 1],
  "a member who may only read": () => ["read-reader", 1],
  "many strangers in many threads": (index) => [`none-stranger${index % 150}`, 1 + (index % 60)],
};

test.each(
  Object.keys(FLOODS).flatMap((flood) => [
    [flood, "each starts a run"],
    [flood, "no event arrives"],
  ]),
)("after 600 commands by %s, where %s, a maintainer is answered by the next run", async (flood, delivery) => {
  const shop = await synced(SHOP);
  for (let index = 0; index < 56; index++) shop.maintainer.openIssue({ title: `Bug ${index}` });
  for (let index = 0; index < 600; index++) {
    const [token, number] = FLOODS[flood](index);
    shop.repo.as(token).comment(number, "/project status");
    await shop.github.clock.sleep(3000);
    if (delivery === "each starts a run") await shop.handle(shop.github.webhooks.last("issue_comment"));
  }
  if (delivery === "no event arrives") for (let run = 0; run < 3; run++) await shop.catchUp();
  expect(shop.github.writes.length).toBeGreaterThan(0);
  expect(shop.github.writes.length).toBeLessThanOrEqual(50);
  const started = shop.github.clock.now();

  expect(await shop.say(1, "/project complete 1")).toEqual([expect.stringContaining("Completed step 1")]);
  expect(shop.github.clock.now()).toBe(started);
});

test("the App answers status in four requests, and a member who may only read gets only the strangers' share", async () => {
  const shop = await synced(SHOP);
  const app = { token: shop.repo.installationToken(), budget: new Budget() };
  const say = async (token, body) => {
    const comment = shop.repo.as(token).comment(1, body);
    await shop.handle(shop.github.webhooks.last("issue_comment"), app);
    return shop.repliesTo(1, comment);
  };
  await say("write-maintainer", "/project status");
  shop.github.clearLogs();

  expect(await say("write-maintainer", "/project status")).toHaveLength(1);
  expect(shop.github.requests).toHaveLength(4);

  shop.github.clearLogs();
  for (let index = 0; index < 90; index++) {
    await shop.github.clock.sleep(3000);
    await say("read-reader", "/project status");
  }
  expect(shop.github.writes.length).toBeLessThanOrEqual(50);
  const started = shop.github.clock.now();

  expect(await say("write-maintainer", "/project complete 1")).toEqual([
    expect.stringContaining("Completed"),
  ]);
  expect(shop.github.clock.now()).toBe(started);
});

test("a writer whom GitHub does not call a member is served like any other", async () => {
  const shop = await synced(SHOP);
  for (let index = 0; index < 20; index++) await shop.say(1, "/project status", "none-stranger");
  const comment = shop.repo.as("write-private").comment(1, "/project complete 1");
  const { name, workflowPayload: payload } = shop.github.webhooks.last("issue_comment");

  await shop.handle({
    name,
    workflowPayload: { ...payload, comment: { ...payload.comment, author_association: "NONE" } },
  });

  expect(shop.repliesTo(1, comment)).toEqual([expect.stringContaining("Completed step 1")]);
});
