import { type Edit, type StepFields, setFields, storedDependencies } from "../plan/edit.ts";
import { DEFAULT_DEPENDENCY_TYPE, type Dependency } from "../plan/model.ts";
import { idFromName } from "../plan/names.ts";
import { foreignId, idFrom, type PlanView, type StepView } from "../plan/state.ts";
import { stepWord } from "../render/command-words.ts";
import { code, line, series } from "../render/text.ts";
import { defineCommand, forceFlag, type Report, STEP } from "./command.ts";
import type { Draft } from "./draft.ts";
import { Refusal, UsageError } from "./refusal.ts";
import { stepReport } from "./step-report.ts";
import { findStep } from "./targets.ts";

const DEPS_HELP = "Steps that it waits on: a,b or a:related";
const OUTPUTS_HELP = "Files, folders or globs, with commas between them";

/** Splits at commas, but not inside the braces of a glob. */
const splitList = (text: string): string[] =>
  (text.match(/(?:\{[^{}]*\}|[^,，\n])+/g) ?? []).map((item) => item.trim()).filter(Boolean);

function parseDependencies(draft: Draft, plan: PlanView, text: string): Dependency[] {
  draft.planOption = plan.name;
  const items = splitList(text).flatMap((item) => (plan.byId.has(item) ? item : item.split(/\s+/)));
  return items.map((item) => {
    const [, word = item, type = DEFAULT_DEPENDENCY_TYPE] =
      (!plan.byId.has(item) && /^(.+):([^:]*)$/.exec(item)) || [];
    if (!/^[a-z\d]+(-[a-z\d]+)*$/i.test(type)) {
      throw new UsageError(
        line`${code(type)} is not a dependency type. Write a word such as blocks or related.`,
      );
    }
    if (draft.workspace.archive.has(foreignId(word)?.plan ?? ""))
      return { id: word, type: type.toLowerCase() };
    const step = plan.byId.get(word) ?? findStep(draft, word);
    return { id: idFrom(plan, step), type: type.toLowerCase() };
  });
}

function update(draft: Draft, step: StepView, what: string, fields: StepFields): Report {
  const after = draft.editStep(step, [setFields(step, fields)]);
  return stepReport(draft, after, [line`Set the ${what} of ${after}.`]);
}

export const add = defineCommand({
  name: "add",
  summary: "Add a step",
  writes: true,
  params: {
    name: { kind: "words", required: true, help: "What the step is" },
    id: { kind: "option", value: "ID", help: "Its id (default: made from the name)" },
    after: { kind: "option", value: "STEP", help: "The step that it follows (default: the last)" },
    deps: { kind: "option", value: "LIST", help: DEPS_HELP },
    outputs: { kind: "option", value: "LIST", help: OUTPUTS_HELP },
    notes: { kind: "option", value: "TEXT", help: "Its description" },
    phase: { kind: "option", value: "NAME", help: "The group that it belongs to" },
    verify: { kind: "option", value: "COMMAND", help: "A command that passes when it is done" },
  },
  run(args, draft) {
    const after = args.after === undefined ? undefined : findStep(draft, args.after);
    const plan = after?.plan ?? draft.plan();
    const name = args.name.trim().replace(/\s+/g, " ");
    if (!name) throw new UsageError("NAME is empty. Say what the step is.");
    const id = args.id?.trim().replace(/\s+/g, " ") || idFromName(name, plan.byId);
    const holder = plan.byId.get(id);
    if (holder) throw new Refusal(line`The id ${code(id)} belongs to ${holder}. Choose another.`);

    const fields: StepFields & { id: string } = { id, name, status: "pending" };
    if (args.deps) fields.deps = storedDependencies(parseDependencies(draft, plan, args.deps));
    if (args.outputs) fields.outputs = splitList(args.outputs);
    for (const key of ["notes", "phase", "verify"] as const) if (args[key]) fields[key] = args[key].trim();
    const index = after?.number ?? plan.steps.length;
    const added = draft.edit(plan, [{ kind: "insert", index, fields }]).steps[index] as StepView;
    return stepReport(draft, added, [line`Added ${added} with the id ${code(added.id)}.`]);
  },
});

