import { assess, UNCHANGED, withVerifyPassed } from "../plan/evidence/assess.ts";
import { type Evidence, NO_EVIDENCE } from "../plan/evidence/record.ts";
import type { StepView } from "../plan/state.ts";
import { stepWord } from "../render/command-words.ts";
import { type Line, line, type Span } from "../render/text.ts";
import { forceFlag } from "./command.ts";
import type { Draft } from "./draft.ts";
import { obstaclesToComplete } from "./obstacles.ts";
import { Refusal } from "./refusal.ts";

export const COMPLETION_FLAGS = {
  verify: { kind: "flag", help: "Run its verify command first. Only a terminal can." },
  "no-verify": { kind: "flag", help: 'Complete it as "not verified"' },
  force: forceFlag("Skip the checks, and mark it as forced"),
} as const;

export type CompletionFlags = Partial<Record<keyof typeof COMPLETION_FLAGS, boolean>>;

const VERIFY_FAILED = "Its verify command failed.";

/** What completing a step puts on record. */
export interface Completion {
  evidence: Evidence;
  /** The outputs that it goes without. */
  waived: string[];
}

/** Applies the rule for "done". Throws a `Refusal` that says what is lacking. */
export function judgeCompletion(draft: Draft, step: StepView, flags: CompletionFlags): Completion {
  const found = assess(draft.workspace, step);
  const obstacles = obstaclesToComplete(draft.files, step, found);
  const lacksWork = found.faults.length > 0 || found.unchanged;
  const refusal = (...lines: Line[]): Refusal => new Refusal(line`Cannot complete ${step}.`, ...lines);
  if (obstacles.length > 0 && !flags.force)
    throw refusal(...obstacles, wayToComplete(draft, step, lacksWork));
  // Missing outputs are refused by the lock itself, as a waiver.
  if (step.plan.locked && found.unchanged && found.faults.length === 0)
    throw refusal(...obstacles, ["The plan is locked, so that cannot be overridden."]);

  let { evidence } = found;
  const overridden = obstacles.length > 0 && found.unchanged ? [UNCHANGED] : [];
  let forced = obstacles.length > 0 || step.waived.length > 0;
  const { verifier, asksToVerify } = draft.context;
  if (step.verify.length > 0 && flags.verify && verifier) {
    const failure = verifier(step);
    if (failure && !flags.force) throw refusal([`Its verify command ${failure.trimEnd()}`]);
    if (failure) overridden.push(VERIFY_FAILED);
    else evidence = withVerifyPassed(evidence, step);
    forced ||= failure !== undefined;
  } else if (
    step.verify.length > 0 &&
    asksToVerify &&
    !flags["no-verify"] &&
    (flags.verify || !flags.force)
  ) {
    const hint = (flag: string): Span => draft.hint(`complete ${stepWord(step)} ${flag}`, step.plan);
    throw refusal(
      line`It has a verify command. Run that with ${hint("--verify")} in a terminal,`,
      line`or complete the step as "not verified" with ${hint("--no-verify")}.`,
    );
  }
  if (forced) evidence = { ...evidence, level: "forced", notes: [...overridden, ...evidence.notes] };
  return { evidence, waived: found.faults.map(({ path }) => path) };
}

/** The record of a step that is done already, after its `verify` has run. Throws a `Refusal` on a `failure`. */
export function judgeVerify(draft: Draft, step: StepView, failure: string | undefined): Evidence {
  if (failure)
    throw new Refusal(
      line`Cannot verify ${step}.`,
      [`Its verify command ${failure.trimEnd()}`],
      line`It is still marked done. Make that pass, or use ${draft.hint(`reopen ${stepWord(step)}`, step.plan)}.`,
    );
  const record = step.evidence ?? NO_EVIDENCE;
  return withVerifyPassed({ ...record, notes: record.notes.filter((note) => note !== VERIFY_FAILED) }, step);
}

function wayToComplete(draft: Draft, step: StepView, lacksWork: boolean): Line {
  if (step.plan.locked && lacksWork) return ["Add the missing work first."];
  const anyway = draft.hint(`complete ${stepWord(step)} --force`, step.plan);
  const override = draft.context.isAgent ? [] : line`, or override with ${anyway}`;
  if (!step.stored.hold || step.plan.file.takes) return line`Finish that first${override}.`;
  return line`Settle that first and use ${draft.hint(`release ${stepWord(step)}`, step.plan)}${override}.`;
}
