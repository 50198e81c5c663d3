import { type Edit, setFields, storedDependencies } from "../plan/edit.ts";
import { idFromName } from "../plan/names.ts";
import { isWithin, stepsBelow } from "../plan/nesting.ts";
import { withoutBlanks } from "../plan/schema.ts";
import type { StepView } from "../plan/state.ts";
import { stepWord } from "../render/command-words.ts";
import { code, line, series } from "../render/text.ts";
import { defineCommand, forceFlag, type Options, STEP } from "./command.ts";
import { fieldParams, fieldValues, INITIAL_FIELDS } from "./field-values.ts";
import { findStep } from "./find-step.ts";
import { hasSameId } from "./given.ts";
import { Refusal, UsageError } from "./refusal.ts";
import { stepReport } from "./step-report.ts";

export const add = defineCommand({
  name: "add",
  summary: "Add a step",
  writes: true,
  // A step like it on the default branch must not be removed in its place.
  isOvertaken: (step, then, later) =>
    step?.id === then.id &&
    step.name === then.name &&
    !later.some((each) => each.name === "remove" && hasSameId(each.subject, then)),
  params: {
    name: { kind: "words", required: true, help: "What the step is" },
    id: { kind: "option", value: "ID", help: "Its id (default: made from the name)" },
    after: { kind: "option", value: "STEP", help: "The step that it follows (default: the last)" },
    ...fieldParams(INITIAL_FIELDS),
  },
  readBelow: (notes) => ({ notes }),
  run(args, draft) {
    const after = args.after === undefined ? undefined : findStep(draft, args.after);
    const options: Options = args;
    const parent = options.parent ? findStep(draft, String(options.parent)) : undefined;
    const plan = (after ?? parent)?.plan ?? draft.plan();
    const name = args.name.trim().replace(/\s+/g, " ");
    if (!name) throw new UsageError("NAME is empty. Say what the step is.");
    const id = args.id?.trim().replace(/\s+/g, " ") || idFromName(name, plan.byId);
    const holder = plan.byId.get(id);
    if (holder) throw new Refusal(line`The id ${code(id)} belongs to ${holder}. Choose another.`);

    const given = withoutBlanks(fieldValues(draft, plan, INITIAL_FIELDS, options));
    const fields = { id, name, status: "pending" as const, ...given };
    const index = after?.position ?? plan.steps.length;
    const added = draft.edit(plan, [{ kind: "insert", index, fields }]).steps[index] as StepView;
    return stepReport(draft, added, [line`Added ${added} with the id ${code(added.id)}.`]);
  },
});

export const remove = defineCommand({
  name: "remove",
  takesSeveral: true,
  summary: "Take a step out of the plan",
  writes: true,
  isOvertaken: (step) => !step,
  params: { step: STEP, force: forceFlag("Also take it out of other steps' dependencies") },
  run({ step, force }, draft) {
    if (step.children.length > 0) {
      throw new Refusal(
        line`Cannot remove ${step}: it is the parent of ${series(step.children, 10)}.`,
        line`Remove those first, or give them all up with ${draft.hint(`cancel ${stepWord(step)}`, step.plan)}.`,
      );
    }
    const dependents = step.plan.steps.filter(({ links }) => links.some((link) => link.step === step));
    if (dependents.length > 0 && !force) {
      throw new Refusal(
        line`Cannot remove ${step}: it is a dependency of ${series(dependents)}.`,
        ...draft.offerForce("drop those dependencies too", `remove ${stepWord(step)}`, step.plan),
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
    const position = anchor?.position ?? Number(to?.normalize("NFKC"));
    if (!plan.steps[position - 1] || (anchor && anchor.plan !== plan)) {
      throw new UsageError(
        `Give a position from 1 to ${plan.steps.length}, or a step of this plan with --after or --before.`,
      );
    }
    const family = [step, ...stepsBelow(step)];
    const others = plan.steps.filter((each) => each !== step && !isWithin(each, step));
    const edge = anchor && (after ? lastOfFamily(anchor, step) + 1 : anchor.position);
    const follower = edge ? others.find((each) => each.position >= edge) : others[position - 1];
    let now = plan;
    for (const { id } of family) {
      const rest = now.steps.filter((each) => each.id !== id);
      const index = follower ? rest.findIndex((each) => each.id === follower.id) : rest.length;
      now = draft.edit(now, [{ kind: "move", step: id, index }]);
    }
    const moved = now.byId.get(step.id) as StepView;
    const parts = family.length > 1 ? ", with its parts" : "";
    return stepReport(draft, moved, [line`Moved "${step.name}" to position ${moved.position}${parts}.`]);
  },
});

/** The position that "after a step" means: past its parts, unless `moving` is one of them. */
const lastOfFamily = (anchor: StepView, moving: StepView): number =>
  isWithin(moving, anchor)
    ? anchor.position
    : Math.max(anchor.position, ...stepsBelow(anchor).map(({ position }) => position));

export const addComment = defineCommand({
  name: "add-comment",
  summary: "Add a dated remark to a step",
  writes: true,
  params: {
    step: STEP,
    text: { kind: "words", required: true, help: "The remark" },
    author: { kind: "option", value: "NAME", help: "Who makes it (default: you)" },
  },
  readBelow: (text) => ({ text }),
  run({ step, text, author }, draft) {
    if (!text.trim()) throw new UsageError("TEXT is empty. Write the remark.");
    const comment = { date: draft.context.today, author: author ?? draft.context.actor(), text: text.trim() };
    const edit: Edit = { kind: "comment", step: step.id, comment };
    const after = draft.editStep(step, [edit]);
    return stepReport(draft, after, [line`Added a comment to ${after}.`]);
  },
});
