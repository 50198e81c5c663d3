import { count } from "../../shared/render/text.ts";
import { takeTokens } from "../../shared/render/tokens.ts";

/** Claude Code refuses a reply of 25,000 tokens, and warns from 10,000. */
const PAGE_TOKENS = 8000;

/** Hands out a long reply in pages. The rest is kept, since asking again would repeat a command that writes. */
export class Pager {
  #rest = "";

  first(text: string): string {
    const { length } = takeTokens(text, PAGE_TOKENS);
    if (length === text.length) return text;
    const lineEnd = text.lastIndexOf("\n", length);
    const atLineEnd = lineEnd > length / 2;
    this.#rest = text.slice(atLineEnd ? lineEnd + 1 : length);
    const left = count(this.#rest.split("\n").length, "more line");
    const hint = `[${left}: call command with ["more"]. "brief", "ready" and "show STEP" are shorter.]`;
    return `${text.slice(0, atLineEnd ? lineEnd : length)}\n${hint}`;
  }

  next(): string {
    const rest = this.#rest || "There is no more.";
    this.#rest = "";
    return this.first(rest);
  }
}
