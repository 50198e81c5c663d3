import { type Edit, type StepFields, setFields } from "../plan/edit.ts";
import { ownedByAnother } from "../plan/next.ts";
import { missingOutputs } from "../plan/outputs.ts";
import { idFrom, inState, type StepView } from "../plan/state.ts";
import { stepWord } from "../render/command-words.ts";
import { CHECKPOINT_PARTS, checkpointLines, progressText } from "../render/steps.ts";
import { code, type Line, line, type Span, series, shorten } from "../render/text.ts";
import { defineCommand, forceFlag, type Report, STEP } from "./command.ts";
import type { Draft } from "./draft.ts";
import { Refusal, UsageError } from "./refusal.ts";
import { stepReport } from "./step-report.ts";

export const OWNER = { kind: "option", value: "NAME", help: "Who works on it (default: you)" } as const;

const unfinishedDependencies = ({ waitsOn }: StepView): Span[] =>
  line`It waits on ${series(waitsOn.map(({ id, step }) => (step ? line`${step}${step.state === "canceled" ? ", which is canceled" : ""}` : code(id))))}.`;

export function startStep(draft: Draft, step: StepView, owner: string, force: boolean): Report {
  const { plan } = step;
  if (step.status === "done") {
    throw new Refusal(
      line`Cannot start ${step}: it is done. To work on it again, use ${draft.hint(`reopen ${stepWord(step)}`, plan)}.`,
    );
  }
  const resuming = step.status === "in_progress";
  const busy = inState(plan, "in_progress");
  const obstacles: Line[] = [];
  if (ownedByAnother(step, owner)) obstacles.push(line`It belongs to ${step.owner}.`);
  if (step.status === "canceled") obstacles.push(["It is canceled."]);
  if (!resuming && step.hold) obstacles.push(line`It is held: ${step.hold}`);
  if (!resuming && step.waitsOn.length > 0) obstacles.push(unfinishedDependencies(step));
  if (!resuming && busy.length >= (plan.maxInProgress ?? Number.POSITIVE_INFINITY)) {
    obstacles.push(
      line`The plan allows ${plan.maxInProgress ?? 0} in progress at a time, and has ${series(busy)}.`,
    );
  }
  if (obstacles.length > 0 && !force) {
    const anyway = draft.hint(`start ${stepWord(step)} --force`, plan);
    throw new Refusal(
      line`Cannot start ${step}.`,
      ...obstacles,
      line`To start it all the same, use ${anyway}.`,
    );
  }

  const fields: StepFields = { hold: undefined };
  if (!resuming) fields.status = "in_progress";
  if (owner && (!step.owner || ownedByAnother(step, owner))) fields.owner = owner;
  const started = draft.editStep(step, [setFields(step, fields)]);
  const lines = [
    line`${resuming ? "Resumed" : "Started"} ${started}.`,
    ...checkpointLines(started.checkpoint),
  ];
  return stepReport(draft, started, lines, { owner: started.owner, checkpoint: started.checkpoint ?? null });
}

export function completeStep(
  draft: Draft,
  step: StepView,
  summary: string | undefined,
  force: boolean,
): Report {
  if (step.status === "done")
    return stepReport(draft, step, [line`Nothing to do: ${step} is already done.`], { freed: [] });
  const missing = missingOutputs(draft.files, step);
  const obstacles: Line[] = [];
  if (missing.length > 0) obstacles.push(line`Outputs are missing: ${series(missing.map(code))}.`);
  if (step.waitsOn.length > 0) obstacles.push(unfinishedDependencies(step));
  if (step.status === "canceled") obstacles.push(["It is canceled."]);
  if (obstacles.length > 0 && !force) {
    const anyway = draft.hint(`complete ${stepWord(step)} --force`, step.plan);
    const fix =
      step.plan.locked && missing.length > 0
        ? ["Add the missing work first."]
        : line`Finish that first, or override with ${anyway}.`;
    throw new Refusal(line`Cannot complete ${step}.`, ...obstacles, fix);
  }

  const fields: StepFields = { status: "done", checkpoint: undefined, hold: undefined };
  if (summary?.trim()) fields.summary = summary.trim();
  if (missing.length > 0) fields.waived = [...step.waived, ...missing];
  const lastBlocker = step.dependents.filter(({ waitsOn }) => waitsOn.every((link) => link.step === step));
  const unblock = lastBlocker
    .filter((dependent) => dependent.status === "blocked" && dependent.plan === step.plan)
    .map((dependent) => setFields(dependent, { status: "pending" }));
  const done = draft.editStep(step, [setFields(step, fields), ...unblock]);

  const freed = done.dependents.filter(({ state }) => state === "ready");
  const named = freed.map((each) => (each.plan === done.plan ? each : line`${each} of "${each.plan.name}"`));
  const lines = [
    line`Completed ${done}.`,
    ...(fields.summary && !done.summary
      ? [line`The summary is not saved: ${done.plan.path} has no place for it.`]
      : []),
    ...(missing.length > 0 ? [line`Waived: ${series(missing.map(code))}.`] : []),
    ...(freed.length > 0 ? [line`Now ready: ${series(named)}.`] : []),
    [`${done.plan.complete ? "🎉 " : ""}${done.plan.name}: ${progressText(done.plan)}.`],
  ];
  const ids = freed.map((each) => idFrom(done.plan, each));
  return stepReport(draft, done, lines, { freed: ids, waived: missing });
}

