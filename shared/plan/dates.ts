import type { Edit, StepFields } from "./edit.ts";
import { sameOwner } from "./owners.ts";
import type { PlanView, StepView } from "./state.ts";

/** The date in UTC. */
export const dayOf = (timeMs: number): string => new Date(timeMs).toISOString().slice(0, 10);

/** Adds the days on which steps were started and finished to the edits that start and finish them. */
export function dated(plan: PlanView, edits: Edit[], today: string): Edit[] {
  // Another tool's file has no place for them.
  if (plan.file.takes) return edits;
  return edits.map((edit) => {
    const step = edit.kind === "set" && plan.byId.get(edit.step);
    return step ? { ...edit, fields: { ...edit.fields, ...datesFor(step, edit.fields, today) } } : edit;
  });
}

function datesFor(
  step: StepView,
  { status = step.status, owner, started, finished }: StepFields,
  today: string,
): StepFields {
  if (status === step.status) {
    const handedOver = status === "in_progress" && owner && step.owner && !sameOwner(owner, step.owner);
    return handedOver ? { started: started ?? today } : {};
  }
  if (status === "done") return { finished: finished ?? today };
  return {
    ...(step.finished && { finished: undefined }),
    ...(status === "in_progress" ? { started: started ?? today } : step.started && { started: undefined }),
  };
}

const DAY_MS = 86_400_000;

export const daysBetween = (earlier: string, later: string): number =>
  Math.round((Date.parse(later) - Date.parse(earlier)) / DAY_MS);

/** The done steps that have a day, latest first. */
export const lastFinished = (steps: StepView[]): StepView[] =>
  steps
    .filter(({ status, finished }) => status === "done" && finished)
    .reverse()
    .sort((a, b) => b.finished.localeCompare(a.finished));
