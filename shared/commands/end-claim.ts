import { failedTries, failedTryText, MAX_TRIES } from "../plan/claims.ts";
import { type Edit, type StepFields, setFields } from "../plan/edit.ts";
import { isClosed, type StepView } from "../plan/state.ts";
import { line } from "../render/text.ts";
import type { Command, Report } from "./command.ts";
import type { Draft } from "./draft.ts";
import { stepReport } from "./step-report.ts";

/** Gives a command that takes a step and a reason the option `--claim`, with which it ends a claim instead. */
export const orEndClaim = (command: Command): Command => ({
  ...command,
  params: {
    ...command.params,
    claim: {
      kind: "option",
      value: "OWNER",
      help: "End their claim instead; with a reason, as a failed try",
    },
  },
  run(args, draft) {
    const { step, claim, reason } = args as unknown as { step: StepView; claim?: string; reason?: string };
    return claim === undefined ? command.run(args, draft) : endClaim(draft, step, claim, reason?.trim());
  },
});

/**
 * Takes a step back from `owner`. Given a `failure`, that counts as a try. It names the owner so that,
 * repeated or late, it cannot end the claim of whoever came next.
 */
function endClaim(draft: Draft, step: StepView, owner: string, failure: string | undefined): Report {
  if (!owner || step.owner !== owner || isClosed(step))
    return stepReport(draft, step, [line`Nothing to do: ${owner} has no claim on ${step}.`]);

  const fields: StepFields = { owner: undefined };
  if (step.status === "in_progress") fields.status = "pending";
  const edits: Edit[] = [];
  if (failure) {
    const tries = failedTries(step).length + 1;
    const comment = { date: draft.context.today, author: owner, text: failedTryText(tries, failure) };
    edits.push({ kind: "comment", step: step.id, comment });
    if (tries % MAX_TRIES === 0) fields.hold = step.hold || `Agents have failed at it ${tries} times.`;
  }
  const after = draft.editStep(step, [setFields(step, fields), ...edits]);
  return stepReport(draft, after, [
    line`Ended the claim of ${owner} on ${after}.`,
    ...(after.hold ? [line`It is held: ${after.hold}`] : []),
  ]);
}
