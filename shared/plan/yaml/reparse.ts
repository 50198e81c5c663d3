import { lineStart } from "./layout.ts";
import { type Collection, type Node, parseTree, refuseCrowded, YamlError } from "./tree.ts";
import { entries, isFields, toValue, type Value } from "./value.ts";

export interface Parsed {
  text: string;
  root: Node | undefined;
  value: Value;
}

/**
 * Parses only the items of a top-level list in which `text` differs from an earlier text, and keeps the values
 * of the others. The result is that of parsing it all. There is none where that is not certain, or `text` is invalid.
 *
 * In block style, the parser is in the same state at each item's dash. So if the changed lines begin at one dash
 * and lead up to another, or to the next key, they bear on nothing around them, unless through an alias.
 */
export function reparse({ text: old, root, value }: Parsed, text: string): Parsed | undefined {
  if (root?.kind !== "map" || !isFields(value)) return undefined;
  // A byte-order mark inside the text can shift the offsets of what follows it.
  if (old.includes("\uFEFF", 1) || text.includes("\uFEFF", 1)) return undefined;
  const changed = changedRange(old, text);
  const { name = "", value: list } = entries(root).findLast(({ key }) => key.start < changed.start) ?? {};
  const values = value[name];
  if (list?.kind !== "list" || list.flow || !Array.isArray(values)) return undefined;

  const first = list.children.findLastIndex(({ start }) => start <= changed.start);
  const next = list.children.findIndex(({ start }, at) => at > first && lineStart(old, start) >= changed.end);
  const [firstItem, nextItem] = [list.children[first], list.children[next]];
  const from = firstItem && dashLine(old, firstItem);
  const nextKey = root.children[root.children.indexOf(list) + 1];
  const to = nextItem ? dashLine(old, nextItem) : nextKey ? keyLine(old, nextKey) : old.length;
  if (from === undefined || to === undefined || to < changed.end) return undefined;

  try {
    refuseCrowded(text);
    const growth = text.length - old.length;
    const items = parseItems(
      text,
      from,
      to + growth,
      nextItem ? old.slice(to, nextItem.start) : nextKey && NEXT_KEY,
    );
    if (!items) return undefined;
    const replaced = <Item>(all: Item[], fresh: Item[], later: (item: Item) => Item): Item[] => [
      ...all.slice(0, first),
      ...fresh,
      ...(nextItem ? all.slice(next).map(later) : []),
    ];
    const children = root.children.map((node) => {
      if (node !== list) return node.start < from ? node : moved(node, growth);
      return { ...list, children: replaced(list.children, items.nodes, (item) => moved(item, growth)) };
    });
    return {
      text,
      root: { ...root, children },
      value: { ...value, [name]: replaced(values, items.values, (same) => same) },
    };
  } catch (thrown) {
    if (thrown instanceof YamlError) return undefined;
    throw thrown;
  }
}

/** The part of `old` that `text` has something else in place of. */
function changedRange(old: string, text: string): { start: number; end: number } {
  const shorter = Math.min(old.length, text.length);
  const start = greatest(shorter, (length) => old.slice(0, length) === text.slice(0, length));
  const sameEnd = greatest(shorter - start, (length) => old.slice(-length) === text.slice(-length));
  return { start, end: old.length - sameEnd };
}

/** The greatest length up to `most` of which something holds, if it holds of all lesser ones. */
function greatest(most: number, holds: (length: number) => boolean): number {
  let [yes, no] = [0, most + 1];
  while (no - yes > 1) {
    const middle = (yes + no) >> 1;
    if (holds(middle)) yes = middle;
    else no = middle;
  }
  return yes;
}

/** The start of an item's line, if only its dash comes before it there. */
function dashLine(text: string, { start }: Node): number | undefined {
  const line = lineStart(text, start);
  return /^ *- +$/.test(text.slice(line, start)) ? line : undefined;
}

/** The start of a key's line, if it is a word and nothing comes before it there. */
const keyLine = (text: string, { start }: Node): number | undefined =>
  /\n\w/.test(text.slice(start - 1, start + 1)) ? start : undefined;

const NEXT_KEY = "next: ";

/** The maps that a part of `text` lists. An empty value after the `sequel`, a dash or a key, shows that they leave nothing open. */
function parseItems(
  text: string,
  from: number,
  to: number,
  sequel: string | undefined,
): { nodes: Node[]; values: Value[] } | undefined {
  if (sequel && !"\r\n".includes(text.charAt(to - 1))) return undefined;
  const key = "items:\n";
  const part = key + text.slice(from, to) + (sequel ? `${sequel}~` : "");
  const [, list, otherKey] = (parseTree(part) as Collection).children;
  const keyStart = sequel === NEXT_KEY ? key.length + to - from : undefined;
  if (list?.kind !== "list" || otherKey?.start !== keyStart) return undefined;
  if (sequel && !otherKey && list.children.pop()?.start !== part.length - 1) return undefined;
  if (list.children.some(({ kind }) => kind !== "map")) return undefined;
  const nodes = list.children.map((item) => moved(item, from - key.length));
  // As deep as in the whole file, which has the same limit.
  const [values] = toValue({ ...list, children: [list] }) as [Value[]];
  return { nodes, values };
}

function moved(node: Node, by: number): Node {
  const start = node.start + by;
  if (node.kind === "scalar") return { ...node, start, end: node.end + by };
  if (node.kind === "alias") throw new YamlError(start, "Its anchor may have changed.", "Parse it all.");
  return { ...node, start, children: node.children.map((child) => moved(child, by)) };
}
