import MarkdownIt, { type StateInline, type Token } from "markdown-it";
import type { Range } from "./edits.ts";

/** Past this depth markdown-it stops parsing, and GitHub does not. */
const MAX_NESTING = 40;

/** Where a piece of inline markup stands in its block's content, which markdown-it does not record. */
export interface Place extends Range {
  /** The `]` that ends a link's text. */
  textEnd?: number;
  /** A link's address, unless that is in a definition. */
  address?: Range;
}

export const places = new WeakMap<Token, Place>();

function noteLink(state: StateInline, place: Place, isImage: boolean): void {
  const { src, md } = state;
  place.textEnd = md.helpers.parseLinkLabel(state, place.at + (isImage ? 1 : 0), !isImage);
  const [opening] = /^\(\s*/.exec(src.slice(place.textEnd + 1, place.end)) ?? [];
  if (!opening) return;
  const at = place.textEnd + 1 + opening.length;
  const { ok, pos } = md.helpers.parseLinkDestination(src, at, place.end);
  place.address = { at, end: ok ? pos : at };
}

function makeParser(): InstanceType<typeof MarkdownIt> {
  const parser = new MarkdownIt({ html: true, maxNesting: MAX_NESTING + 2 });
  parser.validateLink = () => true;
  parser.normalizeLink = (address) => address;
  parser.core.ruler.enableOnly(["block", "inline"]);
  parser.disable(["emphasis", "strikethrough"]);
  const stock = new MarkdownIt("zero");

  // On GitHub a row that starts a fence, a list or a heading is never a table's head.
  stock.block.ruler.enableOnly("table");
  parser.disable("table");
  for (const rule of stock.block.ruler.getRules(""))
    parser.block.ruler.before("lheading", "late_table", rule, { alt: ["paragraph", "reference"] });

  for (const name of ["backticks", "link", "image", "autolink", "html_inline"]) {
    stock.inline.ruler.enableOnly(name);
    const [rule] = stock.inline.ruler.getRules("");
    parser.inline.ruler.at(name, (state, silent) => {
      const [at, known] = [state.pos, state.tokens.length];
      if (state.level >= MAX_NESTING) state.env.tooDeep = true;
      if (!rule?.(state, silent)) return false;
      const token = state.tokens.slice(known, known + 2).find(({ type }) => type !== "text");
      if (!token) return true;
      const place = { at, end: state.pos };
      if (name === "link" || name === "image") noteLink(state, place, name === "image");
      places.set(token, place);
      return true;
    });
  }
  return parser;
}

let parser: ReturnType<typeof makeParser> | undefined;

/** markdown-it's tokens, and whether any text was nested too deeply to be given its own. */
export function tokenize(text: string): { tokens: Token[]; tooDeep: boolean } {
  parser ??= makeParser();
  const env = { tooDeep: false };
  const tokens = parser.parse(text, env);
  return { tokens, tooDeep: env.tooDeep || tokens.some(({ level }) => level >= MAX_NESTING) };
}
