import { expect, test } from "vitest";
import { parse } from "yaml";
import { synced } from "../support/hub.ts";
import { PLAN } from "../support/project.ts";

const STEPS = [
  { id: "design" },
  { id: "cart" },
  { id: "pay", deps: ["cart"] },
  { id: "docs", outputs: ["docs/"] },
];
const BRANCH = "stepsync-commands/shop";
const statuses = (shop, ref) => parse(shop.repo.file(PLAN, ref)).steps.map(({ status }) => status);

async function protectedShop(kind, mayOpenPulls = true) {
  const shop = await synced(STEPS);
  shop.repo.protect(kind);
  shop.repo.settings.workflowsMayOpenPullRequests = mayOpenPulls;
  return shop;
}

test.each(["classic", "ruleset"])(
  "under %s protection, commands gather in one pull request and build on each other",
  async (kind) => {
    const shop = await protectedShop(kind);

    const replies = [
      ...(await shop.say(1, "/project complete 2")),
      ...(await shop.say(1, "/project start 3")),
    ];

    const [pull, ...others] = shop.repo.pulls();
    expect(others).toEqual([]);
    expect(statuses(shop, pull.head)).toEqual([undefined, "done", "in_progress", undefined]);
    expect(replies).toEqual(
      Array(2).fill(expect.stringMatching(new RegExp(`awaits merging in #${pull.number}.*approve its runs`))),
    );
    expect(shop.tracking().body).toContain(`await merging in #${pull.number}`);
    expect(shop.step("cart").state).toBe("open");
    expect(shop.repo.issue(pull.number).comments).toHaveLength(1);
    await shop.expectSettled();

    shop.maintainer.merge(pull.number, { method: "squash" });
    await shop.handle(shop.github.webhooks.last("push"));
    expect(shop.step("cart").state).toBe("closed");
    expect(shop.tracking().body).not.toContain("await merging");

    await shop.say(1, "/project complete 3");
    expect(statuses(shop, shop.repo.pulls().find(({ state }) => state === "open").head)[2]).toBe("done");
  },
);

test("where workflows may not open pull requests, the reply gives the cause and links the compare page", async () => {
  const shop = await protectedShop("ruleset", false);

  const [first] = await shop.say(1, "/project complete 2");
  await shop.say(1, "/project start 3");

  expect(first).toContain(`/compare/main...${BRANCH}`);
  expect(first).toContain("not permitted to create");
  expect(statuses(shop, BRANCH)).toEqual([undefined, "done", "in_progress", undefined]);
  expect(shop.tracking().body).toContain(`/compare/main...${BRANCH}`);
  await shop.expectSettled();
});

test("a later command sees outputs that have reached the default branch meanwhile", async () => {
  const shop = await protectedShop("classic");
  await shop.say(1, "/project complete 1");
  shop.repo.as("admin-owner").push({ "docs/index.md": "" });

  await shop.say(1, "/project complete 4");

  expect(statuses(shop, BRANCH)).toEqual(["done", undefined, undefined, "done"]);
});

test("commands in a pull request that was closed do not come back", async () => {
  const shop = await protectedShop("ruleset");
  await shop.say(1, "/project cancel 1");
  shop.maintainer.close(shop.repo.pulls()[0].number);

  await shop.say(1, "/project complete 2");

  const { head } = shop.repo.pulls().find(({ state }) => state === "open");
  expect(statuses(shop, head)).toEqual([undefined, "done", undefined, undefined]);
});

test("closing an issue also awaits merging, and says so", async () => {
  const shop = await protectedShop("ruleset");
  shop.maintainer.close(shop.step("cart").number);

  await shop.sync();

  expect(statuses(shop, BRANCH)[1]).toBe("done");
  expect(shop.step("cart")).toMatchObject({
    state: "open",
    comments: [{ body: expect.stringContaining("awaits merging") }],
  });
  await shop.expectSettled();
});
