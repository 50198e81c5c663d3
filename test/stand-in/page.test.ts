import { expect, test } from "vitest";
import { setUp } from "./client.ts";

test("the addresses that the API gives show an issue as GitHub would render it", async () => {
  const { github, maintainer, read } = setUp();
  const body = [
    "See #2, not `#2` or #99.\nNext line <script>alert(1)</script> <b onclick='x()'>bold</b> <!-- hidden -->",
    "| a |\n| - |\n| b |",
    "<details><summary>More</summary>\n\n- [x] done\n\n</details>",
    "> [!WARNING]\n> Mind",
    "```mermaid\ngraph TD\n```",
  ].join("\n\n");
  maintainer.openIssue({ title: "<Plan>", body, labels: ["tracking"] });
  maintainer.openIssue({ title: "Cart", parent: 1 });
  maintainer.react(maintainer.comment(1, "Thanks"), "rocket");

  const page = await (await github.fetch((await read("issue(number: 1) { url }")).issue.url)).text();

  expect(page).toContain(
    'See <a href="/acme/shop/issues/2" title="Cart">#2</a>, not <code>#2</code> or #99.<br>Next',
  );
  for (const part of [
    "&#60;Plan&#62;",
    "<td>b</td>",
    "<summary>More",
    "language-mermaid",
    "markdown-alert-warning",
    "0 of 1",
    "tracking",
    "🚀 1",
  ]) {
    expect(page).toContain(part);
  }
  expect(page).not.toMatch(/<script>|onclick|hidden/);
  expect(github.requests).toHaveLength(1);
});

test.each([
  ["/", 200],
  ["/acme/shop/pulls", 200],
  ["/acme/shop/commit/main", 200],
  ["/acme/shop/blob/main/README.md", 200],
  ["/_assets/mermaid.js", 200],
  ["/acme/shop/issues/9", 404],
])("%s answers %i", async (path, status) => {
  const { github } = setUp();
  expect((await github.fetch(`${github.url}${path}`)).status).toBe(status);
});
