import { expect, test } from "vitest";
import { setUp } from "./client.ts";

const nothing = { mentions: [], references: [], closes: [] };

test.each([
  ["@lead and @acme/team, see #1", { mentions: ["lead", "acme/team"], references: [1] }],
  ["Closes #1, fixed: acme/shop#2, GH-3, other/repo#4", { references: [1, 2, 3], closes: [1, 2] }],
  ["Resolves https://example.com/acme/shop/issues/5", { references: [5], closes: [5] }],
  ["[text](https://example.com/acme/shop/pull/6)", { references: [6] }],
  ["\\@lead &#64;other \\#1 &num;2", { mentions: ["lead", "other"], references: [1, 2] }],
  ["> @quoted\n\n| @cell |\n| - |", { mentions: ["quoted", "cell"] }],
  ["`@lead #1`\n\n```\nCloses #1\n```\n\n    @indented\n\n<!-- @lead #1 --> <code>@lead</code>", {}],
  ["someone@example.com, a#1, #1a, @\u200blead, #\u200b1", {}],
])("in a comment, %j has the effects %j", (text, effects) => {
  const { repo, maintainer } = setUp();
  maintainer.comment(maintainer.openIssue({ title: "a" }).number, text);
  expect(repo.texts().at(-1)).toMatchObject({
    source: "comment",
    author: "maintainer",
    ...nothing,
    ...effects,
  });
});

test("a commit message is not Markdown, so backticks hide no keyword", () => {
  const { repo, maintainer } = setUp();
  maintainer.openIssue({ title: "a" });
  const where = maintainer.push({ x: "" }, { message: "Finish `closes #1` for @lead" });

  expect(repo.texts().at(-1)).toMatchObject({ where, mentions: ["lead"], closes: [1] });
  expect(repo.issue(1).state).toBe("closed");
});

test("a mention stays on record after it is edited away", () => {
  const { repo, maintainer } = setUp();
  maintainer.edit(maintainer.openIssue({ title: "a", body: "@lead" }).number, { body: "nobody" });
  expect(repo.texts().map(({ mentions }) => mentions)).toEqual([["lead"], []]);
});
