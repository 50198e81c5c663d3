import { PLANS_FOLDER, parseProjectFile } from "../plan/project-file.ts";
import { inState } from "../plan/state.ts";
import { isArchived, planFileNamed } from "../plan/workspace.ts";
import { emitValue } from "../plan/yaml/emit.ts";
import { planHeading } from "../render/steps.ts";
import { code, type Line, line, series } from "../render/text.ts";
import { choosePlan } from "./choose-plan.ts";
import { defineCommand, type Report } from "./command.ts";
import type { Draft } from "./draft.ts";
import { quoteErased } from "./erased.ts";
import { overPlans } from "./over-plans.ts";
import { Refusal, UsageError } from "./refusal.ts";

/** The blank line keeps a branch's change to the last step from conflicting with another's session. */
export const EMPTY_LISTS = "steps: []\n\nsessions: []\n";

export const planReport = ({ name, path }: { name: string; path: string }, lines: Line[]): Report => ({
  lines: () => lines,
  data: () => ({ plan: name, path }),
});

/** Where a plan of this name goes. Refuses names that some file system, or `plan/step`, cannot hold. */
export function newPlanPath(name: string): string {
  if (!/^[\p{L}\p{N}][\p{L}\p{M}\p{N}_.-]{0,79}$/u.test(name) || /\.ya?ml$/i.test(name)) {
    throw new UsageError(
      line`${code(name)} cannot name a plan. Use up to 80 letters, digits and hyphens, with no extension.`,
    );
  }
  return `${PLANS_FOLDER}/${name}.yaml`;
}

export function refuseActive({ workspace }: Draft, name: string): void {
  const holder = planFileNamed(workspace, name);
  if (holder)
    throw new Refusal(`The plan "${holder.name}" exists already, at ${holder.path}. Rename one of the two.`);
}

export const newPlan = defineCommand({
  name: "new",
  aliases: ["新建"],
  summary: "Start an empty plan",
  namesPlan: true,
  writes: true,
  params: {
    name: { kind: "word", required: true, help: "The plan's name, which is also its file's" },
    context: { kind: "option", value: "TEXT", help: "The goal and its constraints" },
  },
  readBelow: (context) => ({ context }),
  run({ name, context = "" }, draft) {
    const path = newPlanPath(name);
    refuseActive(draft, name);
    if (isArchived(draft.workspace, name)) {
      throw new Refusal(
        line`An archived plan has that name. Choose another, or use ${draft.hint(`restore ${name}`)}.`,
      );
    }
    const fields = Object.entries({ name, created: draft.context.today, context: context.trim() });
    const head = fields
      .map(([key, value]) => `${key}:${emitValue(key, value, 0, { inline: false })}\n`)
      .join("");
    const file = parseProjectFile(path, `${head}${EMPTY_LISTS}`);
    draft.replace(undefined, file);
    draft.chosen = name;
    return planReport(file, [
      [`Created the plan "${name}".`],
      ...(draft.context.prefix === "stepsync" && draft.workspace.planFiles.length > 1
        ? [line`Commands now mean this one, until you use ${draft.hint("switch NAME")}.`]
        : []),
      line`Add a step with ${draft.hint("add NAME", file)}.`,
    ]);
  },
});

export const setContext = defineCommand({
  name: "set-context",
  spellingOf: "set",
  summary: "Replace the plan's goal and constraints, which every brief includes",
  writes: true,
  params: { context: { kind: "words", required: true, help: 'The text; "" for none' } },
  readBelow: (context) => ({ context }),
  run({ context }, draft) {
    const before = draft.plan();
    const after = draft.edit(before, [{ kind: "context", context: context.trim() }]);
    return planReport(after, [
      [`Set the context of "${after.name}".`],
      ...quoteErased("context", before.context, after.context),
    ]);
  },
});

export const list = defineCommand({
  name: "list",
  summary: "List the plans and their progress",
  params: {},
  run(_, draft) {
    const { archive } = draft.workspace;
    const active = overPlans(
      draft,
      (plan) => [planHeading(plan)],
      () => ({}),
      false,
    );
    return {
      ...active,
      lines: () => [
        ...active.lines(),
        ...(archive.size > 0 ? [line`Archived: ${series([...archive.keys()])}`] : []),
      ],
      data: () => ({ ...active.data(), archived: [...archive.keys()] }),
    };
  },
});

export const switchPlan = defineCommand({
  name: "switch",
  aliases: ["换项目"],
  summary: "Choose the plan that commands mean in this work tree",
  namesPlan: true,
  terminalOnly: true,
  params: { name: { kind: "word", help: "The plan" } },
  run({ name }, draft) {
    const plan = choosePlan(draft.workspace, name ?? draft.planOption, undefined);
    const left = draft.workspace.plans.find(
      (each) => each !== plan && each.name === draft.context.here?.plan,
    );
    const started = left ? inState(left, "in_progress") : [];
    draft.chosen = plan.name;
    return planReport(plan, [
      line`Switched to ${planHeading(plan)}`,
      ...(left && started.length > 0 ? [line`Still in progress in "${left.name}": ${series(started)}.`] : []),
    ]);
  },
});
