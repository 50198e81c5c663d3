import { expect, test } from "vitest";
import { parse } from "yaml";
import { synced } from "../support/hub.ts";
import { PLAN, planText } from "../support/project.ts";

// A pull request completes a step on which commands were given meanwhile.

const withMail = (mail = {}) => [{ id: "mail", ...mail }, { id: "cart" }];

async function proposing(changes, { steps = withMail(), isProtected = true } = {}) {
  const shop = await synced(steps);
  if (isProtected) shop.repo.protect("ruleset");
  const issue = shop.step("mail").number;
  shop.maintainer.push(changes, { branch: "topic" });
  const { number } = shop.maintainer.openPull({ head: "topic", body: `Closes #${issue}` });
  const opened = shop.github.webhooks.last("pull_request");
  return {
    ...shop,
    number,
    tell: (command) => shop.say(issue, `/project ${command}`),
    verdict: async () => (await shop.handle(opened)).reviews[0].verdict,
    async merge() {
      shop.maintainer.merge(number, { method: "squash" });
      await shop.sync();
      await shop.expectSettled();
    },
    withdrawals: () =>
      shop.step("mail").comments.flatMap(({ body }) => (body.includes("Withdrawn") ? body : [])),
  };
}

const marking = (fields = {}) => ({ [PLAN]: planText(withMail({ status: "done", ...fields })) });

test.each([true, false])(
  "marking a held step done fails the check until it is released (protected: %s)",
  async (isProtected) => {
    const { tell, verdict } = await proposing(marking(), { isProtected });
    await tell("hold legal said no");

    expect(await verdict()).toMatchObject({
      passed: false,
      problems: [{ cause: '"mail" is marked done, but it is held: "legal said no".' }],
    });

    await tell("release");
    expect(await verdict()).toMatchObject({ passed: true, problems: [] });
  },
);

test("a pull request can lift a hold that its branch had, but not just ignore it", async () => {
  const steps = withMail({ hold: "Legal" });

  expect((await (await proposing(marking(), { steps })).verdict()).passed).toBe(true);
  expect((await (await proposing(marking({ hold: "Legal" }), { steps })).verdict()).passed).toBe(false);
});

test("forcing a held step passes with a warning", async () => {
  const { tell, say, number, verdict } = await proposing({ "mail.ts": "export {};\n" });
  await tell("hold legal said no");

  await say(number, "/project complete --force");

  expect(await verdict()).toMatchObject({
    passed: true,
    problems: [{ severity: "warning", cause: expect.stringContaining("legal said no") }],
  });
});

test("the giver of a hold that a completion overtakes is told once", async () => {
  const { tell, merge, withdrawals } = await proposing(marking());
  await tell("hold legal said no");

  await merge();

  expect(withdrawals()).toEqual([
    expect.stringMatching(/Cannot hold .*it is done.*`hold mail`, by maintainer/s),
  ]);
});

test("nobody is told of a hold that had been released", async () => {
  const { tell, merge, withdrawals } = await proposing(marking());
  for (const command of ["hold legal said no", "release", "start"]) await tell(command);

  await merge();

  expect(withdrawals()).toEqual([]);
});

test("a completion on a pull request keeps the owner and day of the pending start", async () => {
  const { tell, say, number, merge, plan, repo } = await proposing({ "mail.ts": "export {};\n" });
  await tell("start");
  const { started } = parse(repo.file(PLAN, "stepsync-commands/shop")).steps[0];

  await say(number, "/project complete");
  await merge();

  expect(started).toMatch(/^\d{4}-/);
  expect(parse(plan()).steps[0]).toMatchObject({ status: "done", owner: "maintainer", started });
  expect(repo.pulls().filter(({ state }) => state === "open")).toEqual([]);
});
