import type { Dependency, OutsideRef, Plan, Step } from "./model.ts";
import type { PlanFile } from "./plan-file.ts";

export type State = "done" | "in_progress" | "deferred" | "canceled" | "held" | "ready" | "blocked";

/** A dependency and the step that it names. There is no step if its plan cannot be read. */
export interface Link extends Dependency {
  step: StepView | undefined;
  /** Set if it names an issue or a pull request instead. */
  outside?: OutsideRef | undefined;
  /** Set where the step itself has no such dependency. One step stands for a whole earlier phase. */
  through?: "parent" | "child" | Stage["kind"];
}

/** A step with all that is derived from the plans around it. */
export interface StepView extends Step {
  plan: PlanView;
  stored: Step;
  /** From 1. */
  position: number;
  /** What people call it: its position or, where the file numbers its steps, that number or else its id. */
  number: number | string;
  state: State;
  /** Its own hold, or that of a step above it. */
  hold: string;
  parentStep: StepView | undefined;
  children: StepView[];
  /** The unfinished stages of an ordered plan that come just before it. */
  after: Stage[];
  links: Link[];
  /** All that it has to wait for: dependencies that gate, those of its parent, earlier stages and its children. */
  waitsOn: Link[];
  /** The steps that this one gates, in any active plan. */
  dependents: StepView[];
}

export interface PlanView extends Omit<Plan, "steps"> {
  file: PlanFile;
  steps: StepView[];
  byId: Map<string, StepView>;
  /** Set where the file numbers its steps. */
  byNumber: Map<string, StepView> | undefined;
  done: number;
  /** Canceled steps are left out. */
  total: number;
  canceled: number;
  complete: boolean;
}

/** Steps that may run together in an ordered plan: a phase, one step, or neighbours marked `parallel`. */
export interface Stage {
  kind: "phase" | "order";
  /** Those of its steps that later stages wait for. */
  unfinished: StepView[];
  before: Stage | undefined;
}
