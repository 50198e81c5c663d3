/** The items that pass a test. All are tested at once, so that the tests' reads share a request. */
export async function filterTogether<Item>(
  items: Item[],
  test: (item: Item) => Promise<boolean>,
): Promise<Item[]> {
  const passed = await Promise.all(items.map(test));
  return items.filter((_, index) => passed[index]);
}
