import { findAgain, type GivenCommand, nameOfStep, type StepName } from "../commands/given.ts";
import { ancestorsOf } from "../plan/nesting.ts";
import type { PlanFile } from "../plan/plan-file.ts";
import { blockersOf } from "../plan/state.ts";
import { assemble, type Workspace } from "../plan/workspace.ts";

// Each plan's pull request is merged by itself, so the order of two plans' commands is not kept. A command
// therefore goes by what was done in other plans when it was given, even if that has been reopened since.

/** The done steps in other plans that the commands' steps depend on. */
export function doneElsewhere(workspace: Workspace, commands: GivenCommand[]): StepName[] {
  const blockers = commands
    .flatMap(({ subject }) => (subject && findAgain(workspace, subject)) ?? [])
    .flatMap((step) =>
      [step, ...ancestorsOf(step)].flatMap(blockersOf).filter(({ plan }) => plan.path !== step.plan.path),
    );
  return [...new Set(blockers)].filter(({ status }) => status === "done").map(nameOfStep);
}

/** The plans as if these steps were done, and a function that takes that out of a later version of them. */
export function asIfDone(
  workspace: Workspace,
  names: StepName[],
): [Workspace, restore: (later: Workspace) => Workspace] {
  const open = names
    .flatMap((name) => findAgain(workspace, name) ?? [])
    .filter(({ status }) => status !== "done");
  if (open.length === 0) return [workspace, (later) => later];
  const real = new Map<PlanFile, PlanFile>();
  const planFiles = workspace.planFiles.map((file) => {
    const ids = open.flatMap(({ plan, id }) => (plan.file === file ? id : []));
    if (!file.plan || ids.length === 0) return file;
    const steps = file.plan.steps.map((step) =>
      ids.includes(step.id) ? { ...step, status: "done" as const } : step,
    );
    const supposed = { ...file, plan: { ...file.plan, steps } };
    real.set(supposed, file);
    return supposed;
  });
  return [
    assemble({ ...workspace, planFiles }),
    (later) => assemble({ ...later, planFiles: later.planFiles.map((file) => real.get(file) ?? file) }),
  ];
}
