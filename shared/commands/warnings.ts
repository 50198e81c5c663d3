import { formatProblem, isError } from "../plan/problem.ts";
import type { PlanView, StepView } from "../plan/state.ts";
import type { Workspace } from "../plan/workspace.ts";
import { firstLines } from "../render/text.ts";
import type { Report } from "./command.ts";

const MAX_SHOWN = 20;

/**
 * Adds the warnings about the plans that a view shows, since each means that a file may not be read as meant.
 * `inText` is false for a view whose text has a place of its own for them.
 */
export function withWarnings(workspace: Workspace, plans: PlanView[], report: Report, inText = true): Report {
  const warnings = warningsAbout(workspace, plans);
  if (warnings.length === 0) return report;
  const lines = inText ? warnings.map((each) => [formatProblem(each)]) : [];
  return {
    ...report,
    lines: () => [...report.lines(), ...firstLines(lines, MAX_SHOWN)],
    data: () => ({ ...report.data(), warnings }),
  };
}

/** Adds the warnings about one step's lines, since a check that is misspelt there has not been made. */
export function withStepWarnings(workspace: Workspace, step: StepView, report: Report): Report {
  const next = step.plan.steps.find(({ line }) => line > step.line)?.line ?? Number.POSITIVE_INFINITY;
  const problems = workspace.problems.filter(({ line }) => line >= step.line && line < next);
  return withWarnings({ ...workspace, problems, remarks: [] }, [step.plan], report);
}

export function warningsAbout(
  { problems, remarks = [] }: Workspace,
  plans: PlanView[],
): Workspace["problems"] {
  const paths = new Set(plans.map(({ path }) => path));
  return [...remarks, ...problems.filter((problem) => paths.has(problem.file) && !isError(problem))];
}
