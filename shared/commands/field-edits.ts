import { type Edit, type StepFields, setFields, storedDependencies } from "../plan/edit.ts";
import { splitList } from "../plan/path-lists.ts";
import type { StepView } from "../plan/state.ts";
import { line } from "../render/text.ts";
import { defineCommand, type Report, STEP } from "./command.ts";
import type { Draft } from "./draft.ts";
import { DEPS_HELP, OUTPUTS_HELP, parseDependencies } from "./lists.ts";
import { UsageError } from "./refusal.ts";
import { stepReport } from "./step-report.ts";

function update(draft: Draft, step: StepView, what: string, fields: StepFields): Report {
  const after = draft.editStep(step, [setFields(step, fields)]);
  return stepReport(draft, after, [line`Set the ${what} of ${after}.`]);
}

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
  readBelow: (notes) => ({ notes }),
  run: ({ step, notes }, draft) => update(draft, step, "notes", { notes: notes.trim() || undefined }),
});

export const setOutputs = defineCommand({
  name: "set-outputs",
  summary: "Replace a step's outputs",
  writes: true,
  params: {
    step: STEP,
    outputs: { kind: "words", list: true, required: true, help: `${OUTPUTS_HELP}; "" for none` },
  },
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
  readBelow: (text) => ({ text }),
  run({ step, text, author }, draft) {
    if (!text.trim()) throw new UsageError("TEXT is empty. Write the remark.");
    const comment = { date: draft.context.today, author: author ?? draft.context.actor(), text: text.trim() };
    const edit: Edit = { kind: "comment", step: step.id, comment };
    const after = draft.editStep(step, [edit]);
    return stepReport(draft, after, [line`Added a comment to ${after}.`]);
  },
});
