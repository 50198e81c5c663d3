export const CONFIRM = /^(confirm|确认)$/i;
const NUMBER = "([\\d０-９]+|[一二三四五六七八九十]{1,3})";
const PHRASES: [pattern: RegExp, command: string[]][] = [
  [new RegExp(`^(?:开始|继续)第?${NUMBER}步?[。!！]?$`), ["start"]],
  [new RegExp(`^(?:标记)?第${NUMBER}步已?完成了?[。!！]?$`), ["complete"]],
  [new RegExp(`^完成第?${NUMBER}步?[。!！]?$`), ["complete"]],
  [new RegExp(`^保存第?${NUMBER}步?[。!！]?$`), ["save"]],
];

/** Chinese is written without spaces, or with them anywhere: `第2步完成了`, `开始第 3 步`. */
export function expandPhrase(words: string[]): string[] {
  if (CONFIRM.test(words[0] ?? "")) return ["complete", "--force", ...words.slice(1)];
  if (!/^\P{ASCII}/u.test(words[0] ?? "")) return words;
  for (let length = Math.min(4, words.length); length > 0; length--) {
    const phrase = words.slice(0, length);
    // Two numbers side by side are a step and the start of its summary.
    if (/[\d０-９] [\d０-９]/.test(phrase.join(" "))) continue;
    for (const [pattern, command] of PHRASES) {
      const number = pattern.exec(phrase.join(""))?.[1];
      if (number) return [...command, toDigits(number), ...words.slice(length)];
    }
  }
  return words;
}

function toDigits(number: string): string {
  if (/\d/.test(number.normalize("NFKC"))) return number;
  const digit = (character: string | undefined): number =>
    character ? "一二三四五六七八九".indexOf(character) + 1 : 0;
  const [tens, ones] = number.split("十");
  return String(ones === undefined ? digit(tens) : (digit(tens) || 1) * 10 + digit(ones));
}
