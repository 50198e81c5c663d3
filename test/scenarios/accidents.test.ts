import { expect, test } from "vitest";
import { hub, killedAt, synced } from "../support/hub.ts";
import { PLAN, planText } from "../support/project.ts";

const SHOP = [
  { id: "cart", status: "in_progress", checkpoint: { done: "List" } },
  { id: "pay", deps: ["cart"] },
  { id: "launch", deps: ["pay"] },
];
const numbers = (shop) => SHOP.map(({ id }) => shop.step(id).number);
const admin = (shop) => shop.repo.as("admin-owner");

async function expectWhole(shop) {
  await shop.sync();
  const [cart, pay, launch] = numbers(shop);
  expect(shop.repo.issues()).toHaveLength(4);
  expect(shop.tracking().subIssues.filter((number) => [cart, pay, launch].includes(number))).toEqual(
    numbers(shop),
  );
  expect(shop.tracking().labels).toEqual(expect.arrayContaining(["plan:shop", "project:tracking"]));
  expect(shop.step("pay").labels).toEqual(expect.arrayContaining(["plan:shop", "project:blocked"]));
  expect(shop.step("launch").blockedBy).toContain(pay);
  expect(shop.step("cart").comments).toHaveLength(1);
  await shop.expectSettled();
}

test.each([
  ["a step's issue", (shop) => shop.step("pay")],
  ["the tracking issue", (shop) => shop.tracking()],
])("%s that is deleted is made again, and no other", async (_, issueOf) => {
  const shop = await synced(SHOP);
  admin(shop).deleteIssue(issueOf(shop).number);

  await expectWhole(shop);
});

test("an issue that is transferred is replaced, and left alone where it went", async () => {
  const shop = await synced(SHOP);
  const other = shop.github.addRepo("acme/other");
  admin(shop).transfer(shop.step("pay").number, "acme/other");
  const moved = other.issues();

  await expectWhole(shop);
  expect(other.issues()).toEqual(moved);
});

test("a locked issue follows its step without comments", async () => {
  const shop = await synced(SHOP);
  shop.maintainer.lock(shop.step("pay").number);

  await shop.say(shop.tracking().number, "/project complete cart");

  expect(shop.step("pay")).toMatchObject({ labels: ["plan:shop", "project:ready"], comments: [] });
  expect(shop.github.writes.filter(({ refused }) => refused)).toEqual([]);
  await shop.expectSettled();
});

test("a detached issue goes back to its place, but one put under a person's issue stays there", async () => {
  const shop = await synced(SHOP);
  shop.maintainer.detach(shop.step("pay").number);
  await expectWhole(shop);

  const epic = shop.maintainer.openIssue({ title: "Payments" });
  shop.maintainer.attach(epic.number, shop.step("pay").number);
  await shop.sync();

  expect(shop.step("pay").parent).toBe(epic.number);
  await shop.expectSettled();
});

test.each([
  ["its marker", (body) => body],
  ["no marker", () => "Mine"],
])("a step's issue with %s that is labelled as a tracking issue is not linked again", async (_, rewrite) => {
  const shop = await synced(SHOP);
  const { number, body } = shop.step("pay");
  shop.maintainer.label(number, "project:tracking");
  shop.maintainer.edit(number, { body: rewrite(body) });

  await expectWhole(shop);
  expect(shop.github.writes.map(({ name }) => name)).not.toContain("addBlockedBy");
});

const LABELS = ["project:tracking", "plan:shop", "project:blocked", "needs:cart"];
const LABEL_ACCIDENTS = {
  "taken off": (shop, name) => {
    for (const { number, labels } of shop.repo.issues())
      if (labels.includes(name)) shop.maintainer.unlabel(number, name);
  },
  deleted: (shop, name) => shop.maintainer.deleteLabel(name),
  renamed: (shop, name) => shop.maintainer.renameLabel(name, "theirs"),
};

test.each(LABELS.flatMap((name) => Object.keys(LABEL_ACCIDENTS).map((accident) => [name, accident])))(
  "the label %s comes back after it is %s",
  async (name, accident) => {
    const shop = await synced(SHOP);
    const before = shop.repo.issues().map(({ labels }) => labels);
    LABEL_ACCIDENTS[accident](shop, name);

    await expectWhole(shop);
    expect(shop.repo.issues().map(({ labels }) => labels.filter((each) => each !== "theirs"))).toEqual(
      before,
    );
  },
);

