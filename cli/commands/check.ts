import { choosePlan } from "../../shared/commands/choose-plan.ts";
import type { Report } from "../../shared/commands/command.ts";
import { openBase, openWorkspace } from "../../shared/formats/open-workspace.ts";
import { formatProblem, isError } from "../../shared/plan/problem.ts";
import { fullId, type StepView } from "../../shared/plan/state.ts";
import { judge, withProblems } from "../../shared/plan/verdict.ts";
import { count } from "../../shared/render/text.ts";
import { baseCommit } from "../git.ts";
import { commitFiles } from "../git-history.ts";
import type { Terminal } from "../terminal.ts";
import { diskFiles, findRoot } from "../work-tree.ts";

interface CheckArgs {
  plan: string | undefined;
  base: string | undefined;
  verify: boolean;
}

export async function check(args: CheckArgs, { cwd, env }: Terminal): Promise<Report> {
  const root = findRoot(cwd);
  const head = await openWorkspace(diskFiles(root));
  const start = args.base === undefined ? undefined : baseCommit(root, args.base);
  const base = start === undefined ? undefined : await openBase(commitFiles(root, start));
  const only =
    args.plan &&
    (head.invalid.find(({ name }) => name === args.plan) ?? choosePlan(head, args.plan, undefined)).name;
  let verdict = judge(head, base, only, start);
  let ran: StepView[] | undefined;
  if (args.verify) {
    const { isVerifiable, verifySteps } = await import("../../shared/verify/steps.ts");
    const steps = verdict.changes.flatMap(({ after, finished }) => (base ? finished : (after?.steps ?? [])));
    ran = steps.filter(isVerifiable);
    verdict = withProblems(verdict, await verifySteps(ran, { cwd: root, env }));
  }

  const { passed, problems, changes } = verdict;
  const weakenings = changes.flatMap(({ before, weakenings }) => (before?.locked ? [] : weakenings));
  const errors = problems.filter(isError).length;
  const checked = count(only ? 1 : head.planFiles.length, "plan");
  return {
    lines: () => [
      ...problems.map((problem) => [formatProblem(problem)]),
      ...weakenings.map(({ place, what }) => [`${place.file}:${place.line}: weakened: ${what}`]),
      ...(ran ? [[ranText(ran, base !== undefined)]] : []),
      [`Checked ${checked}: ${count(errors, "error")}, ${count(problems.length - errors, "warning")}.`],
    ],
    data: () => ({
      passed,
      problems,
      weakenings: weakenings.map(({ place, what }) => ({ ...place, what })),
      verifyRan: ran?.map(fullId),
    }),
    ...(!passed && { exitCode: 1 }),
  };
}

const ranText = (steps: StepView[], onlyNew: boolean): string =>
  steps.length > 0
    ? `Ran the verify commands of ${count(steps.length, "done step")}.`
    : `No verify command ran: no ${onlyNew ? "newly " : ""}done step has one.`;
