import { dependencies } from "./field-types.ts";
import type { Session, StepComment } from "./model.ts";
import type { WrittenStep } from "./step-fields.ts";

/** Fields to set. `undefined` removes one, and the parts of a checkpoint that are left out stay as they are. */
export type StepFields = Omit<WrittenStep, "id">;

/** A change to a plan, in terms that every file format can take or refuse. Steps go by id. */
export type Edit =
  | { kind: "set"; step: string; fields: StepFields }
  | { kind: "comment"; step: string; comment: StepComment }
  | { kind: "insert"; index: number; fields: StepFields & { id: string } }
  | { kind: "remove"; step: string }
  | { kind: "move"; step: string; index: number }
  | { kind: "session"; session: Session }
  | { kind: "context"; context: string }
  | { kind: "lock" };

export const setFields = (step: { id: string }, fields: StepFields): Edit => ({
  kind: "set",
  step: step.id,
  fields,
});

export const storedDependencies = dependencies.write;
