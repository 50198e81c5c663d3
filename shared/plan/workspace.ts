import type { Files } from "./files.ts";
import { sharedIssues } from "./issue-numbers.ts";
import type { PlanFile } from "./plan-file.ts";
import { error, isError, type Problem } from "./problem.ts";
import type { Settings } from "./settings.ts";
import { linkSteps, type PlanView, viewPlan } from "./state.ts";
import { findCycles, validateSteps } from "./validate.ts";

export interface InvalidPlan {
  name: string;
  path: string;
  problems: Problem[];
}

/** Every plan of a repository at one moment, linked and checked. */
export interface Workspace {
  files: Files;
  settings: Settings;
  /** All the active plans' files, valid or not. */
  planFiles: PlanFile[];
  plans: PlanView[];
  invalid: InvalidPlan[];
  /** Errors and warnings, in every file. */
  problems: Problem[];
  /** Those of the warnings that are about no plan, such as a pattern that matches nothing. */
  remarks?: Problem[];
  /** Archived plans by name. Each is read only when it is asked for. */
  archive: Map<string, ArchivedPlan>;
}

interface ArchivedPlan {
  path: string;
  load(): PlanFile;
}

export function assemble(
  parts: Pick<Workspace, "files" | "settings" | "planFiles" | "archive" | "remarks">,
): Workspace {
  const { files, settings, planFiles, archive, remarks = [] } = parts;
  const { views, problems: found } = link(planFiles, archive);
  const problems = [...remarks, ...found].sort(byPlace);
  const invalid = planFiles.flatMap(({ name, path, plan }) => {
    const errors = problems.filter((problem) => problem.file === path && isError(problem));
    return plan && errors.length === 0 ? [] : { name, path, problems: errors };
  });
  const plans = views.filter((view) => !invalid.some(({ path }) => path === view.path));
  return { files, settings, planFiles, plans, invalid, problems, archive, remarks };
}

interface Linked {
  planFiles: PlanFile[];
  views: PlanView[];
  problems: Problem[];
}

/** Views follow from the plans' files alone, so workspaces that have the same files share them. */
let latest: Linked | undefined;

function link(planFiles: PlanFile[], archive: Workspace["archive"]): Linked {
  if (
    latest?.planFiles.length === planFiles.length &&
    latest.planFiles.every((file, at) => file === planFiles[at])
  )
    return latest;
  const views = planFiles.flatMap((file) => (file.plan ? viewPlan(file, file.plan) : []));
  const known = new Map<string, PlanView | undefined>(planFiles.map(({ name }) => [name, undefined]));
  for (const view of views) known.set(view.name, view);

  // Steps of an archived plan can still be depended on.
  let askedArchive = false;
  const findPlan = (name: string): PlanView | undefined => {
    if (known.has(name)) return known.get(name);
    askedArchive = true;
    const file = archive.get(name)?.load();
    if (file) known.set(name, file.plan && viewPlan(file, file.plan));
    return known.get(name);
  };
  for (const view of views) linkSteps(view, findPlan);

  const problems = [
    ...planFiles.flatMap((file) => [...file.problems, ...sharedName(file, planFiles)]),
    ...views.flatMap((view) => validateSteps(view, (name) => known.has(name) && !known.get(name))),
    ...findCycles(views),
    ...sharedIssues(views),
  ];
  const linked = { planFiles: [...planFiles], views, problems };
  latest = askedArchive ? undefined : linked;
  return linked;
}

function byPlace(a: Problem, b: Problem): number {
  if (a.file === b.file) return a.line - b.line;
  return a.file < b.file ? -1 : 1;
}

/** Labels ignore letter case, and so do many file systems. */
export const sameName = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

export const planFileNamed = ({ planFiles }: Workspace, name: string): PlanFile | undefined =>
  planFiles.find((file) => sameName(file.name, name));

export const isArchived = ({ archive }: Workspace, name: string): boolean =>
  [...archive.keys()].some((archived) => sameName(archived, name));

function sharedName(file: PlanFile, all: PlanFile[]): Problem[] {
  const twin = all.find((other) => other !== file && sameName(other.name, file.name));
  if (!twin) return [];
  return [
    error(
      { file: file.path, line: 1 },
      `${twin.path} is also the plan "${file.name}".`,
      "Rename one of them.",
    ),
  ];
}
