import { findNamed } from "../plan/names.ts";
import { formatProblem } from "../plan/problem.ts";
import { PLANS_FOLDER } from "../plan/project-file.ts";
import type { PlanView } from "../plan/state.ts";
import { type InvalidPlan, sameName, type Workspace } from "../plan/workspace.ts";
import { quoted } from "../render/command-words.ts";
import { code, firstLines, type Line, line, series } from "../render/text.ts";
import { UsageError } from "./refusal.ts";

export const invalidLines = ({ name, problems }: InvalidPlan): Line[] => [
  [`The plan "${name}" is invalid:`],
  ...firstLines(
    problems.map((problem) => [formatProblem(problem)]),
    100,
  ),
];

/** The plan that is `named`, else the `implied` one if it is still there, else the only one. */
export function choosePlan(
  workspace: Workspace,
  named: string | undefined,
  implied: string | undefined,
  canSwitch = false,
): PlanView {
  const names = workspace.planFiles.map(({ name }) => name);
  const find = (wanted: string): string | undefined =>
    findNamed(names, String, wanted) ??
    names.find((name) => sameName(name, wanted)) ??
    (
      workspace.plans.find(({ path }) => path === wanted) ??
      findNamed(workspace.plans, ({ title }) => title, wanted)
    )?.name;
  const only = names.length === 1 ? names[0] : undefined;
  const name = named === undefined ? ((implied && find(implied)) ?? only) : find(named);

  const plan = workspace.plans.find((each) => each.name === name);
  if (plan) return plan;
  const invalid = workspace.invalid.find((each) => each.name === name);
  if (invalid) throw new UsageError(...invalidLines(invalid));
  if (named !== undefined && workspace.archive.has(named)) {
    throw new UsageError(
      line`The plan "${named}" is archived. Bring it back with ${code(`restore ${quoted(named)}`)}.`,
    );
  }
  if (names.length === 0)
    throw new UsageError(
      line`There is no plan in ${PLANS_FOLDER}/. Make one with ${code("new NAME")}.`,
      ...(workspace.remarks ?? []).map(formatProblem),
    );
  const cause = named === undefined ? "There are several plans." : `There is no plan "${named}".`;
  const forGood =
    canSwitch && named === undefined ? line`, or for all commands with ${code("stepsync switch NAME")}` : "";
  throw new UsageError(
    line`${cause} Choose one with ${code("--plan NAME")}${forGood}: ${series(names.map(code))}.`,
  );
}
