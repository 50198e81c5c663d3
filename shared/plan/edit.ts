import {
  type Checkpoint,
  DEFAULT_DEPENDENCY_TYPE,
  type Dependency,
  type Session,
  type Status,
  type StepComment,
} from "./model.ts";

/** A step's fields as the file spells them. `undefined` removes a field. */
export interface StepFields {
  name?: string;
  status?: Status;
  deps?: (string | Dependency)[];
  outputs?: string[];
  waived?: string[] | undefined;
  summary?: string;
  /** Parts that are left out stay as they are. */
  checkpoint?: Partial<Checkpoint> | undefined;
  notes?: string | undefined;
  phase?: string | undefined;
  owner?: string | undefined;
  hold?: string | undefined;
  verify?: string | undefined;
  comments?: StepComment[];
}

/** A change to a plan, in terms that every file format can take or refuse. Steps go by id. */
export type Edit =
  | { kind: "set"; step: string; fields: StepFields }
  | { kind: "comment"; step: string; comment: StepComment }
  | { kind: "insert"; index: number; fields: StepFields & { id: string } }
  | { kind: "remove"; step: string }
  | { kind: "move"; step: string; index: number }
  | { kind: "session"; session: Session }
  | { kind: "lock" };

export const setFields = (step: { id: string }, fields: StepFields): Edit => ({
  kind: "set",
  step: step.id,
  fields,
});

export const storedDependencies = (deps: Dependency[]): (string | Dependency)[] =>
  deps.map(({ id, type }) => (type === DEFAULT_DEPENDENCY_TYPE ? id : { id, type }));
