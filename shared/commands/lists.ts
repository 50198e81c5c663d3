import { DEFAULT_DEPENDENCY_TYPE, type Dependency } from "../plan/model.ts";
import { outsideRef } from "../plan/outside.ts";
import { splitList } from "../plan/path-lists.ts";
import { foreignId, idFrom, type PlanView } from "../plan/state.ts";
import { code, line } from "../render/text.ts";
import type { Draft } from "./draft.ts";
import { findStep } from "./find-step.ts";
import { UsageError } from "./refusal.ts";

export const DEPS_HELP = "What it waits on: a,b or a:related, or issues such as #88";
export const OUTPUTS_HELP = "Files, folders or globs, with commas between them";

export function parseDependencies(draft: Draft, plan: PlanView, text: string): Dependency[] {
  draft.planOption = plan.name;
  const items = splitList(text).flatMap((item) => (plan.byId.has(item) ? item : item.split(/\s+/)));
  return items.map((item) => {
    const { word, type } = plan.byId.has(item)
      ? { word: item, type: DEFAULT_DEPENDENCY_TYPE }
      : splitType(item);
    if (draft.workspace.archive.has(foreignId(word)?.plan ?? "")) return { id: word, type };
    if (isOutside(draft, plan, word)) return { id: word, type };
    return { id: idFrom(plan, findStep(draft, word)), type };
  });
}

/** On GitHub, `#12` stands for the step whose issue that is, if there is one. */
function isOutside({ context, given }: Draft, plan: PlanView, word: string): boolean {
  const ref = plan.byId.has(word) ? undefined : outsideRef(word);
  if (!ref || given.at(-1)?.steps.some(([written]) => written === word)) return false;
  return !!ref.repo || !context.issue?.(ref.number)?.step;
}

/** `cart` or `cart:related` */
function splitType(item: string): { word: string; type: string } {
  const [, word = item, type = DEFAULT_DEPENDENCY_TYPE] = /^(.+):([^:]*)$/.exec(item) ?? [];
  if (/^[a-z\d]+(-[a-z\d]+)*$/i.test(type)) return { word, type: type.toLowerCase() };
  throw new UsageError(line`${code(type)} is not a dependency type. Write a word such as blocks or related.`);
}

/** `old`, and then the lines of `text` that it lacks. */
export function addLines(old: string | undefined, text: string): string {
  const rows = old ? old.split("\n") : [];
  const known = new Set(rows);
  return [...rows, ...text.split("\n").filter((row) => !known.has(row))].join("\n");
}
