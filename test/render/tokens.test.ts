import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { locales } from "zod";
import { FENCE_TOKENS, fenced } from "../../shared/render/fence.ts";
import { estimateTokens } from "../../shared/render/tokens.ts";
import wholeCharacters from "../../shared/render/whole-characters.json" with { type: "json" };

const noise = createHash("shake256", { outputLength: 1200 }).update("seed").digest();
const drawn = (first, last) =>
  Array.from({ length: 600 }, (_, index) =>
    String.fromCodePoint(first + (noise.readUInt16BE(index * 2) % (last - first + 1))),
  ).join("");
const used = (text) => countTokens(text) / estimateTokens(text);

const ISSUES = [
  { code: "invalid_type", expected: "string", input: 1 },
  { code: "too_big", origin: "array", maximum: 5 },
  { code: "too_small", origin: "string", minimum: 2 },
  { code: "not_multiple_of", divisor: 3 },
  { code: "invalid_format", format: "email" },
  { code: "unrecognized_keys", keys: ["a"] },
];

test("the estimate is safe for prose in each language that zod speaks", () => {
  const shares = Object.entries(locales).map(([language, locale]) => [
    language,
    used(ISSUES.map(locale().localeError).join(". ")),
  ]);
  expect(shares.length).toBeGreaterThan(45);
  expect(shares.filter(([, share]) => share > 1 || share < 0.4)).toEqual([]);
});

test.each([
  ["hashes", noise.toString("hex")],
  ["base64", noise.toString("base64")],
  ["random ASCII", drawn(0x20, 0x7e)],
  ["random letters", drawn(0x61, 0x7a)],
  ["random capitals", drawn(0x41, 0x5a)],
  ["emoji", `${drawn(0x1f300, 0x1faff)}👩‍👩‍👧‍👦🏳️‍🌈`],
  ["random Chinese characters", drawn(0x4e00, 0x9fff)],
  ["rare Chinese characters", drawn(0x20000, 0x2a6df)],
  ["random Hangul", drawn(0xac00, 0xd7a3)],
  ["Ethiopic", drawn(0x1200, 0x1357)],
  ["stacked accents", drawn(0x300, 0x36f)],
  ["any character", drawn(0xa0, 0xd7ff)],
  ["source code", readFileSync(new URL(import.meta.url), "utf8")],
])("the estimate is safe for %s", (_, text) => {
  expect(used(text)).toBeLessThanOrEqual(1);
});

test("each listed character is one token, and the fence takes no more than is set aside", () => {
  expect([...wholeCharacters].filter((character) => countTokens(character) !== 1)).toEqual([]);
  expect(countTokens(`${fenced([])}\n`)).toBeLessThanOrEqual(FENCE_TOKENS);
});
