import type { Edit, Range } from "./edits.ts";
import { soundHtml } from "./html.ts";
import type { Link, Outline } from "./outline.ts";

/** What relative links start from. */
export interface Base {
  /** Where the repository's files are shown, without a closing slash. */
  filesUrl: string;
  /** The file that the text is from. */
  path: string;
}

const percent = (unit: string): string =>
  `%${unit.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;
const safeAddress = (address: string): string => address.replace(/[\0- "'()<>\\`|]/g, percent);

/**
 * A definition would hold for the whole issue, and make links of our text and of other people's.
 * So each link takes its address with it, and the definitions go.
 */
export function inlineDefinitions({ text, links, definitions }: Outline): Edit[] {
  const inlined = ({ at, textEnd, end, href, title }: Link): Edit => {
    const quoted = title && ` "${title.replace(/\s+/g, " ").replace(/["&\\`|]/g, "\\$&")}"`;
    // In `[name]` and `[name][]` the text is the label, so once it is reworded the address must stay.
    const from = end - textEnd <= "][]".length ? at : textEnd;
    return { at: from, end, shown: `${text.slice(from, textEnd)}](${safeAddress(href) || "<>"}${quoted})` };
  };
  const uses = links.filter(({ address }) => !address);
  return uses.length > 0
    ? uses.map(inlined)
    : definitions.map((range, index) => ({ ...range, shown: `<!-- link definition ${index + 1} -->` }));
}

/** Not a file: a whole address, a place on the page, or one of GitHub's pages as seen from an issue. */
const NO_FILE = /^(?:$|[a-z][a-z\d+.-]*:|[/\\]{2}|[#?]|(?:\.\.\/)+(?:blob|raw|tree|issues|pull|wiki)\/)/i;

/** In a Markdown file a path starts from that file, as GitHub shows it. Elsewhere only `../` does. */
function fileAddress({ filesUrl, path }: Base, written: string, isImage: boolean): string | undefined {
  if (NO_FILE.test(written)) return undefined;
  const from = /\.md$/i.test(path) || written.startsWith("../") ? path : "";
  const url = new URL(
    safeAddress(written),
    `https://root/${from.split("/").map(encodeURIComponent).join("/")}`,
  );
  if (isImage) url.searchParams.set("raw", "true");
  return filesUrl + safeAddress(url.pathname + url.search + url.hash);
}

/** In an issue, a relative link would start from the issue's own address. */
export function resolveLinks(outline: Outline, base: Base): Edit[] {
  const { text, links } = outline;
  const resolve = ({ at, end }: Range, written: string, isImage: boolean): Edit[] => {
    const address = fileAddress(base, written, isImage);
    // The character after it keeps this address from being found again inside a longer one.
    return address ? [{ at, end: end + 1, shown: address + text.charAt(end) }] : [];
  };
  return [
    ...links.flatMap(({ address, href, isImage }) => (address ? resolve(address, href, isImage) : [])),
    ...soundHtml(outline).tags.flatMap((tag) => {
      const found = /(?<=\s(href|src|srcset)=["'])[^"'\n]+(?=["'])/i.exec(text.slice(tag.at, tag.end));
      if (!found || !tag.name) return [];
      const at = tag.at + found.index;
      return resolve({ at, end: at + found[0].length }, found[0], tag.name !== "a");
    }),
  ];
}
