import type { Body } from "../http/messages.ts";

const DEFAULT_TYPES: Record<string, string[]> = { pull_request: ["opened", "synchronize", "reopened"] };

/** What the filters under `on` are matched against. */
export interface Occasion {
  name: string;
  action?: string;
  /** The ref that was pushed, or the one that a pull request or merge group goes into. */
  ref?: string;
  cron?: string;
  changedPaths(): string[];
}

/** `on` as a map, however it was written. */
export const triggersOf = ({ on }: Body): Body =>
  typeof on === "string" || Array.isArray(on)
    ? Object.fromEntries([on].flat().map((name) => [name, null]))
    : on;

export function isTriggered(workflow: Body, { name, action, ref, cron, changedPaths }: Occasion): boolean {
  const triggers = triggersOf(workflow);
  if (!(name in triggers)) return false;
  const filters = triggers[name] ?? {};
  if (name === "schedule") return filters.some((entry: Body) => (cron ?? entry.cron) === entry.cron);
  const types = filters.types ?? DEFAULT_TYPES[name];
  if (types && ![types].flat().includes(action)) return false;
  if (!ref) return true;

  const has = (key: string) => key in filters || `${key}-ignore` in filters;
  const isTag = ref.startsWith("refs/tags/");
  const [own, other] = isTag ? ["tags", "branches"] : ["branches", "tags"];
  // Filtering only branches leaves out every tag, and the other way round.
  if (has(own) ? !passes(filters, own, ref.replace(/^refs\/\w+\//, "")) : has(other)) return false;
  return isTag || !has("paths") || changedPaths().some((path) => passes(filters, "paths", path));
}

const passes = (filters: Body, key: string, name: string): boolean =>
  key in filters ? matches(filters[key], name) : !matches(filters[`${key}-ignore`], name);

/** The last pattern that matches decides, and one that starts with `!` says no. */
function matches(patterns: string | string[], name: string): boolean {
  const last = [patterns].flat().findLast((pattern) => toRegExp(pattern.replace(/^!/, "")).test(name));
  return last !== undefined && !last.startsWith("!");
}

/** GitHub's patterns are not globs: `?`, `+` and `[]` work as in a regular expression. */
function toRegExp(pattern: string): RegExp {
  const stars: Record<string, string> = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*" };
  const source = pattern.replace(/\\.|\*\*\/?|[*.^$(){}|]/g, (part) => stars[part] ?? `\\${part.at(-1)}`);
  return new RegExp(`^${source}$`);
}
