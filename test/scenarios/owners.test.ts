import { expect, test } from "vitest";
import { parse } from "yaml";
import { hub } from "../support/hub.ts";
import { PLAN, planText } from "../support/project.ts";

const [CART, PAY] = [2, 3];
const owned = (owner) => ({ [PLAN]: planText([{ id: "cart" }, { id: "pay", deps: ["cart"], owner }]) });
const ownerOf = (shop) => parse(shop.plan()).steps[1].owner;
const assignees = (shop) => shop.step("pay").assignees;

async function team(owner?) {
  const shop = hub(owned(owner));
  for (const member of ["write-ana", "write-anabel", "write-ben", "none-claude"]) shop.repo.as(member);
  await shop.sync();
  shop.github.clearLogs();
  return shop;
}

test.each(["ana", "@ana", "ANA"])(
  "the owner %s is assigned, and told once when the step is freed",
  async (owner) => {
    const shop = await team(owner);
    expect(assignees(shop)).toEqual(["ana"]);

    await shop.say(CART, "/project complete");
    await shop.expectSettled();

    expect(shop.repo.texts().flatMap(({ mentions }) => mentions)).toEqual(["ana"]);
    expect(shop.step("pay").comments).toMatchObject([{ body: expect.stringMatching(/unblocked.*@ana/) }]);
  },
);

test.each(["claude", "@nobody", "Ana Diaz", "@acme/team"])(
  "the owner %s is neither assigned nor told, and costs no request",
  async (owner) => {
    const shop = await team(owner);
    await shop.expectSettled();
    expect(shop.github.requests).toHaveLength(2);

    await shop.say(CART, "/project complete");

    expect(assignees(shop)).toEqual([]);
    expect(shop.repo.texts().flatMap(({ mentions }) => mentions)).toEqual([]);
  },
);

test("an owner who joined later is assigned when they start their step", async () => {
  const shop = await team("cy");
  await shop.say(CART, "/project complete");

  await shop.say(PAY, "/project start", "write-cy");

  expect(assignees(shop)).toEqual(["cy"]);
  await shop.expectSettled();
});

test("a new owner takes the old one's place, and further assignees stay and cost no write", async () => {
  const shop = await team("ana");
  shop.maintainer.assign(PAY, "anabel");
  await shop.expectSettled();

  await shop.push(owned("ben"));
  expect(assignees(shop)).toEqual(["anabel", "ben"]);
  await shop.push(owned(undefined));
  await shop.expectSettled();

  expect([ownerOf(shop), assignees(shop)]).toEqual([undefined, ["anabel"]]);
});

test("assigning, handing over and unassigning set the owner", async () => {
  const shop = await team();
  const after = async (event) => {
    await shop.handle(shop.github.webhooks.last(event));
    await shop.expectSettled();
    return [ownerOf(shop), assignees(shop)];
  };

  shop.maintainer.assign(PAY, "ana");
  expect(await after("issues.assigned")).toEqual(["ana", ["ana"]]);
  shop.maintainer.assign(PAY, "ben");
  shop.maintainer.unassign(PAY, "ana");
  expect(await after("issues.unassigned")).toEqual(["ben", ["ben"]]);
  shop.maintainer.unassign(PAY, "ben");
  expect(await after("issues.unassigned")).toEqual([undefined, []]);
});

test.each([
  ["assign", undefined, []],
  ["unassign", "ana", ["ana"]],
])("a triager cannot %s the owner", async (act, owner, expected) => {
  const shop = await team(owner);
  shop.repo.as("triage-tom")[act](PAY, "ana");

  await shop.sync();

  expect([ownerOf(shop), assignees(shop)]).toEqual([owner, expected]);
  expect(shop.step("pay").comments).toMatchObject([{ body: expect.stringMatching(/❌[\s\S]*ana/) }]);
  await shop.expectSettled();
});

test.each([
  ["a push", (shop) => shop.push(owned("ben"))],
  ["a command", (shop) => shop.say(PAY, "/project assign ben")],
])("when %s names another owner meanwhile, both are assigned", async (_, change) => {
  const shop = await team();
  shop.maintainer.assign(PAY, "ana");
  shop.maintainer.assign(PAY, "anabel");

  await change(shop);

  expect(ownerOf(shop)).toBe("ben");
  expect(assignees(shop)).toEqual(expect.arrayContaining(["ana", "anabel", "ben"]));
  await shop.expectSettled();
});
