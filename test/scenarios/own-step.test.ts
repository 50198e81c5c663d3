import { expect, test } from "vitest";
import { parse } from "yaml";
import { synced } from "../support/hub.ts";

const STEPS = [{ id: "cart" }, { id: "mail" }, { id: "docs" }];
const REMARK = "was read as the step";

const mailIn = (text) => parse(text).steps[1];

test.each([
  ["rename Mail receipts", { name: "Mail receipts" }],
  ["set-notes Mail must cover refunds.", { notes: "Mail must cover refunds." }],
  ["complete Mail goes out on every order", { summary: "Mail goes out on every order" }],
  ["complete Mail, SMS and push go out", { summary: "Mail, SMS and push go out" }],
  ['complete "mail goes out"', { summary: "mail goes out" }],
  ["hold MAIL server is down", { hold: "MAIL server is down" }],
  ["add-comment Mail is slow", { comments: [{ text: "Mail is slow" }] }],
  ["complete shop/mail Sent it", { summary: "Sent it" }],
  ['complete mail "Sent it"', { summary: "Sent it" }],
  ['rename Mail "Order receipts"', { name: "Order receipts" }],
  ['complete Mail, "Sent it"', { summary: "Sent it" }],
  ['set-notes Mail ""', expect.not.objectContaining({ notes: expect.anything() })],
  ["complete Mail", { status: "done" }],
  ["assign Mail maintainer", { owner: "maintainer" }],
  ["set-deps Mail cart", { deps: ["cart"] }],
  ["set-status Mail deferred", { status: "deferred" }],
])("on the step's issue, `%s` loses no word of its text", async (command, stored) => {
  const shop = await synced(STEPS);

  const [reply] = await shop.say(shop.step("mail").number, `/project ${command}`);

  expect(mailIn(shop.plan())).toMatchObject(stored);
  expect(reply).not.toContain(REMARK);
});

test.each(["mail", "2", "mail,"])(
  "`%s` before a text names the step, and the reply says so",
  async (word) => {
    const shop = await synced(STEPS);

    const [reply] = await shop.say(shop.step("mail").number, `/project complete ${word} Sent it`);

    expect(mailIn(shop.plan()).summary).toBe("Sent it");
    expect(reply).toContain(`\`${word.replace(",", "")}\` ${REMARK}`);
  },
);

test("on a pull request that closes a step, a sentence keeps its first word or is refused", async () => {
  const shop = await synced(STEPS);
  shop.maintainer.push({ "mail.ts": "export {};\n" }, { branch: "topic" });
  const { number } = shop.maintainer.openPull({ head: "topic", body: `Closes #${shop.step("mail").number}` });
  const summaries = () =>
    parse(shop.repo.file(".claude/projects/shop.yaml", "topic")).steps.map(({ summary }) => summary);

  expect(await shop.say(number, "/project complete Docs are updated")).toEqual([
    expect.stringContaining("`Docs` could mean"),
  ]);
  await shop.say(number, "/project complete Mail goes out");
  expect(await shop.say(number, "/project complete docs Wrote them")).toEqual([
    expect.stringContaining(REMARK),
  ]);

  expect(summaries()).toEqual([undefined, "Mail goes out", "Wrote them"]);
});
