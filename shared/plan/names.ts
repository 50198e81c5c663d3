/** Eight hex digits that tell texts apart. It is no defence against forgery. */
export const fingerprint = (text: string): string =>
  // Not imported, since few commands need it and it brings all of Node's streams along.
  process.getBuiltinModule("node:zlib").crc32(text).toString(16).padStart(8, "0");

/**
 * An id made from a step's name alone, so that branches adding different steps make different ids.
 * Where the id cannot hold the whole name, a fingerprint stands for the rest.
 */
export function idFromName(name: string, taken: { has(id: string): boolean }): string {
  const folded = fold(name).trim();
  const words = folded.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const slug = [...words.join("-")].slice(0, 32).join("").replace(/-$/, "");
  const whole = slug === folded.replace(/\s+/g, "-") && /\D/.test(slug);
  const base = whole ? slug : `${slug || "step"}-${fingerprint(folded).slice(0, 4)}`;
  let id = base;
  for (let repeat = 2; taken.has(id); repeat++) id = `${base}-${repeat}`;
  return id;
}

const fold = (name: string): string => name.normalize("NFKC").toLowerCase();

/** The item that is named as `written`, or else the only one whose name differs in letter case or width alone. */
export function findNamed<Item>(
  items: Item[],
  nameOf: (item: Item) => string,
  written: string,
): Item | undefined {
  const wanted = fold(written);
  const alike = items.filter((item) => fold(nameOf(item)) === wanted);
  return alike.length === 1 ? alike[0] : alike.find((item) => nameOf(item) === written);
}
