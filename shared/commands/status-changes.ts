import { type StepFields, setFields } from "../plan/edit.ts";
import { evidenceType, rejecting } from "../plan/evidence/record.ts";
import { NO } from "../plan/field-types.ts";
import { parseStatus, type Status, type Step } from "../plan/model.ts";
import { ancestorsOf } from "../plan/nesting.ts";
import { unknownStatus } from "../plan/read.ts";
import { isClosed, type StepView } from "../plan/state.ts";
import { stepWord } from "../render/command-words.ts";
import { labelled } from "../render/steps.ts";
import { type Line, line, series, stateName } from "../render/text.ts";
import { starterOf } from "./caller.ts";
import { choosePlan } from "./choose-plan.ts";
import { type Command, defineCommand, onceDone, type Report, STEP } from "./command.ts";
import type { CompletionFlags } from "./completion.ts";
import type { Draft } from "./draft.ts";
import { orEndClaim } from "./end-claim.ts";
import { erasedLines } from "./erased.ts";
import { type GivenCommand, hasSameId } from "./given.ts";
import { completeStep, refuseSlip, startStep } from "./progress.ts";
import { Refusal, UsageError } from "./refusal.ts";
import { stepReport } from "./step-report.ts";

function change(draft: Draft, step: StepView, verb: string, fields: StepFields): Report {
  const { status, ...others } = fields;
  const after = draft.editStep(step, [setFields(step, status === step.status ? others : fields)]);
  if (after === step)
    return stepReport(draft, step, [
      line`Nothing to do: ${step} is ${stateName(step.state)}.`,
      ...sharedFrom(step),
      ...(step.status === "in_progress"
        ? [line`To undo its start, use ${draft.hint(`set-status ${stepWord(step)} pending`, step.plan)}.`]
        : []),
    ]);
  const lines: Line[] = [line`${verb} ${after}.`, ...erasedLines(step, after)];
  if (after.state === "ready" || after.state === "blocked")
    lines.push([`It is ${after.state}${after.owner && `, and belongs to ${after.owner}`}.`]);
  const waiting = after.dependents.filter((dependent) => !isClosed(dependent));
  if (after.state === "canceled" && waiting.length > 0) {
    lines.push(
      line`A canceled step is not done, so these wait until their dependencies are changed: ${series(waiting)}.`,
    );
  }
  return stepReport(draft, after, lines);
}

/** Names the step above whose hold, deferral or cancellation this one shares. */
function sharedFrom(step: StepView): Line[] {
  const source = ancestorsOf(step).find(({ stored }) =>
    step.state === "held" ? stored.hold : step.state !== step.status && stored.status === step.state,
  );
  return source ? [line`It is part of ${source}, which is ${step.state}.`] : [];
}

function refuseIfClosed(draft: Draft, step: StepView, verb: string, allowed?: Status): void {
  if (!isClosed(step) || step.state === allowed) return;
  throw new Refusal(
    line`Cannot ${verb} ${step}: it is ${step.state}. First use ${draft.hint(`reopen ${stepWord(step)}`, step.plan)}.`,
  );
}

/**
 * Every command's way back from done is this one. Evidence and waivers hold for one completion only, and
 * the work that they stood for is rejected, so that it does not pass again.
 */
export const backTo = (step: Step, status: Status): StepFields => ({
  status,
  ...(step.status === "done" && {
    waived: undefined,
    evidence: evidenceType.write(rejecting(step.evidence)),
  }),
});

const reopenStep = (draft: Draft, step: StepView): Report =>
  change(
    draft,
    step,
    "Reopened",
    isClosed(step) || step.status === "deferred" ? backTo(step, "pending") : {},
  );

function deferStep(draft: Draft, step: StepView): Report {
  refuseIfClosed(draft, step, "defer");
  return change(draft, step, "Deferred", backTo(step, "deferred"));
}

function cancelStep(draft: Draft, step: StepView): Report {
  refuseIfClosed(draft, step, "cancel", "canceled");
  return change(draft, step, "Canceled", { status: "canceled" });
}

/** A change of status that may come with a reason, which is kept as a dated remark on the step. */
const withReason = (
  grammar: Pick<Command, "name" | "aliases" | "summary">,
  verb: string,
  act: (draft: Draft, step: StepView) => Report,
): Command =>
  defineCommand({
    ...grammar,
    writes: true,
    takesSeveral: true,
    params: { step: STEP, reason: { kind: "words", help: "Why, kept as a remark on the step" } },
    readBelow: (reason) => ({ reason }),
    run({ step, reason = "" }, draft) {
      refuseSlip(step, reason, "a reason");
      const before = draft.workspace;
      const report = act(draft, step);
      if (!reason.trim()) return report;
      const saves = draft.workspace !== before && !step.plan.file.takes;
      if (saves) {
        const { today: date, actor } = draft.context;
        const comment = { date, author: actor(), text: `${verb}: ${reason.trim()}` };
        draft.edit(choosePlan(draft.workspace, step.plan.name, undefined), [
          { kind: "comment", step: step.id, comment },
        ]);
      }
      const said = saves ? labelled("Reason", reason.trim()) : [["The reason is not saved."]];
      return { ...report, lines: () => [...report.lines(), ...said] };
    },
  });

export const reopen = withReason(
  { name: "reopen", summary: "Make a done, canceled or deferred step pending again" },
  "Reopened",
  reopenStep,
);

const endsHold = ({ name, options }: GivenCommand): boolean =>
  name === "hold" || (name === "release" && !options.claim) || "hold" in options || options.field === "hold";

export const hold = defineCommand({
  name: "hold",
  aliases: ["block", "pause"],
  takesSeveral: true,
  summary: "Keep a step from starting, and say why",
  writes: true,
  // One that is still in force is refused, so that its giver hears of the completion.
  isOvertaken: (step, then, later) =>
    onceDone(step) && later.some((each) => hasSameId(each.subject, then) && endsHold(each)),
  params: { step: STEP, reason: { kind: "words", required: true, help: "What it waits for" } },
  readBelow: (reason) => ({ reason }),
  run({ step, reason }, draft) {
    refuseIfClosed(draft, step, "hold");
    if (NO.test(reason.trim())) throw new UsageError("That is no reason. Say what the step waits for.");
    const stop = step.status === "in_progress" || step.status === "deferred" ? backTo(step, "pending") : {};
    return change(draft, step, "Held", { ...stop, hold: reason.trim() });
  },
});

export const release = orEndClaim(
  withReason(
    { name: "release", aliases: ["unblock"], summary: "Lift a step's hold" },
    "Released",
    (draft, step) => change(draft, step, "Released", { hold: undefined }),
  ),
);

export const defer = withReason(
  { name: "defer", summary: "Put a step off; it still counts toward the total" },
  "Deferred",
  deferStep,
);

export const cancel = withReason(
  { name: "cancel", summary: "Give a step up; it leaves the total" },
  "Canceled",
  cancelStep,
);

/** Gives a step the status that `word` names, under the rules of the matching command. */
export function changeStatus(
  draft: Draft,
  step: StepView,
  word: string,
  owner: string | undefined,
  flags: CompletionFlags,
): Report {
  const status = parseStatus(word);
  if (!status) throw new UsageError(unknownStatus(word).join(" "));
  if (status === "in_progress")
    return startStep(draft, step, owner ?? starterOf(draft, step), flags.force === true);
  if (status === "done") return completeStep(draft, step, undefined, flags);
  if (status === "deferred") return deferStep(draft, step);
  if (status === "canceled") return cancelStep(draft, step);
  return change(draft, step, "Reset", backTo(step, status));
}
