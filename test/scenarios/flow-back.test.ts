import { expect, test } from "vitest";
import { parse } from "yaml";
import { synced } from "../support/hub.ts";

const STEPS = [
  { id: "step-1", status: "done" },
  { id: "step-2", outputs: ["src/cart.ts"] },
  { id: "step-3", status: "blocked", deps: ["step-2"] },
];
const files = { "src/cart.ts": "export {};" };
const statuses = (shop) => parse(shop.plan()).steps.map(({ status }) => status);
const afterIssueEvent = (shop) => shop.handle(shop.github.webhooks.last("issues"));

function expectFreed(shop) {
  expect(statuses(shop)).toEqual(["done", "done", "pending"]);
  expect(shop.step("step-2").state).toBe("closed");
  expect(shop.step("step-3").labels).toEqual(["plan:shop", "project:ready"]);
  expect(shop.step("step-3").comments).toHaveLength(1);
}

test("closing a step's issue completes it and frees the next", async () => {
  const shop = await synced(STEPS, { files });
  shop.maintainer.close(shop.step("step-2").number);

  await afterIssueEvent(shop);

  expectFreed(shop);
  await shop.expectSettled();
});

test("an open pull request shows in the tracking issue, and merging it completes the step", async () => {
  const shop = await synced(STEPS);
  shop.maintainer.push(files, { branch: "cart" });
  const pull = shop.maintainer.openPull({ head: "cart", body: `Closes #${shop.step("step-2").number}` });
  await shop.handle(shop.github.webhooks.last("pull_request"));
  expect(shop.tracking().body).toContain(`🔀 #${pull.number}`);

  shop.repo.as("write-merge-queue[bot]").merge(pull.number);
  await afterIssueEvent(shop);

  expectFreed(shop);
  expect(shop.tracking().body).not.toContain("🔀");
  await shop.expectSettled();
});

test("not planned cancels a step, its dependents say so, and reopening takes it up again", async () => {
  const shop = await synced(STEPS);
  const { number } = shop.step("step-2");

  shop.maintainer.close(number, "not_planned");
  await afterIssueEvent(shop);
  expect(statuses(shop)[1]).toBe("canceled");
  expect(shop.step("step-3").body).toContain("is canceled");
  expect(shop.step("step-3").labels).toContain("project:blocked");

  shop.maintainer.reopen(number);
  await afterIssueEvent(shop);
  expect(statuses(shop)[1]).toBe("pending");
  expect(shop.repo.issue(number).state).toBe("open");
  await shop.expectSettled();
});

test.each([
  ["its output is missing", {}, "write-maintainer", "src/cart.ts"],
  ["the person lacks write permission", files, "triage-helper", "write permission"],
])("a closing is undone, with the reason, when %s", async (_, present, token, reason) => {
  const shop = await synced(STEPS, { files: present });
  const head = shop.repo.head();
  shop.repo.as(token).close(shop.step("step-2").number);

  await afterIssueEvent(shop);

  expect(shop.repo.head()).toBe(head);
  expect(shop.step("step-2")).toMatchObject({
    state: "open",
    comments: [{ body: expect.stringContaining(reason) }],
  });
  await shop.expectSettled();
});

test("the tracking issue closes with the last step, and not before", async () => {
  const shop = await synced(STEPS, { files });
  shop.maintainer.close(1);
  await afterIssueEvent(shop);
  expect(shop.tracking()).toMatchObject({
    state: "open",
    comments: [{ body: expect.stringContaining("archive") }],
  });

  await shop.say(1, "/project complete 2\n/project complete 3");

  expect(shop.tracking()).toMatchObject({
    state: "closed",
    stateReason: "completed",
    body: expect.stringContaining("🎉"),
  });
  await shop.expectSettled();
});
