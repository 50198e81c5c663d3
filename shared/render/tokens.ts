const PIECES = / ?[A-Z]?[a-z]+|\d{1,3}|./gsu;

function costOf(piece: string): number {
  if (/[a-z]$/.test(piece)) return Math.ceil(piece.length / 3);
  return /\d/.test(piece) ? 1 : Buffer.byteLength(piece);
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
