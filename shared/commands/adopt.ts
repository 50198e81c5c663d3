import { setFields } from "../plan/edit.ts";
import { adoptingSteps } from "../plan/issue-numbers.ts";
import { parseIssueNumber } from "../plan/model.ts";
import { idFromName } from "../plan/names.ts";
import type { StepView } from "../plan/state.ts";
import { code, line } from "../render/text.ts";
import { defineCommand } from "./command.ts";
import type { Draft } from "./draft.ts";
import { findStep } from "./find-step.ts";
import { UsageError } from "./refusal.ts";
import { stepReport } from "./step-report.ts";

export function issueToAdopt(written: string | undefined): number {
  const number = parseIssueNumber(written ?? "");
  if (number) return number;
  const cause = written ? line`${code(written)} is not an issue's number.` : "ISSUE is missing.";
  throw new UsageError(line`${cause} Give one such as ${code("12")}.`);
}

/** On GitHub, the host fills in the number and the title first, so that a later run gives the same step. */
export const adopt = defineCommand({
  name: "adopt",
  summary: "Make an existing issue a step",
  writes: true,
  params: {
    issue: { kind: "word", help: "Its number (default: the issue that you comment on)" },
    name: { kind: "words", help: "What the step is (default: the issue's title)" },
    after: { kind: "option", value: "STEP", help: "The step that it follows (default: the last)" },
    step: { kind: "option", value: "STEP", help: "Give the issue to this step, and add none" },
  },
  run(args, draft) {
    const issue = issueToAdopt(args.issue);
    const holder = adoptingSteps(draft.workspace.plans).get(issue);
    if (holder && args.step === undefined)
      return stepReport(draft, holder, [line`Nothing to do: issue ${issue} is ${holder} already.`]);

    const taker = args.step === undefined ? undefined : findStep(draft, args.step);
    const step = taker
      ? draft.editStep(taker, [setFields(taker, { issue })])
      : insertStep(draft, issue, args.name, args.after);
    return stepReport(draft, step, [line`Adopted issue ${issue} as ${step} with the id ${code(step.id)}.`]);
  },
});

function insertStep(draft: Draft, issue: number, title = "", follows?: string): StepView {
  const name = title.trim().replace(/\s+/g, " ");
  if (!name)
    throw new UsageError(line`Only GitHub knows the issue's title. Add ${code("--remote")}, or give a NAME.`);
  const after = follows === undefined ? undefined : findStep(draft, follows);
  const plan = after?.plan ?? draft.plan();
  const index = after?.position ?? plan.steps.length;
  const fields = { id: idFromName(name, plan.byId), name, status: "pending" as const, issue };
  return draft.edit(plan, [{ kind: "insert", index, fields }]).steps[index] as StepView;
}
