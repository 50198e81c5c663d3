import wholeCharacters from "./whole-characters.json" with { type: "json" };

// An estimate that errs high, in place of a tokenizer that would take longer to load than a command
// takes to run. The rates are measured against o200k_base.

/** A word, a run of capitals, up to three digits, or any one character; each with the space before it. */
const PIECES = / ?[A-Z]?[a-z]{1,20}| ?[A-Z]{1,20}|\d{1,3}| ?[^\s\d]|./gsu;
/** Spellings that few words have, and at which a hash or a made-up name falls apart. */
const ODD_SPELLING = /[jqxz]|[^aeiouy ](?=[^aeiouy ]{2})|aa|ii|uu|[kwvy](?=[^aeios])|(?<=[a-z]{2})[aiou]$/gi;
/** Scripts whose common letters join into longer tokens. */
const JOINING = /[\u0370-\u065F\u0900-\u09FF\u0A80-\u0AFF\u0B80-\u0E7F\u10D0-\u10FF]/;

let whole: Set<string> | undefined;

function costOf(piece: string): number {
  const body = piece.length > 1 && piece.startsWith(" ") ? piece.slice(1) : piece;
  if (/^[A-Za-z]/.test(body)) {
    const odd = body.match(ODD_SPELLING)?.length ?? 0;
    const perLetter = /[a-z]/.test(body) ? 0.3 : 0.6;
    return Math.max(1, body.length * perLetter + (body === piece ? 0.6 : 0)) + odd * 0.7;
  }
  if (body < "\x80") return 1;
  whole ??= new Set(wholeCharacters);
  const space = piece.length - body.length;
  // No character takes more tokens than it has bytes.
  if (!whole.has(body)) return space + Buffer.byteLength(body);
  return JOINING.test(body) ? 0.55 + space / 2 : 1 + space;
}

/** The longest start of `text` that takes at most `most` tokens, and how many it takes. */
export function takeTokens(text: string, most: number): { length: number; tokens: number } {
  let tokens = 0;
  for (const { 0: piece, index } of text.matchAll(PIECES)) {
    const cost = costOf(piece);
    if (tokens + cost > most) return { length: index, tokens };
    tokens += cost;
  }
  return { length: text.length, tokens };
}

export const estimateTokens = (text: string): number => takeTokens(text, Number.POSITIVE_INFINITY).tokens;
