import { type StepFields, setFields } from "../plan/edit.ts";
import { evidenceType } from "../plan/evidence/record.ts";
import { rowsNotByLoop } from "../plan/model.ts";
import { ownedByAnother } from "../plan/next.ts";
import { idFrom, type StepView } from "../plan/state.ts";
import { stepWord } from "../render/command-words.ts";
import { evidenceLine } from "../render/evidence.ts";
import { checkpointLines, labelled, progressText } from "../render/steps.ts";
import { code, type Line, line, series } from "../render/text.ts";
import { starterOf } from "./caller.ts";
import { defineCommand, forceFlag, onceDone, type Report, STEP } from "./command.ts";
import {
  COMPLETION_FLAGS,
  type Completion,
  type CompletionFlags,
  judgeCompletion,
  judgeVerify,
} from "./completion.ts";
import type { Draft } from "./draft.ts";
import { erasedLines } from "./erased.ts";
import { stepById } from "./find-step.ts";
import { addLines } from "./lists.ts";
import { obstaclesToStart } from "./obstacles.ts";
import { Refusal, UsageError } from "./refusal.ts";
import { stepReport } from "./step-report.ts";
import { withStepWarnings } from "./warnings.ts";

export const OWNER = { kind: "option", value: "NAME", help: "Who works on it (default: you)" } as const;

export function startStep(draft: Draft, step: StepView, owner: string, force: boolean): Report {
  const { plan } = step;
  if (step.status === "done") {
    throw new Refusal(
      line`Cannot start ${step}: it is done. To work on it again, use ${draft.hint(`reopen ${stepWord(step)}`, plan)}.`,
    );
  }
  const resuming = step.status === "in_progress";
  const obstacles = obstaclesToStart(step, owner);
  if (obstacles.length > 0 && !force) {
    throw new Refusal(
      line`Cannot start ${step}.`,
      ...obstacles,
      ...draft.offerForce("start it all the same", `start ${stepWord(step)}`, plan),
    );
  }

  const fields: StepFields = force ? { hold: undefined } : {};
  if (!resuming) fields.status = "in_progress";
  if (owner && (!step.owner || ownedByAnother(step, owner))) fields.owner = owner;
  const started = draft.editStep(step, [setFields(step, fields)]);
  const lines = [
    line`${resuming ? "Resumed" : "Started"} ${started}.`,
    ...erasedLines(step, started),
    ...labelled("It is held", started.hold),
    ...checkpointLines(started.checkpoint),
  ];
  return stepReport(draft, started, lines, { owner: started.owner, checkpoint: started.checkpoint ?? null });
}

export function completeStep(
  draft: Draft,
  step: StepView,
  summary: string | undefined,
  flags: CompletionFlags,
): Report {
  if (flags.verify && flags["no-verify"]) throw new UsageError("Give --verify or --no-verify, not both.");
  if (step.status === "done") return alreadyDone(draft, step, summary?.trim(), flags);
  return recordCompletion(draft, step, summary, judgeCompletion(draft, step, flags));
}

/** Marks a step done that has been judged. */
export function recordCompletion(
  draft: Draft,
  step: StepView,
  summary: string | undefined,
  { evidence, waived: missing }: Completion,
): Report {
  const record = evidenceType.write(evidence);
  const fields: StepFields = { status: "done", checkpoint: undefined, hold: undefined, evidence: record };
  const told = withNotes(summary?.trim() || step.summary, step);
  if (told !== step.summary) fields.summary = told;
  if (missing.length > 0) fields.waived = [...step.waived, ...missing];
  const waitingOnlyOnIt = step.dependents.filter(({ waitsOn }) =>
    waitsOn.every((link) => link.step === step),
  );
  const unblock = waitingOnlyOnIt
    .filter((dependent) => dependent.status === "blocked" && !dependent.hold && dependent.plan === step.plan)
    .map((dependent) => setFields(dependent, { status: "pending" }));
  const done = draft.editStep(step, [setFields(step, fields), ...unblock]);

  const waited = ({ id }: StepView): boolean => step.plan.byId.get(id)?.state === "blocked";
  const freed = [...new Set([...done.dependents, ...done.plan.steps.filter(waited)])].filter(
    ({ state }) => state === "ready",
  );
  const named = freed.map((each) => (each.plan === done.plan ? each : line`${each} of "${each.plan.name}"`));
  const lines = [
    line`Completed ${done}.`,
    ...(fields.summary && !done.summary
      ? [line`The summary is not saved: ${done.plan.path} has no place for it.`]
      : []),
    evidenceLine({ ...done, evidence }),
    ...erasedLines(step, done),
    ...(missing.length > 0 ? [line`Waived: ${series(missing.map(code))}.`] : []),
    ...(freed.length > 0 ? [line`Now ready: ${series(named)}.`] : []),
    [`${done.plan.complete ? "🎉 " : ""}${done.plan.name}: ${progressText(done.plan)}.`],
  ];
  const ids = freed.map((each) => idFrom(done.plan, each));
  return stepReport(draft, done, lines, { freed: ids, waived: missing, evidence: evidence.level });
}

