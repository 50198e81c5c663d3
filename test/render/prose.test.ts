import fc from "fast-check";
import { toHtml } from "hast-util-to-html";
import { expect, test } from "vitest";
import { findCommands } from "../../shared/commands/comment.ts";
import { commitMessage } from "../../shared/render/commit-message.ts";
import { escapeInline, quotation } from "../../shared/render/markdown.ts";
import { formatBody, parseBody } from "../../shared/render/marker.ts";
import { delimitNotes, readNotes } from "../../shared/render/notes.ts";
import { excerpt, table } from "../../shared/render/page.ts";
import { flood, PIECES, SEEDED, unlessItHangs } from "../fuzz/hostile.ts";
import { renderMarkdown } from "../stand-in/text/markdown.ts";
import { textEffects } from "../stand-in/text/references.ts";
import { LIVE_PIECES, markdownText, NOTES } from "./markdown-texts.ts";

const FILES = "https://github.com/acme/shop/blob/HEAD";

const notes = (text, most = 30_000, path = ".claude/projects/shop.yaml") =>
  excerpt({ filesUrl: FILES }, path, text, most, { under: false, frame: delimitNotes });
const html = (markdown) => toHtml(renderMarkdown(markdown)).trim();
const elements = (node) => (node.children ?? []).flatMap((child) => [child, ...elements(child)]);
const named = (markdown, pattern) =>
  elements(renderMarkdown(markdown)).filter(({ tagName = "" }) => pattern.test(tagName));
const textOf = (node) => node.value ?? node.children.map(textOf).join("");
const codeIn = (markdown) => named(markdown, /^code$/).map(textOf);

function expectHarmless(text, format = "markdown") {
  expect(textEffects(text, format, "acme/shop")).toMatchObject({ mentions: [], closes: [] });
}

test("no Markdown notifies anyone, closes anything or escapes its section", () => {
  const ours = "> [!NOTE]\n> [ours] [a] [^1] `code`";
  const marker = { kind: "step", plan: "shop", id: "pay", by: "me" };
  fc.assert(
    fc.property(markdownText, fc.constantFrom(30_000, 400), (text, most) => {
      const shown = notes(text, most);
      const content = `${ours}\n\n${quotation(shown)}\n\n${ours}`;
      const body = formatBody({ before: "", marker, content, after: "" });

      expect(shown.length).toBeLessThanOrEqual(most);
      expectHarmless(body);
      expect(findCommands(body)).toEqual([]);
      expect(parseBody(body)).toMatchObject({ before: "", marker, content, after: "" });
      expect(body.match(/<!-- \/?stepsync/g)).toHaveLength(4);
      expect(named(body, /^h[12]$/)).toEqual([]);
      const blocks = renderMarkdown(body).children.filter((node) => textOf(node).trim() || node.tagName);
      expect(blocks.map((node) => toHtml(node))).toEqual([html(ours), expect.any(String), html(ours)]);
    }),
    SEEDED,
  );
});

test.each([
  "Fixes www.github.com/acme/shop/issues/1",
  "fixes acme\\/shop#1, fixes GH\\-1, fixes acme&sol;shop#1",
  "Clo<!-- -->ses #1, clo&#115;es #1, closes [it](https://github.com/acme/shop/issues/1)",
  "&#64;ana &commat;ana @&#97;na @<!-- -->ana a@b.co@ana",
  "http://a.co/`@ana` `@ana`",
  "`a\n[^1]: @ana`\n\n[^1]",
  "`a\n|-|\n@ana`",
  "a\n> *\n    @ana",
  "    a\n2. ```\n   @ana\n   ```",
  "```a|b\n-|-\n```\n@ana\n```",
  "<details>\n<summary>`@ana`</summary>\n</details>",
  `${"[".repeat(99)}a](\`) \`@ana\``,
])("a mention or a closing keyword in disguise is defused: %j", (text) => {
  expectHarmless(notes(text));
  expect(readNotes(notes(text)).text).toBe(text);
});

test("no name notifies anyone, closes anything or leaves its cell", () => {
  fc.assert(
    fc.property(markdownText, (name) => {
      const shown = table(["a", "b"], [[`${escapeInline(name)} #1`, "ours"]]);
      expectHarmless(shown);
      expect(shown).not.toMatch(/<!-- \/?stepsync/);
      expect(named(shown, /^td$/).map(textOf)).toEqual([expect.any(String), "ours"]);

      const { headline, body } = commitMessage([[name]], name, "key");
      expectHarmless(`${headline}\n\n${body}`, "plain");
    }),
    SEEDED,
  );
});

test("any notes come back byte for byte, also after a browser has saved them, or say that they were cut", () => {
  fc.assert(
    fc.property(fc.oneof(markdownText, fc.string({ unit: "binary" })), (text) => {
      expect(readNotes(notes(text))).toEqual({ text, cut: false });
      expect(readNotes(notes(text).replaceAll("\n", "\r\n"))).toEqual({ text, cut: false });
      const short = notes(text, 400);
      expect(readNotes(short)).toMatchObject(
        short.includes("The rest is") ? { cut: true } : { text, cut: false },
      );
    }),
    SEEDED,
  );
});

