import { missingNote } from "../../shared/plan/outputs.ts";
import { PLANS_FOLDER, planPaths } from "../../shared/plan/project-file.ts";
import { code, type Line, line, type Span, series } from "../../shared/render/text.ts";
import { git } from "../git.ts";
import { diskFiles } from "../work-tree.ts";

/** Says which plans no push would carry to GitHub, and why. Most often git ignores them. */
export function ignoredPlanLines(root: string): Line[] {
  const files = diskFiles(root);
  const unseen = planPaths(files, PLANS_FOLDER).filter((path) => !files.kind(path));
  if (unseen.length === 0) return [];
  const report = git(root, "-c", "core.quotePath=false", "check-ignore", "--verbose", "--", ...unseen) ?? "";
  const rules = new Map<string, { place: string; pattern: string; paths: string[] }>();
  for (const [, place = "", pattern = "", path = ""] of report.matchAll(/^(.+?:\d+):([^!].*)\t(.+)$/gm)) {
    const rule = rules.get(place) ?? { place, pattern, paths: [] };
    rule.paths.push(path);
    rules.set(place, rule);
  }
  const byRule = [...rules.values()].map(({ place, pattern, paths }) => {
    return line`${place}: git ignores ${series(paths, 5)}, so GitHub never sees ${paths.length > 1 ? "them" : "it"}. ${fixFor(pattern)}`;
  });
  const others = unseen.filter((path) => ![...rules.values()].some(({ paths }) => paths.includes(path)));
  return [...byRule, ...others.map((path) => line`GitHub never sees ${path}${missingNote(files, path)}.`)];
}

function fixFor(pattern: string): Span[] {
  const exception = code(`!${PLANS_FOLDER}/`);
  // Git never looks inside an ignored folder, so no later rule could bring the plans back.
  if (/^\/?(\*\*\/)?\.claude(\/|\/\*\*)?$/.test(pattern))
    return line`Replace ${code(pattern)} with the two lines ${code(".claude/*")} and ${exception}.`;
  if (/^\/?(\*\*\/)?\.claude\/\*$/.test(pattern)) return line`Add ${exception} below it.`;
  return line`Remove ${code(pattern)}, or narrow it.`;
}
