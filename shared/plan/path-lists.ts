/** Splits at commas, but not inside the braces of a glob. */
export const splitList = (text: string): string[] =>
  (text.match(/(?:\{[^{}]*\}|[^,，\n])+/g) ?? []).map((item) => item.trim()).filter(Boolean);

/** It has a folder, an extension or a wildcard, unlike the first half of `Smith, John.pdf`. */
const isPlainlyPath = (text: string): boolean => /[/\\*]|\.\w+$/.test(text);

/** The paths in a value that is not written as a list, such as `a.ts, b.ts`. */
export function pathsIn(text: string): string[] {
  const parts = splitList(text);
  return text.includes("\n") || (parts.length > 1 && parts.every(isPlainlyPath)) ? parts : [text];
}

/** A likely reason why a path is missing, if it holds what people put between several. */
export const whyOnePath = (path: string): string | undefined =>
  splitList(path).length > 1 || /[;；、]|(\.\w+|\/)\s+\S/.test(path)
    ? "it is read as one path: write several as [a, b]"
    : undefined;
