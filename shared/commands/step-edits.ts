import { type StepFields, setFields, storedDependencies } from "../plan/edit.ts";
import { idFromName } from "../plan/names.ts";
import { splitList } from "../plan/path-lists.ts";
import { idFrom, type StepView } from "../plan/state.ts";
import { stepWord } from "../render/command-words.ts";
import { code, line, series } from "../render/text.ts";
import { defineCommand, forceFlag, STEP } from "./command.ts";
import { findStep } from "./find-step.ts";
import { DEPS_HELP, OUTPUTS_HELP, parseDependencies } from "./lists.ts";
import { Refusal, UsageError } from "./refusal.ts";
import { stepReport } from "./step-report.ts";

export const add = defineCommand({
  name: "add",
  summary: "Add a step",
  writes: true,
  isOvertaken: (step, { id, name }) => step?.id === id && step.name === name,
  params: {
    name: { kind: "words", required: true, help: "What the step is" },
    id: { kind: "option", value: "ID", help: "Its id (default: made from the name)" },
    after: { kind: "option", value: "STEP", help: "The step that it follows (default: the last)" },
    deps: { kind: "option", value: "LIST", help: DEPS_HELP },
    outputs: { kind: "option", value: "LIST", help: OUTPUTS_HELP },
    notes: { kind: "option", value: "TEXT", help: "Its description" },
    phase: { kind: "option", value: "NAME", help: "The group that it belongs to" },
    parent: { kind: "option", value: "STEP", help: "The step that it is part of" },
    verify: { kind: "option", value: "COMMAND", help: "A command that passes when it is done" },
  },
  readBelow: (notes) => ({ notes }),
  run(args, draft) {
    const after = args.after === undefined ? undefined : findStep(draft, args.after);
    const parent = args.parent === undefined ? undefined : findStep(draft, args.parent);
    const plan = (after ?? parent)?.plan ?? draft.plan();
    const name = args.name.trim().replace(/\s+/g, " ");
    if (!name) throw new UsageError("NAME is empty. Say what the step is.");
    const id = args.id?.trim().replace(/\s+/g, " ") || idFromName(name, plan.byId);
    const holder = plan.byId.get(id);
    if (holder) throw new Refusal(line`The id ${code(id)} belongs to ${holder}. Choose another.`);

    const fields: StepFields & { id: string } = { id, name, status: "pending" };
    if (parent) fields.parent = idFrom(plan, parent);
    if (args.deps) fields.deps = storedDependencies(parseDependencies(draft, plan, args.deps));
    if (args.outputs) fields.outputs = splitList(args.outputs);
    for (const key of ["notes", "phase", "verify"] as const) if (args[key]) fields[key] = args[key].trim();
    const index = after?.position ?? plan.steps.length;
    const added = draft.edit(plan, [{ kind: "insert", index, fields }]).steps[index] as StepView;
    return stepReport(draft, added, [line`Added ${added} with the id ${code(added.id)}.`]);
  },
});

export const remove = defineCommand({
  name: "remove",
  summary: "Take a step out of the plan",
  writes: true,
  isOvertaken: (step) => !step,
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
    if ([to, after, before].filter((place) => place !== undefined).length > 1)
      throw new UsageError("Give only one of a position, --after and --before.");
    const { plan } = step;
    draft.planOption = plan.name;
    const beside = after ?? before;
    const anchor = beside === undefined ? undefined : findStep(draft, beside);
    const position = anchor ? positionBeside(step, anchor, Boolean(after)) : Number(to?.normalize("NFKC"));
    if (!plan.steps[position - 1] || (anchor && anchor.plan !== plan)) {
      throw new UsageError(
        `Give a position from 1 to ${plan.steps.length}, or a step of this plan with --after or --before.`,
      );
    }
    const moved = draft.editStep(step, [{ kind: "move", step: step.id, index: position - 1 }]);
    return stepReport(draft, moved, [line`Moved "${step.name}" to position ${moved.position}.`]);
  },
});

function positionBeside(step: StepView, anchor: StepView, follows: boolean): number {
  if (anchor === step) return step.position;
  // Taking the step out moves those below it up by one.
  const position = anchor.position > step.position ? anchor.position - 1 : anchor.position;
  return follows ? position + 1 : position;
}