function alreadyDone(
  draft: Draft,
  step: StepView,
  summary: string | undefined,
  flags: CompletionFlags,
): Report {
  const lines = flags.verify ? verifyDone(draft, step) : [line`Nothing to do: ${step} is already done.`];
  if (summary && !step.summary.includes(summary)) {
    const instead = draft.hint(`add-comment ${stepWord(step)} TEXT`, step.plan);
    lines.push(line`This summary is not saved. To add to the step, use ${instead}.`);
  }
  return stepReport(draft, step, lines, { freed: [] });
}

function verifyDone(draft: Draft, step: StepView): Line[] {
  const { verifier } = draft.context;
  if (step.verify.length === 0)
    return [line`Nothing to do: ${step} is already done, and has no verify command.`];
  if (!verifier) return [line`Nothing to do: ${step} is already done, and only a terminal can verify it.`];
  const evidence = evidenceType.write(judgeVerify(draft, step, verifier(step)));
  const passed = line`The verify command of ${step} passed.`;
  if (step.plan.file.takes) return [passed, line`That is not saved: ${step.plan.path} has no place for it.`];
  return [passed, evidenceLine(draft.editStep(step, [setFields(step, { evidence })]))];
}

/** The decisions in a checkpoint's notes outlast it, since later steps build on them. */
export function withNotes(summary: string, { checkpoint }: Pick<StepView, "checkpoint">): string {
  return addLines(summary, rowsNotByLoop(checkpoint).join("\n")).trim();
}

export const start = defineCommand({
  name: "start",
  aliases: ["continue", "claim", "继续", "开始"],
  takesSeveral: true,
  summary: "Begin or resume a step, and show its checkpoint",
  writes: true,
  isOvertaken: onceDone,
  params: {
    step: STEP,
    owner: OWNER,
    force: forceFlag("Start it although it is blocked, held or another's"),
  },
  run: ({ step, owner, force }, draft) => startStep(draft, step, owner ?? starterOf(draft, step), force),
});

export const complete = defineCommand({
  name: "complete",
  aliases: ["done", "finish", "完成"],
  takesSeveral: true,
  summary: "Finish a step whose outputs have changed, and whose dependencies are done",
  writes: true,
  confirmable: true,
  readBelow: (summary) => ({ summary }),
  params: {
    step: STEP,
    summary: { kind: "words", help: "What was done, for later sessions" },
    ...COMPLETION_FLAGS,
  },
  run({ step, summary, ...flags }, draft) {
    refuseSlip(step, summary ?? "", "a summary");
    const { workspace } = draft;
    return withStepWarnings(workspace, step, completeStep(draft, step, summary, flags));
  },
});

export function refuseSlip(step: StepView, text: string, meant: string): void {
  if (!isSlip(step, text)) return;
  throw new UsageError(
    line`${code(text)} does not read as ${meant}. Name only steps that are there, and write options with two dashes.`,
  );
}

/** `complete 3 and 99` and `complete 3 -f` */
function isSlip({ plan, id }: StepView, summary: string): boolean {
  const words = (summary.split("\n", 1)[0] ?? "")
    .normalize("NFKC")
    .split(/[\s,&]+|\band\b/)
    .filter(Boolean);
  const isNoProse = (word: string): boolean => /^(#?\d+|-[a-z]+)$/i.test(word);
  return (
    words.some(isNoProse) && words.every((word) => isNoProse(word) || (stepById(plan, word)?.id ?? id) !== id)
  );
}
