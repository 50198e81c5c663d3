import { MARKER } from "../inert.ts";
import type { Edit, Range } from "./edits.ts";
import { type Html, literals, type Outline, within } from "./outline.ts";

const names = (list: string): Set<string> => new Set(list.split(" "));

// Elements that GitHub shows. It drops others in silence, and with them the `String` of `Vec<String>`.
const PHRASES = names(
  "a b br code del em i img ins kbd picture q s samp source span strike strong sub sup tt var",
);
const BLOCKS = names("blockquote details div dl h1 h2 h3 h4 h5 h6 hr ol p pre summary table ul");
const EMPTY = names("br hr img source");
const CODE = names("code pre tt");

/** Anywhere else, a browser would close other elements to make room for these. */
const PARENTS = new Map([
  ["li", names("ol ul")],
  ["dt", names("dl")],
  ["dd", names("dl")],
  ["thead", names("table")],
  ["tbody", names("table")],
  ["tfoot", names("table")],
  ["tr", names("table thead tbody tfoot")],
  ["td", names("tr")],
  ["th", names("tr")],
]);
const ROWS = names("table thead tbody tfoot tr");

/** Only spellings that Markdown parsers and browsers all read alike. */
const COMMENT = "<!--(?!-?>)(?:-?[^<-])*-->";
const ATTRIBUTE = String.raw`[ \n]+[a-z][\w-]*(?:=(?:"[^"<>]*"|'[^'<>]*'|[\w./%:#-]+))?`;
const TAG = new RegExp(
  String.raw`${COMMENT}|<([a-z][a-z\d]*)(?:${ATTRIBUTE})*[ \n]*/?>|</([a-z][a-z\d]*)>`,
  "gi",
);

export interface Tag extends Range {
  /** Empty for a comment. */
  name: string;
  closes: boolean;
  piece: Html;
}

function tagsIn(text: string, piece: Html): Tag[] {
  const source = text.slice(piece.at, piece.end);
  return [...source.matchAll(TAG)]
    .filter(([whole]) => !MARKER.test(whole) && (piece.isBlock || whole === source))
    .map(({ 0: whole, 1: opened, 2: closed, index }) => ({
      at: piece.at + index,
      end: piece.at + index + whole.length,
      name: (opened ?? closed ?? "").toLowerCase(),
      closes: closed !== undefined,
      piece,
    }));
}

function mayOpen({ name, piece }: Tag, parent = ""): boolean {
  if (PARENTS.has(name)) return PARENTS.get(name)?.has(parent) ?? false;
  return !ROWS.has(parent) && (PHRASES.has(name) || (piece.isBlock && BLOCKS.has(name)));
}

export interface SoundHtml {
  /** Comments, and the tags of elements that close where they opened. */
  tags: Tag[];
  /** What elements such as `<code>` hold. */
  code: Range[];
}

export function soundHtml({ text, html }: Outline): SoundHtml {
  const sound: SoundHtml = { tags: [], code: [] };
  const stacks = new Map<Html["parent"], Tag[]>();
  for (const tag of html.flatMap((piece) => tagsIn(text, piece))) {
    const open = stacks.get(tag.piece.parent) ?? [];
    stacks.set(tag.piece.parent, open);
    const innermost = open.at(-1);
    if (tag.closes) {
      if (innermost?.name !== tag.name) continue;
      open.pop();
      sound.tags.push(innermost, tag);
      if (CODE.has(tag.name) && (!tag.piece.isBlock || tag.piece === innermost.piece))
        sound.code.push({ at: innermost.end, end: tag.at });
    } else if (!tag.name) sound.tags.push(tag);
    else if (mayOpen(tag, innermost?.name)) (EMPTY.has(tag.name) ? sound.tags : open).push(tag);
  }
  return sound;
}

/** Shows all other HTML as the text that it is. */
export function escapeStrayHtml(outline: Outline): Edit[] {
  const { text, html } = outline;
  const stays = within(text, [...literals(outline), ...soundHtml(outline).tags]);
  const isRaw = within(text, html);
  return [...text.matchAll(/(?<!\\)(\\*)<(?=[a-z/!?])(\/?\w*)/gi)].flatMap(
    ({ 0: whole, 1: backslashes = "", 2: name, index }) => {
      const at = index + backslashes.length;
      const escaped = backslashes.length % 2 === 1 && !isRaw(at);
      return stays(at) ? [] : { at: escaped ? at - 1 : at, end: index + whole.length, shown: `&lt;${name}` };
    },
  );
}
