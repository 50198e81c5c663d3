import { describe, expect, test } from "vitest";
import { checked } from "../support/checked.ts";
import { guarded } from "../support/guarded.ts";
import { hub, killedAt, synced } from "../support/hub.ts";
import { PLAN, planText } from "../support/project.ts";

const CART = { id: "cart", outputs: ["src/cart.ts"] };
const STEPS = [CART, { id: "pay", deps: ["cart"] }, { id: "docs" }];
const KINDS = ["PullRequest", "Issue", "IssueComment", "Label", "Commit"];

describe.each([...KINDS.map((kind) => [[kind], 1]), [KINDS, 1], [KINDS, 0.5]])(
  "while a new %j cannot be read for 2 s, at a rate of %d",
  (kinds, rate) => {
    function hide(shop) {
      shop.github.faults.unreadable = { kinds, ms: 2000 };
      shop.github.faults.rates = { "new-unreadable": rate };
      return shop;
    }
    async function expectClean(shop) {
      expect(shop.repo.labels().map(({ name }) => name)).not.toContain("stepsync:lease");
      await shop.github.clock.sleep(3000);
      await shop.expectSettled();
    }

    // The longer plan spends a minute's budget, and sending a write again must not overdraw it.
    test.each(kinds.length > 1 ? [3, 90] : [3])("two runs mirror %i steps once", async (length) => {
      const shop = hide(hub());
      const steps = Array.from({ length }, (_, n) => ({ id: `s${n}`, deps: n % 3 ? [`s${n - 1}`] : [] }));
      shop.maintainer.push({ [PLAN]: planText(steps) });
      const push = shop.github.webhooks.last("push");

      for (const _ of [1, 2]) expect((await shop.handle(push)).warnings).toEqual([]);

      expect(shop.repo.issues()).toHaveLength(length + 1);
      expect(shop.tracking().subIssues).toEqual(steps.map(({ id }) => shop.step(id).number));
      await expectClean(shop);
    });

    test("a push is judged against the commit before it", async () => {
      const shop = hide(await checked(STEPS, { plan: { locked: true } }));
      for (const branch of ["work", "main"]) {
        shop.maintainer.push({ a: "" }, { branch });
        shop.maintainer.push({ [PLAN]: planText([CART], { locked: true }) }, { branch });
        await shop.hear("push");
        expect(shop.conclusions(branch)).toEqual(["failure"]);
      }
      await expectClean(shop);
    });

    test("a pull request gets one check and one report", async () => {
      const shop = hide(await checked(STEPS, { plan: { locked: true } }));
      const pull = shop.propose({ [PLAN]: planText([CART], { locked: true }) });

      await shop.hear("pull_request");
      await shop.handle(shop.github.webhooks.last("pull_request"));

      expect(shop.conclusions(pull.head)).toEqual(["failure"]);
      expect(shop.repo.issue(pull.number).comments).toHaveLength(1);
      await expectClean(shop);
    });

    const places = {
      "a step's issue": (shop) => shop.step("docs").number,
      "a new issue": (shop) => shop.maintainer.openIssue({ title: "Chat" }).number,
      "a new pull request": (shop) => shop.propose({ a: "" }).number,
    };
    test.each(Object.keys(places))("a command on %s that is heard twice is answered once", async (place) => {
      const shop = hide(await checked(STEPS));
      const number = places[place](shop);
      for (const words of ["add-comment docs Once", "status", "complete cart"]) {
        const comment = shop.maintainer.comment(number, `/project ${words}`);
        const event = shop.github.webhooks.last("issue_comment");

        await shop.handle(event);
        expect(shop.repliesTo(number, comment)).toHaveLength(1);
        await shop.handle(event);
        await shop.sync();
        expect(shop.repliesTo(number, comment)).toHaveLength(1);
      }
      expect(shop.repo.file(PLAN, shop.repo.pulls()[0]?.head).match(/Once/g)).toHaveLength(1);
      await expectClean(shop);
    });

    test("commands on a protected branch make one pull request", async () => {
      const shop = hide(await guarded(STEPS));
      for (const id of ["cart", "docs"])
        expect(await shop.say(1, `/project start ${id}`)).toEqual([expect.stringContaining("Started")]);

      expect(shop.repo.pulls()).toHaveLength(1);
      expect(shop.stored("status", shop.ourPull().head)).toEqual(["in_progress", undefined, "in_progress"]);
      await expectClean(shop);
    });
  },
);

test("one run puts in its place an issue that had to wait for its new labels", async () => {
  const shop = await synced([CART]);
  shop.github.faults.unreadable = { kinds: ["Label"], ms: 2000 };
  shop.github.faults.rates = { "new-unreadable": 1 };

  await shop.push({ [PLAN]: planText(STEPS) });

  expect(shop.step("docs").number).toBeLessThan(shop.step("pay").number);
  expect(shop.tracking().subIssues).toEqual(STEPS.map(({ id }) => shop.step(id).number));
});

test("an adopted issue never has our comment without the label that leads to it, though that is new", async () => {
  const shop = await synced([CART]);
  const { number } = shop.maintainer.openIssue({ title: "Docs" });
  shop.github.faults.unreadable = { kinds: ["Label"], ms: 2000 };
  shop.github.faults.rates = { "new-unreadable": 1 };
  shop.maintainer.push({ [PLAN]: planText([CART, { id: "docs", issue: number }]) });

  await killedAt(shop, () => shop.repo.issue(number).comments.length > 0);

  expect(shop.repo.issue(number).labels).toContain("project:adopted");
});

test("an adopted issue gets one comment, though the next run comes before that can be read", async () => {
  const shop = await synced([CART]);
  const { number } = shop.maintainer.openIssue({ title: "Docs" });
  shop.github.faults.unreadable = { kinds: ["IssueComment"], ms: 2000 };
  shop.github.faults.rates = { "new-unreadable": 1 };

  await shop.push({ [PLAN]: planText([CART, { id: "docs", issue: number }]) });
  await shop.sync();

  expect(shop.repo.issue(number).comments).toHaveLength(1);
});
