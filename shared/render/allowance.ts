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

export const passage = (label: string, text = ""): Passage => ({
  label,
  text: text.trim(),
  shown: "",
  tokens: 0,
  whole: text.trim() === "",
});

export const shownRows = (passages: Passage[]): string[] => passages.flatMap(({ shown }) => shown || []);

/** Text past this many characters for each token of room is not read. */
const CHARACTERS_PER_TOKEN = 16;
/** Less of a text than this says nothing. */
const LEAST_TOKENS = 4;

/** The label, and the line's end with the ellipsis of a cut. */
const overhead = ({ label }: Passage): number => estimateTokens(label.trimEnd()) + 2;

/** Tokens to hand out to passages, the most useful first. */
export class Allowance {
  left: number;

  constructor(tokens: number) {
    this.left = tokens;
  }

  /** Lets a passage take up to `most` more tokens, if there is room. */
  grant(to: Passage, most = this.left): void {
    const room = to.tokens + Math.min(most, this.left) - overhead(to);
    if (to.whole || most <= 0 || room <= 0) return;
    const read = to.text.slice(0, Math.ceil(room) * CHARACTERS_PER_TOKEN);
    const text = defuse(read);
    const { length, tokens } = takeTokens(text, room);
    const whole = length === text.length && read.length === to.text.length;
    if (!whole && tokens < LEAST_TOKENS) return;
    this.left -= overhead(to) + tokens - to.tokens;
    to.tokens = overhead(to) + tokens;
    to.shown = to.label + (whole ? text : `${text.slice(0, length).trimEnd()}…`);
    to.whole = whole;
  }

  /** Divides `tokens` evenly. What a short passage does not need goes to the longer ones. */
  share(passages: Passage[], tokens = this.left): void {
    const kept = Math.max(0, this.left - tokens);
    const wanting = passages.filter(({ whole }) => !whole).sort((a, b) => a.text.length - b.text.length);
    for (const [index, each] of wanting.entries())
      this.grant(each, (this.left - kept) / (wanting.length - index));
  }
}