test("an archived label, which GitHub will not apply, does not stop new issues", async () => {
  const shop = await synced(SHOP);
  shop.maintainer.archiveLabel("project:blocked");

  const { warnings } = await shop.push({ [PLAN]: planText([...SHOP, { id: "ads", deps: ["launch"] }]) });

  expect(shop.step("ads").labels).toEqual(["needs:launch", "plan:shop"]);
  expect(warnings).toEqual([expect.stringContaining("project:blocked is archived")]);
});

test.each([
  ["a step's issue", (shop) => shop.step("cart")],
  ["the tracking issue", (shop) => shop.tracking()],
])("%s whose marker is edited away gets it back, and keeps the person's text", async (_, issueOf) => {
  const shop = await synced(SHOP);
  const { number } = issueOf(shop);
  shop.maintainer.edit(number, { body: "My own words" });

  await expectWhole(shop);
  expect(issueOf(shop)).toMatchObject({ number, body: expect.stringContaining("My own words") });
});

test.each([
  ["the repository", (repo) => repo.rename("store")],
  ["the default branch", (repo) => repo.renameDefaultBranch("trunk")],
])("after %s is renamed, commands work on the same issues", async (_, rename) => {
  const shop = await synced(SHOP);
  rename(shop.repo);

  const replies = await shop.say(shop.step("cart").number, "/project complete");

  expect(replies).toEqual([expect.stringContaining("Completed step 1")]);
  expect(shop.repo.issues().map(({ state }) => state)).toEqual(["open", "closed", "open", "open"]);
  await shop.expectSettled();
});

test.each([
  ["archived", true, "is archived"],
  ["hasIssues", false, "issues turned off"],
])("with %s set to %s it says why, writes nothing, and goes on afterwards", async (setting, value, why) => {
  const shop = await synced(SHOP);
  shop.maintainer.push({ [PLAN]: planText([...SHOP, { id: "ads" }]) });
  shop.repo.settings[setting] = value;

  expect((await shop.sync()).reconciled.unavailable).toContain(why);
  expect(shop.github.writes).toEqual([]);

  shop.repo.settings[setting] = !value;
  await shop.sync();
  expect(shop.repo.issues()).toHaveLength(5);
});

test("a force push that undoes commands takes the issues back with it, and runs nothing again", async () => {
  const shop = await synced(SHOP);
  const start = shop.repo.head();
  await shop.say(shop.tracking().number, "/project complete cart\n/project add Ads");

  await shop.push({ "README.md": "Rewritten\n" }, { from: start, force: true });
  await shop.catchUp();

  expect(shop.plan()).toBe(planText(SHOP));
  expect(shop.step("cart").state).toBe("open");
  expect(shop.step("ads").stateReason).toBe("not_planned");
  await shop.expectSettled();
});

test("a command whose event was lost is answered, though every older issue has been deleted", async () => {
  const shop = await synced([{ id: "a" }]);
  await shop.github.clock.sleep(2000);
  const { number } = shop.maintainer.openIssue({ title: "Totals are wrong" });
  const command = shop.maintainer.comment(number, "/project status");
  await shop.github.clock.sleep(2000);
  for (const issue of [shop.step("a"), shop.tracking()])
    shop.repo.as("admin-owner").deleteIssue(issue.number);

  await shop.push({ "README.md": "The shop\n" });

  expect(shop.repliesTo(number, command)).toHaveLength(1);
});

test("an issue that a killed first run never listed is retired, though it was closed and detached", async () => {
  const shop = hub({ [PLAN]: planText([{ id: "a" }, { id: "b" }]) });
  await killedAt(shop, () => shop.step("b"));
  const { number } = shop.step("b");
  shop.maintainer.close(number);
  shop.maintainer.detach(number);

  await shop.push({ [PLAN]: planText([{ id: "a" }]) });

  expect(shop.repo.issue(number).labels).toEqual(["plan:shop"]);
});

test("a plan's last step is retired although its tracking issue has just been deleted", async () => {
  const shop = await synced([{ id: "cart" }]);
  const { number } = shop.step("cart");
  shop.repo.as("admin-owner").deleteIssue(shop.tracking().number);

  await shop.push({ [PLAN]: planText([]) });

  expect(shop.repo.issue(number).state).toBe("closed");
  await shop.expectSettled();
});
