import { resolve } from "node:path";
import type { Report } from "../../shared/commands/command.ts";
import { type Draft, refuseWeakening } from "../../shared/commands/draft.ts";
import { newPlanPath } from "../../shared/commands/plans.ts";
import { Refusal, UsageError } from "../../shared/commands/refusal.ts";
import { isFromPlanMode } from "../../shared/formats/reading.ts";
import type { SourceFile } from "../../shared/formats/source-file.ts";
import { storedPlan } from "../../shared/formats/stepsync.ts";
import { checkSize } from "../../shared/plan/files.ts";
import { idFromName } from "../../shared/plan/names.ts";
import type { PlanFile } from "../../shared/plan/plan-file.ts";
import { formatProblem, isError, UnreadableFile } from "../../shared/plan/problem.ts";
import { parseProjectFile } from "../../shared/plan/project-file.ts";
import type { PlanView } from "../../shared/plan/state.ts";
import { isArchived, planFileNamed } from "../../shared/plan/workspace.ts";
import { emitDocument } from "../../shared/plan/yaml/emit.ts";
import { quoted } from "../../shared/render/command-words.ts";
import { code, count, line, series } from "../../shared/render/text.ts";
import { keepChoice } from "../chosen-plan.ts";
import { findFile } from "../given-file.ts";
import { changePlans } from "../local.ts";
import type { Terminal } from "../terminal.ts";
import { findRoot } from "../work-tree.ts";

interface ImportArgs {
  file: string | undefined;
  name: string | undefined;
  plan: string | undefined;
  from: string | undefined;
  tag: string | undefined;
  replace: boolean;
}

export async function importPlan(args: ImportArgs, terminal: Terminal): Promise<Report> {
  if (!args.file)
    throw new UsageError(
      line`FILE is missing. Write ${code("stepsync import FILE")}, or add ${code("--issues")}.`,
    );
  const source = await findFile(args.file, args.from, args.tag, terminal.cwd).read();
  if (source.problems.some(isError)) throw new UnreadableFile(...source.problems.filter(isError));
  // Plan mode names its files at random.
  const fromPlanMode = isFromPlanMode(resolve(terminal.cwd, args.file));
  const title = source.plan.title.replace(/^(implementation )?plan\s*[:：–—-]\s*/i, "");
  const name =
    args.name ?? args.plan ?? (fromPlanMode ? idFromName(title, new Set()) : source.ownName || source.name);
  // Our own YAML is taken as it is, comments and all.
  const text = source.asYaml ?? emitDocument(storedPlan({ ...source.plan, title: titleOf(source, name) }));

  const root = findRoot(terminal.cwd);
  const { plan, next, chosen, isMeant } = await changePlans(root, terminal, (draft) => {
    const old = fileToReplace(draft, name, args.replace);
    const path = old?.path ?? newPlanPath(name);
    checkSize(path, Buffer.byteLength(text));
    const plan = install(draft, old, parseProjectFile(path, text));
    // As after `new`, since the work on it is about to begin.
    if (fromPlanMode && draft.workspace.planFiles.length > 1) draft.chosen = plan.name;
    const { chosen, context, workspace } = draft;
    const isMeant = workspace.planFiles.length === 1 || (chosen ?? context.here?.plan) === plan.name;
    return { plan, next: draft.hint("status", plan), chosen, isMeant };
  });
  if (chosen) keepChoice(root, chosen);

  const { format, problems, dropped } = source;
  const leftOut = source.leftOut();
  const steps = plan.steps.length;
  const edges = plan.steps.reduce((sum, step) => sum + step.deps.length, 0);
  const dependencies = `${edges} ${edges === 1 ? "dependency" : "dependencies"}`;
  return {
    lines: () => [
      [
        `Imported ${args.file} (${format}) as ${plan.path}: ${count(steps, "step")}, ${plan.done} done, ${dependencies}.`,
      ],
      ...problems.map((problem) => [formatProblem(problem)]),
      ...(leftOut.length > 0 ? [line`Not carried over: ${series(leftOut, 40)}.`] : []),
      line`See it with ${next}.`,
      ...(isMeant
        ? []
        : [
            line`There are several plans. To have commands mean this one, use ${code(`stepsync switch ${quoted(plan.name)}`)}.`,
          ]),
    ],
    data: () => ({
      plan: plan.name,
      path: plan.path,
      format,
      steps,
      done: plan.done,
      edges,
      dropped,
      leftOut,
      problems,
    }),
  };
}

/** A file with no title of its own goes by the plan's name. */
const titleOf = ({ plan, name, ownName }: SourceFile, newName: string): string =>
  plan.title === name && !ownName ? newName : plan.title;

function fileToReplace({ workspace }: Draft, name: string, replace: boolean): PlanFile | undefined {
  const another = line`choose another name with ${code("--name NAME")}`;
  if (isArchived(workspace, name))
    throw new Refusal(line`An archived plan is called "${name}", so ${another}.`);
  const old = planFileNamed(workspace, name);
  if (old && old.format !== "project")
    throw new Refusal(
      line`"${old.name}" is read from ${old.path}. Take that out of "sources", or ${another}.`,
    );
  if (old && !replace)
    throw new Refusal(
      line`${old.path} exists already. Overwrite it with ${code("--replace")}, or ${another}.`,
    );
  return old;
}

function install(draft: Draft, old: PlanFile | undefined, file: PlanFile): PlanView {
  const before = draft.workspace.plans.find((plan) => plan.file === old);
  draft.replace(old, file);
  const after = draft.workspace.plans.find((plan) => plan.file === file);
  if (!after)
    throw new UnreadableFile(...draft.workspace.problems.filter((problem) => problem.file === file.path));
  if (before) refuseWeakening(before, after);
  return after;
}
