import { runInNewContext } from "node:vm";
import fc from "fast-check";

export const SEEDED = { seed: 20260101, numRuns: Number(process.env.FUZZ_RUNS ?? 200) };

/** Pieces that mean something to Markdown, JSON, YAML, a shell or a marker. */
export const PIECES = [
  ...[
    "[",
    "]",
    "[a](",
    "![",
    "*a_",
    "**",
    "`",
    "``",
    "```\n",
    "> ",
    "- ",
    "1. ",
    "- [ ] ",
    "# ",
    "|",
    "\n===",
    "\n---\n",
  ],
  ...[
    "<",
    "a<!--",
    "-->",
    "a<?",
    "a<![CDATA[",
    'a<a b="',
    "\n<pre>",
    "&",
    "&#",
    "\\",
    "[a]: b\n",
    "\nFrom: ",
    "@",
  ],
  ...[
    "\n",
    "\n\n",
    "\r",
    " ",
    "\t",
    "\u3000",
    "\uFEFF",
    "\0",
    "\uD800",
    "\uE000",
    "😀",
    "完成",
    "a",
    "1",
    "-1",
    "1e999",
  ],
  ...[
    '"',
    '"a ',
    "' ",
    "“",
    "'\\''",
    "--",
    "--a=",
    ",",
    ":",
    "{",
    "}",
    '{"a":',
    "null",
    "__proto__",
    "&a ",
    "*a",
    "../",
  ],
];

export const noise = (pieces = PIECES) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 30, size: "max" }).map((parts) => parts.join(""));

/** A sound text with a few stretches replaced by noise. */
export const damaged = (text) =>
  fc
    .array(fc.tuple(fc.nat(text.length), fc.nat(30), noise()), { minLength: 1, maxLength: 3 })
    .map((cuts) =>
      cuts.reduce(
        (now, [at, length, put]) => now.slice(0, at) + put.slice(0, length * 2) + now.slice(at + length),
        text,
      ),
    );

export const flood = (piece, length) => piece.repeat(Math.floor(length / piece.length));

/** Stops work that hangs, which a test's own timeout cannot do. The limit is far above any honest run. */
export const unlessItHangs = (work) => runInNewContext("work()", { work }, { timeout: 10_000 });
