// Glob libraries compile to regular expressions, which `*a*a*a*a*a*b` in a stranger's plan would keep
// busy for hours, and they read routes such as `app/(shop)/[id]` as syntax. Here only `*`, `**`, `?`
// and `{a,b}` are special.

const MAX_ALTERNATIVES = 256;

/** Whether a file matches the pattern, or lies in a folder that does. */
export function globMatcher(pattern: string): (path: string) => boolean {
  const alternatives = expandBraces(pattern).map((each) => [...each.split("/"), "**"]);
  return (path) => alternatives.some((parts) => matches(parts, path.split("/"), "**", nameMatches));
}

export const nameMatches = (pattern: string, name: string): boolean =>
  matches([...pattern], [...name], "*", (wanted, letter) => wanted === "?" || wanted === letter);

/** After a mismatch only the latest star takes one more item, so the work is at most pattern × items. */
function matches(
  pattern: string[],
  items: string[],
  star: string,
  fits: (wanted: string, item: string) => boolean,
): boolean {
  let retry: { place: number; taken: number } | undefined;
  let place = 0;
  for (let taken = 0; taken < items.length; ) {
    const wanted = pattern[place++];
    if (wanted === star) retry = { place, taken };
    else if (wanted !== undefined && fits(wanted, items[taken] as string)) taken++;
    else if (retry) [place, taken] = [retry.place, ++retry.taken];
    else return false;
  }
  return pattern.slice(place).every((wanted) => wanted === star);
}

export function expandBraces(pattern: string): string[] {
  const pending = [pattern];
  const expanded: string[] = [];
  for (let count = 0; count < MAX_ALTERNATIVES; count++) {
    const next = pending.pop();
    if (next === undefined) break;
    const group = /\{([^{},]*,[^{}]*)\}/.exec(next);
    if (!group) expanded.push(next);
    else {
      const [before, after] = [next.slice(0, group.index), next.slice(group.index + group[0].length)];
      pending.push(...(group[1] ?? "").split(",", MAX_ALTERNATIVES).map((choice) => before + choice + after));
    }
  }
  return expanded;
}