test.each([
  ["a ticked box", "- [ ] Return", "- [x] Return"],
  ["a reworded line", "Take **card payments**", "Accept **cards**"],
  ["a longer heading", "# Goal", "# Goal and scope"],
  ["a new heading, link and mention", "| Card", "### Fees\n\n[List](fees.md) from @cy\n\n| Card"],
  ["a removed mention", "Ask @", "Ask "],
])("%s on the issue is all that changes in the notes", (_, before, after) => {
  const edit = (text) => text.replace(/^(?!<!--).*/gm, (row) => row.replace(before, after));
  expect(edit(NOTES)).not.toBe(NOTES);
  expect(readNotes(edit(notes(NOTES)))).toEqual({ text: edit(NOTES), cut: false });
});

test("notes whose delimiters are damaged are not guessed at", () => {
  const shown = notes(NOTES);
  expect(readNotes(shown.replace("<!-- /stepsync notes -->", ""))).toBeUndefined();
  expect(readNotes(shown.replace('{"undo"', "{undo"))).toBeUndefined();
  const swelling = JSON.stringify({ undo: Array(30).fill([["a", "a".repeat(99)]]) });
  expect(readNotes(notes("a").replace(" -->", ` ${swelling} -->`))).toBeUndefined();
});

test.each([
  "`npm i @scope/pkg` and ``a ` fixes #1``",
  "- a\n\n  ```sh\n  npm i @scope/pkg\n    /project start\n  ```",
  "Indented:\n\n    @Override <b> [a]: b\n    # Closes #1",
  "| a |\n| - |\n| `@a \\| b` |",
  "<code>@scope/pkg</code>\n\n<pre><code>@a\n\nfixes #1</code></pre>",
  "Ends with `<!-- /stepsync -->`, *as `@a` does*",
  '> ```html\n> <!-- stepsync:v1 {"key":"a","by":"b"} -->\n>\n>   @a &amp;\n> ```',
  "    <!-- /stepsync notes -->\n    \u200B@a",
  "```\nnever closed @a\n",
])("code is not altered: %j", (text) => {
  expect(codeIn(text)).not.toEqual([]);
  expect(codeIn(notes(text))).toEqual(codeIn(text));
  expect(notes(text).match(/<!-- \/?stepsync/g)).toHaveLength(2);
});

test.each([
  ["# A\n\n## B", "<h3>A</h3>\n<h4>B</h4>"],
  ["A\n===", "<h3>A</h3>"],
  ["#### A", "<h4>A</h4>"],
  ["<h1>A</h1>", "<h3>A</h3>"],
  ["Vec<String> <kbd>F</kbd><!-- hint -->", "<p>Vec&#x3C;String> <kbd>F</kbd></p>"],
  ["<details>\n\n**A**", "<p>&#x3C;details></p>\n<p><strong>A</strong></p>"],
  ["[A][b] [b]\n\n[b]: http://c.co", '<p><a href="http://c.co">A</a> <a href="http://c.co">b</a></p>'],
  ["A[^1]\n\n[^1]: B", "<p>A[^1]</p>\n<p>[^1]\u200B: B</p>"],
  ["vite@5 fixes the build", "<p>vite@5 fixes the build</p>"],
])("%j reads as it should", (text, expected) => {
  expect(html(notes(text))).toBe(expected);
});

test.each([
  ["shop.yaml", "[a](docs/a.md#b)", `${FILES}/docs/a.md#b`],
  [".claude/projects/shop.yaml", "[a](./a.md)", `${FILES}/a.md`],
  [".claude/projects/shop.yaml", "[a](<../../a b.md>)", `${FILES}/a%20b.md`],
  ["specs/cart/tasks.md", "[a](plan.md)", `${FILES}/specs/cart/plan.md`],
  ["specs/cart/tasks.md", "[a]\n\n[a]: /a.md", `${FILES}/a.md`],
  ["shop.yaml", "![a](a.png)", `${FILES}/a.png?raw=true`],
  ["shop.yaml", '<img width=9 src="a@2x.png">', `${FILES}/a@2x.png?raw=true`],
  ["shop.yaml", "![a](../blob/main/a.png?raw=true)", "../blob/main/a.png?raw=true"],
  ["shop.yaml", "https://a.co/fix#install", "https://a.co/fix#install"],
  ["shop.yaml", "https://www.npmjs.com/package/@scope/pkg", "https://www.npmjs.com/package/@scope/pkg"],
])("in %s, %j leads to %s", (path, text, address) => {
  const links = named(notes(text, 30_000, path), /^(a|img)$/);
  expect(links.map(({ properties }) => properties.href ?? properties.src)).toEqual([address]);
});

test("notes that are cut inside a fence close it, and say where the rest is", () => {
  const shown = notes(`\`\`\`\n${"@ana\n".repeat(999)}\`\`\``, 500);
  expect(html(shown)).toMatch(/^<pre><code>(@ana\n)+<\/code><\/pre>\s+<p>… The rest is in <a /);
  expect(readNotes(shown).cut).toBe(true);
});

test("no flood hangs the rendering", () => {
  for (const piece of [...PIECES, ...LIVE_PIECES]) {
    const text = flood(piece, 12_000);
    unlessItHangs(() => {
      expect(notes(text, 10_000).length).toBeLessThanOrEqual(10_000);
      escapeInline(text);
    });
  }
}, 120_000);
