import fc from "fast-check";
import { stringify } from "yaml";

const HOSTILE = [
  ...["plain words", "a: b", "# no comment", "x #y", "- item", "-", "? key", "[a, b]", "{a: b}", "a, b"],
  ...['say "hi"', "it's", "'", "\\n", "C:\\dir\\", "*alias", "&anchor", "!tag", "%YAML", "@team", "`x`"],
  ...["|", ">-", "---", "...", "null", "~", "true", "1.10", "0x1F", "2027-01-02", "<<<<<<< HEAD", "$& $1"],
  ...["后台：重构", "🎉", "tab\there", "  indented", "trailing  ", "", "\u001b[31m", "a\u2028b", "a\u0085b"],
  ...["a\rb", "a\uFEFFb", "status: done", "x".repeat(200)],
];

/** Text of one or several lines that YAML would misread if it were written as it is. */
export const hostileText = fc
  .array(fc.constantFrom(...HOSTILE), { minLength: 1, maxLength: 3 })
  .map((rows) => rows.join("\n").trim())
  .filter(Boolean);

const prose = fc.constantFrom("one line", "two\nlines", "- first\n- second\n", "a: b", "第一步");

const step = fc.record(
  {
    name: fc.constantFrom("Cart", "Pay: by card", "用户页面"),
    status: fc.constantFrom("pending", "blocked", "in_progress", "done"),
    outputs: fc.constantFrom([], ["README.md"], ["src/a.ts", "docs/"]),
    summary: fc.constantFrom("", null, "It works"),
    hold: fc.constant("legal review"),
    notes: prose,
    checkpoint: fc.record({ done: prose, notes: prose }, { requiredKeys: ["done"] }),
    comments: fc.constantFrom([], [{ date: "2026-05-01", author: "maintainer", text: "Look\nhere" }]),
    estimate: fc.constant({ days: 2 }),
  },
  { requiredKeys: ["name"] },
);

const plan = fc
  .record({
    steps: fc.array(fc.tuple(step, fc.boolean(), fc.nat(9)), { minLength: 1, maxLength: 4 }),
    sessions: fc.constantFrom(undefined, null, [], [{ date: "2026-05-01", summary: "Planned" }]),
    sessionsFirst: fc.boolean(),
  })
  .map(({ steps, sessions, sessionsFirst }) => ({
    name: "shop",
    context: "The goal.\nThe limits.\n",
    ...(sessionsFirst && { sessions }),
    steps: steps.map(([fields, waits, turn], index) => {
      const keys = Object.entries({
        id: `s${index}`,
        ...fields,
        ...(waits && { deps: index ? [`s${index - 1}`] : [] }),
      });
      return Object.fromEntries([...keys.slice(turn), ...keys.slice(0, turn)]);
    }),
    sessions,
  }));

const inBlocks = (value, options) => stringify(value, { aliasDuplicateObjects: false, ...options });

const WRITERS = [
  (value) => inBlocks(value),
  (value) => inBlocks(value, { indent: 4, nullStr: "" }),
  (value) => inBlocks(value, { indent: 3, indentSeq: false, blockQuote: "folded" }),
  (value) => inBlocks(value, { defaultStringType: "QUOTE_SINGLE", defaultKeyType: "PLAIN" }),
  (value) => inBlocks(value, { collectionStyle: "flow" }),
  (value) => `${JSON.stringify(value)}\n`,
  (value) => `${JSON.stringify(value, null, 2)}\n`,
  (value) => inBlocks(value).replace(/^ {2}- /gm, "\n  - "),
  (value) => `---\n${inBlocks(value).replace(/^ {2}- /gm, "  -\n    ")}...\n`,
  ({ steps, ...rest }) =>
    `${inBlocks(rest)}steps:\n${steps.map((each) => `  - ${inBlocks(each, { collectionStyle: "flow", lineWidth: 0 }).replace(/\n\s*/g, " ")}\n`).join("")}`,
];

/** Numbered comments: above steps and keys, and after ids and statuses. */
function commented(text) {
  let count = 0;
  const body = text
    .replace(/^( *)(- (?:id|name):|steps:|sessions:|status:|name:)/gm, (row, margin) => {
      return `${margin}# kept ${count++}\n${row}`;
    })
    .replace(/^[ -]*(id|status): \w+$/gm, (row) => `${row}  # kept ${count++}`);
  return `${body}# kept ${count}\n`;
}

/** A valid plan, in one of the layouts that people and tools write. */
export const planLayout = fc
  .record({
    value: plan,
    write: fc.constantFrom(...WRITERS),
    comments: fc.boolean(),
    crlf: fc.boolean(),
    bom: fc.boolean(),
    finalNewline: fc.boolean(),
  })
  .map(({ value, write, comments, crlf, bom, finalNewline }) => {
    let text = write(value);
    if (comments && !text.startsWith("{")) text = commented(text);
    if (!finalNewline) text = text.trimEnd();
    return (bom ? "\uFEFF" : "") + (crlf ? text.replaceAll("\n", "\r\n") : text);
  });
