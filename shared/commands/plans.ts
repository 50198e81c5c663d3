import { posix } from "node:path";
import { ARCHIVE_FOLDER, PLANS_FOLDER, parseProjectFile } from "../plan/project-file.ts";
import { inState } from "../plan/state.ts";
import { isArchived, planFileNamed, sameName } from "../plan/workspace.ts";
import { emitValue } from "../plan/yaml/emit.ts";
import { quoted } from "../render/command-words.ts";
import { planHeading } from "../render/steps.ts";
import { code, count, type Line, line, series } from "../render/text.ts";
import { defineCommand, forceFlag, type Report } from "./command.ts";
import { type Draft, refuseWeakening } from "./draft.ts";
import { Refusal, UsageError } from "./refusal.ts";
import { choosePlan, invalidLines } from "./targets.ts";
import { overPlans } from "./views.ts";

/** The blank line keeps a branch's change to the last step from conflicting with another's session. */
export const EMPTY_LISTS = "steps: []\n\nsessions: []\n";

const planReport = ({ name, path }: { name: string; path: string }, lines: Line[]): Report => ({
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

function refuseActive({ workspace }: Draft, name: string): void {
  const holder = planFileNamed(workspace, name);
  if (holder)
    throw new Refusal(`The plan "${holder.name}" exists already, at ${holder.path}. Rename one of the two.`);
}

export const newPlan = defineCommand({
  name: "new",
  aliases: ["新建"],
  summary: "Start an empty plan",
  writes: true,
  params: {
    name: { kind: "word", required: true, help: "The plan's name, which is also its file's" },
    context: { kind: "option", value: "TEXT", help: "The goal and its constraints" },
  },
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
      line`Add a step with ${draft.hint("add NAME", file)}.`,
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

export const archive = defineCommand({
  name: "archive",
  aliases: ["归档"],
  summary: "Move a plan to archive/",
  writes: true,
  params: {
    name: { kind: "word", help: "The plan" },
    force: forceFlag("Archive it although steps are unfinished"),
  },
  run({ name, force }, draft) {
    draft.planOption = name ?? draft.planOption;
    const plan = draft.plan();
    if (plan.file.format !== "project")
      throw new Refusal(`"${plan.name}" is read from ${plan.path}. Take it out of "sources" instead.`);
    const taken = draft.workspace.archive.get(plan.name);
    if (taken) throw new Refusal(`${taken.path} exists already. Rename one of the two.`);
    refuseWeakening(plan, undefined);
    if (plan.done < plan.total && !force) {
      const anyway = draft.hint(`archive ${quoted(plan.name)} --force`);
      throw new Refusal(
        line`"${plan.name}" has ${count(plan.total - plan.done, "unfinished step")}. To archive it all the same, use ${anyway}.`,
      );
    }
    const path = `${ARCHIVE_FOLDER}/${posix.basename(plan.path)}`;
    draft.write(path, plan.file.text);
    draft.replace(
      plan.file,
      undefined,
      new Map(draft.workspace.archive).set(plan.name, { path, load: () => plan.file }),
    );
    return planReport({ name: plan.name, path }, [
      [`Archived the plan "${plan.name}".`],
      line`${draft.hint(`restore ${quoted(plan.name)}`)} brings it back.`,
    ]);
  },
});

export const restore = defineCommand({
  name: "restore",
  summary: "Bring a plan back from archive/",
  writes: true,
  params: { name: { kind: "word", help: "The plan" } },
  run({ name: given }, draft) {
    const archive = new Map(draft.workspace.archive);
    const names = [...archive.keys()];
    const wanted =
      given ??
      draft.planOption ??
      names.find((each) => names.length === 1 || each === draft.context.here?.plan);
    const name = names.find((each) => sameName(each, wanted ?? ""));
    const archived = archive.get(name ?? "")?.load();
    if (name === undefined || !archived) {
      throw new UsageError(
        names.length > 0 ? line`Name an archived plan: ${series(names.map(code))}.` : "No plan is archived.",
      );
    }
    refuseActive(draft, name);
    if (!archived.plan) throw new UsageError(...invalidLines(archived));
    const path = `${PLANS_FOLDER}/${posix.basename(archived.path)}`;
    draft.write(archive.get(name)?.path ?? archived.path, undefined);
    archive.delete(name);
    draft.replace(undefined, parseProjectFile(path, archived.text), archive);
    return planReport({ name, path }, [[`Restored the plan "${name}".`]]);
  },
});
