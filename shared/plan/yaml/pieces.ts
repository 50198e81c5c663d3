import { columnOf, endOf, lineStart, skip } from "./layout.ts";
import type { Collection, Node } from "./tree.ts";
import { entries, entryOf } from "./value.ts";

/** Whole lines of a file, and the value that is written on them. */
export interface Piece {
  source: string;
  start: number;
  end: number;
  node: Node | undefined;
}

/** A piece cut into its entries or items, each with the comments and blank lines above it. */
export interface Split {
  parts: Map<string, Piece>;
  /** Parts can be mixed only between splits of one shape. An empty value has none. */
  shape: string | undefined;
  /** Whether some item has no id, and goes by its text. */
  byText: boolean;
}

/** The key of the lines before the first part. Every other key has a space in it. */
export const HEAD = "head";

/** Only block style can be cut at line ends. */
export function splitPiece(piece: Piece | undefined): Split | undefined {
  const whole = { source: "", start: 0, end: 0, ...piece, node: undefined };
  const { source, node } = piece ?? whole;
  if (!node || isEmpty(node)) return { parts: new Map([[HEAD, whole]]), shape: undefined, byText: false };
  if (!("children" in node) || node.flow) return undefined;

  const items = namedItems(source, node);
  // A dash may stand on a line of its own, or share one with the first key, which must then stay first.
  const opening = source.slice(lineStart(source, node.start), node.start);
  const shape = [node.kind, columnOf(source, node.start), opening.trim() && items[0]?.name].join();
  let start = lineStart(source, node.start);
  const parts = new Map<string, Piece>([[HEAD, { ...whole, end: start }]]);
  const repeats = new Map<string, number>();
  for (const { name, value } of items) {
    const repeat = repeats.get(name) ?? 0;
    repeats.set(name, repeat + 1);
    const end = skip(source, endOf(source, value), /[^\n]*\n?/y);
    parts.set(`${repeat} ${name}`, { source, start, end, node: value });
    start = end;
  }
  parts.set("the rest", { ...whole, start });
  return { parts, shape, byText: node.kind === "list" && node.children.some((item) => !idOf(item)) };
}

const isEmpty = (node: Node): boolean =>
  "children" in node ? node.children.length === 0 : node.kind === "scalar" && node.value === null;

export const textOf = (piece: Piece | undefined): string => piece?.source.slice(piece.start, piece.end) ?? "";

/** The text under a key, if the piece is a map that has one. */
export function scalarOf({ node }: Pick<Piece, "node">, key: string): string | undefined {
  const value = node && entryOf(node, key)?.value;
  return value?.kind === "scalar" ? (value.value ?? undefined) : undefined;
}

const idOf = (node: Node): string | undefined => scalarOf({ node }, "id");

const namedItems = (source: string, node: Collection): { name: string; value: Node }[] =>
  node.kind === "map"
    ? entries(node)
    : node.children.map((value) => ({
        name: idOf(value) ?? source.slice(value.start, endOf(source, value)),
        value,
      }));
