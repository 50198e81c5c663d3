import { toHtml } from "hast-util-to-html";
import { expect, test } from "vitest";
import { readNotes } from "../../shared/render/notes.ts";
import { renderMarkdown } from "../stand-in/text/markdown.ts";
import { textEffects } from "../stand-in/text/references.ts";
import { synced } from "../support/hub.ts";
import { NOTES } from "./markdown-texts.ts";

const html = (markdown) => toHtml(renderMarkdown(markdown));

test("notes, context, summaries, comments and checkpoints render wherever they are shown", async () => {
  const shop = await synced(
    [
      { id: "pay", notes: NOTES },
      { id: "cart", status: "done", summary: NOTES },
      { id: "tax", comments: [{ author: "ana", text: NOTES }] },
      { id: "ship", status: "in_progress", checkpoint: { done: NOTES } },
    ],
    { plan: { context: NOTES } },
  );
  const { number } = shop.tracking();
  const texts = [
    ...["pay", "cart", "tax"].map((id) => shop.step(id).body),
    shop.step("ship").comments[0].body,
    shop.tracking().body,
    ...(await shop.say(number, "/project show pay")),
    ...(await shop.say(number, "/project status")),
  ];

  expect(texts).toHaveLength(7);
  for (const shown of texts.map(html)) {
    expect(shown).toMatch(/<h[34]>Goal<\/h[34]>/);
    expect(shown).toMatch(/<input [^>]*checked[^>]*> Install it with <code>npm i @scope\/pkg<\/code>/);
    expect(shown).toContain("<strong>card payments</strong>");
    expect(shown).toContain('/acme/shop/blob/HEAD/docs/pay.md">the design</a>');
    expect(shown).toContain("<td>Visa | Amex</td>");
    expect(shown).toContain("@Injectable()\nclass Till {\n    // Closes #2");
  }
  expect(shop.repo.texts().flatMap(({ mentions, closes }) => [...mentions, ...closes])).toEqual([]);
  expect(readNotes(shop.step("pay").body)).toEqual({ text: NOTES.trim(), cut: false });
  await shop.expectSettled();
});

test("a title is the step's name, and code in a name is code", async () => {
  const shop = await synced([
    { id: "a", name: "npm i @scope/pkg fixes #1" },
    { id: "b", name: "Run `npm i @scope/pkg | tee log`" },
  ]);

  expect(shop.step("a").title).toBe("npm i @scope/pkg fixes #1");
  expect(html(shop.tracking().body)).toContain("<td>Run <code>npm i @scope/pkg | tee log</code></td>");
});

test("a reference in a summary links, in the issue and in replies", async () => {
  const shop = await synced([{ id: "cart" }, { id: "pay" }]);
  await shop.say(shop.tracking().number, '/project complete cart "see PR #329"');
  const [status] = await shop.say(shop.tracking().number, "/project status");

  for (const text of [shop.step("cart").body, status])
    expect(textEffects(text, "markdown", "acme/shop").references).toContain(329);
});

test("the tracking issue lists the steps under their phases", async () => {
  const shop = await synced([
    { id: "a", name: "Cart", phase: "Build", status: "done" },
    { id: "b", name: "Announce", phase: "Launch" },
    { id: "c", name: "Pay", phase: "Build" },
    { id: "d", name: "Tidy" },
  ]);

  const rows = shop.tracking().body.match(/^\| \d? \| .*/gm);
  expect(rows.slice(1).map((row) => row.split(" | ").slice(1, 3).join(" "))).toEqual([
    "**Build** **1/2 done**",
    "Cart ✅ done, unchecked",
    "Pay ⬜ ready",
    "**Launch** **0/1 done**",
    "Announce ⬜ ready",
    "**No phase** **0/1 done**",
    "Tidy ⬜ ready",
  ]);
});
