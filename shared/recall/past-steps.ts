import type { Step } from "../plan/model.ts";
import { readOrReport } from "../plan/plan-file.ts";
import { parseProjectFile } from "../plan/project-file.ts";

/** The start of a list of steps in block style, up to the first step's dash. */
const STEP_LIST = /^steps:.*\r?\n(?:[ \t]*(?:#.*)?\r?\n)*( *)- /m;
const NEXT_KEY = /\n[^\s#-]/;

/** A smaller plan with only the steps that mention a checkpoint, if the text can be cut so. */
function excerpt(text: string): string | undefined {
  const list = STEP_LIST.exec(text);
  if (!list) return undefined;
  const [head, indent] = list;
  const [body = ""] = text.slice(list.index + head.length).split(NEXT_KEY, 1);
  const items = body.split(`\n${indent}- `).filter((item) => item.includes("checkpoint"));
  return ["steps:", ...items].join(`\n${indent}- `);
}

/**
 * Returns a reader of the steps with a checkpoint in old versions of plans. Parsing each version whole
 * would take as long as that many commands, and most versions differ only in other steps.
 */
export function pastStepsReader(): (path: string, text: string) => Step[] {
  const parsed = new Map<string, Step[] | undefined>();
  const parse = (path: string, text: string): Step[] | undefined => {
    const file = { name: "", path, format: "project" };
    if (!parsed.has(text))
      parsed.set(text, readOrReport(file, () => parseProjectFile(path, text)).plan?.steps);
    return parsed.get(text);
  };
  return (path, text) => {
    if (!text.includes("checkpoint")) return [];
    return parse(path, excerpt(text) ?? text) ?? parse(path, text) ?? [];
  };
}
