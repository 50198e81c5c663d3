import type { Document, Path } from "./document.ts";
import { insertItem, moveItem, removeItem } from "./edit-list.ts";
import { editMap } from "./edit-map.ts";
import { applySplices, type Splice } from "./layout.ts";
import type { Node } from "./tree.ts";
import { entryOf, isFields } from "./value.ts";

/** A change to the map at `path`, or to the list under its `key`. */
export type Patch = { path: Path } & (
  | { kind: "set"; fields: object }
  | { kind: "insert"; key: string; index: number; value: unknown }
  | { kind: "remove"; key: string; index: number }
  | { kind: "move"; key: string; index: number; to: number }
);

/** Changes only the bytes that the patches are about. No two of them may touch one value. */
export const patchText = (document: Document, patches: Patch[]): string =>
  applySplices(
    document.text,
    patches.flatMap((patch) => splicesFor(document, patch)),
  );

/** Whether `after` holds what the patches should have made of `before`, and nothing else. */
export function patchHolds(before: Document, patches: Patch[], after: Document): boolean {
  const copies = new Set<unknown>();
  // Only what lies on the way to a change is copied, and that only once.
  const copy = (value: unknown): unknown => {
    if (copies.has(value) || typeof value !== "object" || !value) return value;
    const own = Array.isArray(value) ? [...value] : { ...value };
    copies.add(own);
    return own;
  };
  const descend = (parent: unknown, part: PropertyKey): unknown =>
    child(Object.assign(parent as object, { [part]: copy(child(parent, part)) }), part);
  const expected = copy(before.value);
  for (const patch of patches) {
    const map = patch.path.reduce(descend, expected) as object;
    const fields =
      patch.kind === "set" ? patch.fields : { [patch.key]: patchList(child(map, patch.key), patch) };
    Object.assign(map, merge(map, fields));
  }
  return same(expected, after.value);
}

function splicesFor({ text, root, value }: Document, patch: Patch): Splice[] {
  const map = patch.path.reduce<Node | undefined>(
    (node, part) =>
      node?.kind === "list" ? node.children[Number(part)] : entryOf(node, String(part))?.value,
    root,
  );
  if (map?.kind !== "map") return [];
  if (patch.kind === "set") return editMap(text, map, patch.fields);

  const list = entryOf(map, patch.key)?.value;
  if (list?.kind !== "list" || list.children.length === 0) {
    const owner = patch.path.reduce<unknown>(child, value);
    return editMap(text, map, { [patch.key]: patchList(child(owner, patch.key), patch) });
  }
  if (patch.kind === "remove") return removeItem(text, list, patch.index);
  if (patch.kind === "move") return moveItem(text, list, patch.index, patch.to);
  return insertItem(text, list, Math.min(patch.index, list.children.length), patch.value);
}

const child = (value: unknown, part: PropertyKey): unknown => (value as Record<PropertyKey, unknown>)[part];

function merge(value: unknown, fields: unknown): unknown {
  if (!isFields(value) || !isFields(fields)) return fields;
  const changed = Object.entries(fields).map(([key, field]) => [key, merge(value[key], field)]);
  return { ...value, ...Object.fromEntries(changed) };
}

function patchList(stored: unknown, patch: Exclude<Patch, { kind: "set" }>): unknown[] {
  const list: unknown[] = stored ? [stored].flat() : [];
  if (patch.kind === "insert") return list.toSpliced(patch.index, 0, patch.value);
  const rest = list.toSpliced(patch.index, 1);
  if (patch.kind === "remove") return rest;
  return rest.toSpliced(patch.to > patch.index ? patch.to - 1 : patch.to, 0, list[patch.index]);
}

/** Equal as our reader sees values: absent and empty are alike, and text is trimmed. */
function same(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (Array.isArray(a) && Array.isArray(b))
    return a.length === b.length && a.every((item, at) => same(item, b[at]));
  if (!isFields(a) || !isFields(b))
    return !isFields(a) && !isFields(b) && String(a ?? "").trim() === String(b ?? "").trim();
  for (const key in a) if (!same(a[key], b[key])) return false;
  for (const key in b) if (!Object.hasOwn(a, key) && !same(a[key], b[key])) return false;
  return true;
}
