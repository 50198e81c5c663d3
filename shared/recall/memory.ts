import type { Checkpoint, Plan, Step } from "../plan/model.ts";
import { inState, type PlanView, type StepView } from "../plan/state.ts";

/** A checkpoint as `recall` sees it, wherever it was kept. */
export interface Memory {
  /** Absent if a session worked on no step. */
  step?: { plan: string; id: string; name: string } | undefined;
  source: string;
  /** `save`, `start` if nothing was saved since, or the event that made an automatic checkpoint. */
  trigger: string;
  savedAtMs?: number | undefined;
  /** The agent's session, on an automatic checkpoint. */
  session?: string | undefined;
  /** Text by label, the most useful first. */
  parts: Record<string, string>;
}

/** What a host has kept beyond the plan files. */
export interface Past {
  memories: Memory[];
  nowMs: number;
}

/** A memory beside the plans as they are now. */
export interface Candidate extends Memory {
  now: StepView | undefined;
  /** Whether a plan file holds it now. */
  present: boolean;
  /** Whether only the day of its saving is known. */
  dayOnly: boolean;
}

const partsOf = ({ remaining, done, notes }: Checkpoint): Memory["parts"] => ({
  Remaining: remaining,
  Done: done,
  Notes: notes,
});

export const checkpointOf = ({ parts: { Done = "", Remaining = "", Notes = "" } }: Memory): Checkpoint => ({
  done: Done,
  remaining: Remaining,
  notes: Notes,
});

/** The checkpoint that a step has, if any. */
export function memoryOf(
  plan: string,
  { id, name, checkpoint }: Step,
  source: string,
  savedAtMs?: number,
): Memory[] {
  if (!checkpoint) return [];
  return [{ step: { plan, id, name }, source, trigger: "save", savedAtMs, parts: partsOf(checkpoint) }];
}

/** The file holds no time for a checkpoint, but `save` logs a session, by default under the step's name. */
function inPlan({ name, path, steps, sessions }: Plan): Memory[] {
  const logged = new Map(sessions.map(({ summary }, index) => [summary.split(": ")[0], index]));
  return steps.flatMap((step) => {
    const index = logged.get(step.name.split(": ")[0]) ?? sessions.length - 1;
    // The index keeps one day's sessions in order.
    return memoryOf(name, step, path, Date.parse(sessions[index]?.date ?? "") + index || undefined);
  });
}

const identity = ({ step, parts }: Memory): string => JSON.stringify([step?.plan, step?.id, parts]);

export const newestFirst = (a: Memory, b: Memory): number => (b.savedAtMs ?? 0) - (a.savedAtMs ?? 0);

/** Newest first. A checkpoint that was kept several times dates from the first. */
export function distinct(memories: Memory[]): Memory[] {
  const first = new Map([...memories].sort(newestFirst).map((memory) => [identity(memory), memory]));
  return [...first.values()].sort(newestFirst);
}

/** The checkpoints in the plans, and those that a host has kept. Newest first. */
export function candidatesOf(plans: PlanView[], kept: Memory[]): Candidate[] {
  const active = new Map(plans.map((plan) => [plan.name, plan]));
  const candidate = (memory: Memory, present = false, dayOnly = false): Candidate => ({
    ...memory,
    now: memory.step && active.get(memory.step.plan)?.byId.get(memory.step.id),
    present,
    dayOnly,
  });
  const found = new Map(distinct(kept).map((memory) => [identity(memory), candidate(memory)]));
  for (const memory of plans.flatMap(inPlan)) {
    const twin = found.get(identity(memory));
    found.set(identity(memory), candidate({ ...memory, savedAtMs: (twin ?? memory).savedAtMs }, true, !twin));
  }
  return [...found.values()].sort(newestFirst);
}

/** The steps in progress that have no checkpoint. Their names and notes are all that there is to recall. */
export const unsavedSteps = (plans: PlanView[]): Candidate[] =>
  plans.flatMap((plan) =>
    inState(plan, "in_progress")
      .filter(({ checkpoint }) => !checkpoint)
      .map((now) => ({
        step: { plan: plan.name, id: now.id, name: now.name },
        source: plan.path,
        trigger: "start",
        parts: { "Step notes": now.notes },
        now,
        present: true,
        dayOnly: false,
      })),
  );
