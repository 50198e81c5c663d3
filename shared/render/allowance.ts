import { defuse } from "./fence.ts";
import { estimateTokens, takeTokens } from "./tokens.ts";

/** Stored text under a label of ours, of which as much is shown as there is room for. */
export interface Passage {
  label: string;
  text: string;
  shown: string;
  tokens: number;
  whole: boolean;
}

export const passage = (label: string, text: string): Passage => ({
  label,
  text: text.trim(),
  shown: "",
  tokens: 0,
  whole: text.trim() === "",
});

/** No token is longer, so text past this many characters a token need not be read. */
const LONGEST_TOKEN = 16;
/** A line's end, and the ellipsis of a cut. */
const ENDING_TOKENS = 2;
/** Less of a text than this says nothing. */
const LEAST_TOKENS = 4;

/** Tokens to hand out to passages, the most useful first. */
export class Allowance {
  left: number;

  constructor(tokens: number) {
    this.left = tokens;
  }

  /** Lets a passage grow to `most` tokens, if there is room. Returns whether any of it is shown. */
  grant(to: Passage, most = Number.POSITIVE_INFINITY): boolean {
    const label = estimateTokens(to.label) + ENDING_TOKENS;
    const room = Math.min(most, this.left + to.tokens - label);
    if (to.whole || room + label <= to.tokens || room <= 0) return to.shown !== "";
    const read = to.text.slice(0, Math.ceil(room) * LONGEST_TOKEN);
    const text = defuse(read).replace(/\s*\n\s*/g, "\n  ");
    const { length, tokens } = takeTokens(text, room);
    const whole = length === text.length && read.length === to.text.length;
    if (!whole && tokens < LEAST_TOKENS) return to.shown !== "";
    this.left -= label + tokens - to.tokens;
    const shown = to.label + (whole ? text : `${text.slice(0, length).trimEnd()}…`);
    Object.assign(to, { shown, tokens: label + tokens, whole });
    return true;
  }

  /** Divides `tokens` evenly. What a short passage does not need goes to the longer ones. */
  share(passages: Passage[], tokens = this.left): void {
    const kept = Math.max(0, this.left - tokens);
    const wanting = passages.filter(({ whole }) => !whole).sort((a, b) => a.text.length - b.text.length);
    for (const [index, each] of wanting.entries()) {
      const part = (this.left - kept) / (wanting.length - index);
      const label = estimateTokens(each.label) + ENDING_TOKENS;
      this.grant(each, each.tokens + part - label);
    }
  }
}
