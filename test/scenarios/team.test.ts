import { expect, test } from "vitest";
import { parse } from "yaml";
import { guarded } from "../support/guarded.ts";

const PAY = {
  id: "pay",
  status: "in_progress",
  owner: "ben",
  started: "2025-12-20",
  checkpoint: { done: "Form" },
};
const withoutMarker = (body) => body.replace(/^<!-- stepsync:v1 .*/, "");

test("on a protected branch, days are the commands' own, and our merge changes nothing that people read", async () => {
  const shop = await guarded([{ id: "cart" }, { id: "docs" }, PAY, { id: "gift" }]);
  await shop.tell("/project complete 1, 3\n/project start docs");
  const reply = await shop.tell("/project hold gift No stock");
  await shop.tell(/`(\/project set .*)`/.exec(reply)[1]);
  const before = shop.tracking().body;
  expect(before).toMatch(/since 2026-01-01.*Finished last/s);

  await shop.github.clock.sleep(3 * 86_400_000);
  await shop.land({ "a.md": "A\n" });
  shop.maintainer.merge(shop.ourPull().number, { method: "squash" });
  await shop.handle(shop.github.webhooks.last("push"));

  expect(shop.stored("finished")).toEqual(["2026-01-01", undefined, "2026-01-01", undefined]);
  expect(shop.stored("hold")).toEqual([undefined, undefined, undefined, undefined]);
  expect(withoutMarker(shop.tracking().body)).toBe(withoutMarker(before));
});

test("on a protected branch, an undo takes a pending completion back", async () => {
  const shop = await guarded([{ id: "cart" }, PAY]);
  const reply = await shop.tell("/project complete pay");
  expect(shop.step("pay").state).toBe("closed");

  await shop.tell(/\/project set [^`\n]*/.exec(reply)[0]);

  expect(shop.step("pay").state).toBe("open");
  expect(await shop.tell("/project show pay")).toMatch(/in progress \(ben\).*2025-12-20.*Form/s);
  expect(parse(shop.plan()).steps[1]).toMatchObject(PAY);
  await shop.expectSettled();
});
