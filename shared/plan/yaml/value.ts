import { type Collection, lookalikeError, MAX_DEPTH, MAX_VALUES, type Node, YamlError } from "./tree.ts";

export type Value = string | null | Value[] | Fields;
export interface Fields {
  [key: string]: Value;
}

export interface Entry {
  name: string;
  key: Node;
  value: Node;
}

const MAX_ALIASED_CHARACTERS = 10_000_000;

export const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Keys ignore letter case, and `-` or a space may stand for `_`. */
function keyName(key: Node): string {
  const name = key.kind === "scalar" ? (key.value ?? "") : "";
  return /^[a-z_]*$/.test(name) ? name : name.toLowerCase().replace(/[- ]/g, "_");
}

export function entries(map: Collection): Entry[] {
  const found: Entry[] = [];
  for (let index = 0; index < map.children.length; index += 2) {
    const key = map.children[index] as Node;
    found.push({ name: keyName(key), key, value: map.children[index + 1] as Node });
  }
  return found;
}

/** Every step's place is looked up through the same top-level map, however many keys that has. */
const indexes = new WeakMap<Node, Map<string, Entry>>();

export function entryOf(node: Node | undefined, name: string): Entry | undefined {
  if (node?.kind !== "map") return undefined;
  if (!indexes.has(node)) indexes.set(node, new Map(entries(node).map((entry) => [entry.name, entry])));
  return indexes.get(node)?.get(name);
}

/** Where the value at `path` is written, or the nearest thing around it that is. */
export function offsetOf(root: Node | undefined, path: readonly PropertyKey[]): number {
  let node = root;
  let offset = root?.start ?? 0;
  for (const part of path) {
    const entry = entryOf(node, String(part));
    node = node?.kind === "list" ? node.children[Number(part)] : entry?.value;
    offset = entry?.key.start ?? node?.start ?? offset;
  }
  return offset;
}

/** Expands aliases and `<<` merges, within bounds. */
export function toValue(root: Node | undefined): Value {
  let aliasedValues = 0;
  let aliasedCharacters = 0;

  function convert(node: Node, depth: number, alias: Node | undefined): Value {
    if (alias && node.kind === "scalar") aliasedCharacters += node.end - node.start;
    if (alias) aliasedValues++;
    if (aliasedValues > MAX_VALUES || depth > MAX_DEPTH || aliasedCharacters > MAX_ALIASED_CHARACTERS) {
      throw new YamlError((alias ?? node).start, "Aliases expand past the limit.", "Write the values out.");
    }
    if (node.kind === "scalar") return node.value;
    if (node.kind === "alias") return convert(node.target, depth + 1, alias ?? node);
    if (node.kind === "list") return node.children.map((item) => convert(item, depth + 1, alias));

    const fields: Fields = {};
    for (const { name, key, value } of entries(node)) {
      // Such a space does not indent, so the key would silently land in another map.
      if (/^[\u00A0\u3000]/.test(name)) throw lookalikeError(key.start);
      if (alias) aliasedCharacters += name.length;
      if (Object.hasOwn(fields, name)) {
        throw new YamlError(
          key.start,
          `"${name}" is given twice.`,
          'Remove one, or start a new item with "- ".',
        );
      }
      if (name !== "__proto__") fields[name] = convert(value, depth + 1, alias);
    }
    if (!("<<" in fields)) return fields;
    const { "<<": merged, ...own } = fields;
    const layers = [...[merged].flat().filter(isFields).reverse(), own];
    return Object.fromEntries(layers.flatMap((layer) => Object.entries(layer)));
  }

  return root ? convert(root, 0, undefined) : null;
}