export const start = defineCommand({
  name: "start",
  aliases: ["continue", "继续", "开始"],
  summary: "Begin or resume a step, and show its checkpoint",
  writes: true,
  params: {
    step: STEP,
    owner: OWNER,
    force: forceFlag("Start it although it is blocked, held or another's"),
  },
  run: ({ step, owner, force }, draft) => startStep(draft, step, owner ?? draft.context.actor(), force),
});

export const complete = defineCommand({
  name: "complete",
  aliases: ["done", "完成"],
  summary: "Finish a step whose outputs exist and whose dependencies are done",
  writes: true,
  params: {
    step: STEP,
    summary: { kind: "words", help: "What was done, for later sessions" },
    force: forceFlag("Skip the checks, and record missing outputs as waived"),
  },
  run: ({ step, summary, force }, draft) => completeStep(draft, step, summary, force),
});

export const save = defineCommand({
  name: "save",
  aliases: ["checkpoint", "保存"],
  summary: "Record where a step in progress stands",
  writes: true,
  params: {
    step: STEP,
    done: { kind: "option", value: "TEXT", help: "What is finished" },
    remaining: { kind: "option", value: "TEXT", help: "What is left" },
    notes: { kind: "option", value: "TEXT", help: "Decisions and pitfalls" },
    summary: {
      kind: "option",
      value: "TEXT",
      help: "The entry for the plan's sessions (default: what is finished)",
    },
    merge: { kind: "flag", help: "Add to the checkpoint instead of replacing the parts given" },
  },
  run(args, draft) {
    const { step } = args;
    if (step.status !== "in_progress") {
      const first = draft.hint(`${step.status === "done" ? "reopen" : "start"} ${stepWord(step)}`, step.plan);
      throw new Refusal(line`Cannot save ${step}: it is not in progress. First use ${first}.`);
    }
    const given = CHECKPOINT_PARTS.flatMap(([part]) =>
      args[part] === undefined ? [] : [[part, args[part].trim()] as const],
    );
    if (given.length === 0)
      throw new UsageError(
        line`There is nothing to save. Give ${code("--done")}, ${code("--remaining")} or ${code("--notes")}.`,
      );

    const kept = Object.fromEntries(Object.entries(step.checkpoint ?? {}).filter(([, text]) => text));
    const parts = given.map(([part, text]) => [part, args.merge ? addLines(kept[part], text) : text]);
    // A checkpoint typed as bare text is read as notes, and has to be written out as such.
    const checkpoint = {
      ...(step.checkpoint?.done || step.checkpoint?.remaining ? {} : kept),
      ...Object.fromEntries(parts),
    };
    const gist = (given[0]?.[1] ?? "").replace(/^[-*] +/gm, "").replace(/\n+/g, "; ");
    const session = {
      date: draft.context.today,
      summary: args.summary?.trim() || `${step.name}: ${shorten(gist, 200)}`,
    };
    const edits: Edit[] = [setFields(step, { checkpoint }), { kind: "session", session }];
    const saved = draft.editStep(step, edits);
    return stepReport(draft, saved, [line`Saved a checkpoint for ${saved}.`], {
      checkpoint: saved.checkpoint ?? null,
    });
  },
});

function addLines(old: string | undefined, text: string): string {
  const rows = old ? old.split("\n") : [];
  const known = new Set(rows);
  return [...rows, ...text.split("\n").filter((row) => !known.has(row))].join("\n");
}
