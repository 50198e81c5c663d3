/** As `Map.groupBy`, which Node 20 lacks. */
export function grouped<Item>(items: Iterable<Item>, keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items)
    (groups.get(keyOf(item)) ?? groups.set(keyOf(item), []).get(keyOf(item)))?.push(item);
  return groups;
}