export const remove = defineCommand({
  name: "remove",
  summary: "Take a step out of the plan",
  writes: true,
  params: { step: STEP, force: forceFlag("Also take it out of other steps' dependencies") },
  run({ step, force }, draft) {
    const dependents = step.plan.steps.filter(({ links }) => links.some((link) => link.step === step));
    if (dependents.length > 0 && !force) {
      throw new Refusal(
        line`Cannot remove ${step}: it is a dependency of ${series(dependents)}.`,
        line`To drop those dependencies too, use ${draft.hint(`remove ${stepWord(step)} --force`, step.plan)}.`,
      );
    }
    const unlink = dependents.map((dependent) =>
      setFields(dependent, {
        deps: storedDependencies(dependent.links.filter((link) => link.step !== step)),
      }),
    );
    draft.edit(step.plan, [...unlink, { kind: "remove", step: step.id }]);
    return stepReport(draft, step, [line`Removed ${step}.`]);
  },
});

export const move = defineCommand({
  name: "move",
  summary: "Change a step's place in the plan",
  writes: true,
  params: {
    step: STEP,
    to: { kind: "word", help: "Its new position" },
    after: { kind: "option", value: "STEP", help: "The step that it should follow" },
    before: { kind: "option", value: "STEP", help: "The step that it should precede" },
  },
  run({ step, to, after, before }, draft) {
    const { plan } = step;
    draft.planOption = plan.name;
    const beside = after ?? before;
    const anchor = beside === undefined ? undefined : findStep(draft, beside);
    const position = anchor
      ? anchor.number + (after && anchor !== step ? 1 : 0) - (anchor.number > step.number ? 1 : 0)
      : Number(to?.normalize("NFKC"));
    if (!plan.steps[position - 1] || (anchor && anchor.plan !== plan)) {
      throw new UsageError(
        `Give a position from 1 to ${plan.steps.length}, or a step of this plan with --after or --before.`,
      );
    }
    const moved = draft.editStep(step, [{ kind: "move", step: step.id, index: position - 1 }]);
    return stepReport(draft, moved, [line`Moved "${step.name}" to position ${moved.number}.`]);
  },
});

export const setDeps = defineCommand({
  name: "set-deps",
  summary: "Replace a step's dependencies",
  writes: true,
  params: { step: STEP, deps: { kind: "words", required: true, help: `${DEPS_HELP}; "" for none` } },
  run: ({ step, deps }, draft) =>
    update(draft, step, "dependencies", {
      deps: storedDependencies(parseDependencies(draft, step.plan, deps)),
    }),
});

export const setNotes = defineCommand({
  name: "set-notes",
  summary: "Replace a step's notes",
  writes: true,
  params: { step: STEP, notes: { kind: "words", required: true, help: 'The text; "" for none' } },
  run: ({ step, notes }, draft) => update(draft, step, "notes", { notes: notes.trim() || undefined }),
});

export const setOutputs = defineCommand({
  name: "set-outputs",
  summary: "Replace a step's outputs",
  writes: true,
  params: { step: STEP, outputs: { kind: "words", required: true, help: `${OUTPUTS_HELP}; "" for none` } },
  run: ({ step, outputs }, draft) => update(draft, step, "outputs", { outputs: splitList(outputs) }),
});

export const addComment = defineCommand({
  name: "add-comment",
  summary: "Add a dated remark to a step",
  writes: true,
  params: {
    step: STEP,
    text: { kind: "words", required: true, help: "The remark" },
    author: { kind: "option", value: "NAME", help: "Who makes it (default: you)" },
  },
  run({ step, text, author }, draft) {
    if (!text.trim()) throw new UsageError("TEXT is empty. Write the remark.");
    const comment = { date: draft.context.today, author: author ?? draft.context.actor(), text: text.trim() };
    const edit: Edit = { kind: "comment", step: step.id, comment };
    const after = draft.editStep(step, [edit]);
    return stepReport(draft, after, [line`Added a comment to ${after}.`]);
  },
});
