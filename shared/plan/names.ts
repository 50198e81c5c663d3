/** Eight hex digits that tell texts apart. It is no defence against forgery. */
export const fingerprint = (text: string): string =>
  // Not imported, since few commands need it and it brings all of Node's streams along.
  process.getBuiltinModule("node:zlib").crc32(text).toString(16).padStart(8, "0");

/**
 * An id made from a step's name alone, so that branches adding different steps make different ids.
 * Where the id cannot hold the whole name, a fingerprint stands for the rest.
 */
export function idFromName(name: string, taken: { has(id: string): boolean }): string {
  const folded = name.normalize("NFKC").toLowerCase().trim();
  const words = folded.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const slug = [...words.join("-")].slice(0, 32).join("").replace(/-$/, "");
  const whole = slug === folded.replace(/\s+/g, "-") && /\D/.test(slug);
  const base = whole ? slug : `${slug || "step"}-${fingerprint(folded).slice(0, 4)}`;
  let id = base;
  for (let repeat = 2; taken.has(id); repeat++) id = `${base}-${repeat}`;
  return id;
}
