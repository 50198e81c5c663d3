import type { Draft } from "../commands/draft.ts";
import { addLines } from "../commands/lists.ts";
import { backTo } from "../commands/status-changes.ts";
import { setFields } from "../plan/edit.ts";
import { type Checkpoint, LOOP_MARK, rowsNotByLoop, type Step } from "../plan/model.ts";
import type { StepView } from "../plan/state.ts";
import { shorten } from "../render/text.ts";

export function logSession(draft: Draft, summary: string): void {
  draft.edit(draft.plan(), [{ kind: "session", session: { date: draft.context.today, summary } }]);
}

/** The loop's own step, as the draft has it now. Agents' edits never remove one. */
export const stepIn = (draft: Draft, id: string): StepView => draft.plan().byId.get(id) as StepView;

/** A reason that may hold a command's output, as one line. */
export const oneLine = (text: string): string => shorten(text.trim().replace(/\s+/g, " "), 300);

/** The checkpoint of a step that its run left unfinished. A refused `complete` had moved its notes into the summary. */
export function checkpointAfter(step: Step, own: Step | undefined): Checkpoint | undefined {
  const saved = own?.checkpoint ?? step.checkpoint;
  if (own?.status !== "done" || own.summary === step.summary) return saved;
  return { done: "", remaining: "", ...saved, notes: addLines(saved?.notes, own.summary) };
}

/** Puts a step back in progress, with the reasons after the notes of the `saved` checkpoint. */
export function sendBack(
  draft: Draft,
  step: StepView,
  saved: Checkpoint | undefined,
  reasons: string[],
): void {
  const notes = [
    ...rowsNotByLoop(saved),
    ...reasons.flatMap((reason) => reason.trim().split(/[\r\n]+/)).map((row) => LOOP_MARK + row),
  ];
  const parts = Object.entries({ ...saved, notes: notes.join("\n").trim() }).filter(([, text]) => text);
  // Later work broke a done step, and the fix may lie outside its outputs, so its own work is not rejected.
  const unjudged = step.status === "done" && { evidence: undefined };
  draft.editStep(step, [
    setFields(step, { ...backTo(step, "in_progress"), ...unjudged, checkpoint: undefined }),
    setFields(step, { checkpoint: Object.fromEntries(parts) }),
  ]);
}

export function holdStep(draft: Draft, step: StepView, reason: string): void {
  draft.editStep(step, [setFields(step, { status: "pending", hold: reason })]);
}
