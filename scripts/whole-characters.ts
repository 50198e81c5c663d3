import { writeFileSync } from "node:fs";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";

// Lists the letters and punctuation outside ASCII that are one token each, for shared/render/tokens.ts.
const characters = Array.from({ length: 0xff80 }, (_, index) => String.fromCharCode(0x80 + index)).filter(
  (character) => /[\p{L}\p{M}\p{P}]/u.test(character) && countTokens(character) === 1,
);
const file = new URL("../shared/render/whole-characters.json", import.meta.url);
writeFileSync(file, `${JSON.stringify(characters.join(""))}\n`);
