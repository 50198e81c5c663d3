import type { StepValues } from "./step-fields.ts";

export * from "./step-parts.ts";

export interface Session {
  date: string;
  summary: string;
}

/** Its fields are declared in `step-fields.ts`. Text that the file leaves out is `""`. */
export interface Step extends StepValues {
  line: number;
}

/** `phases`: each phase waits on the one before. `steps`: so does each step within a phase or a parent. */
export const ORDERS = ["phases", "steps"] as const;

export interface Plan {
  /** The plan's identity: its file's name, without the extension. */
  name: string;
  /** The `name:` inside the file, for display. */
  title: string;
  path: string;
  created: string;
  context: string;
  locked: boolean;
  maxInProgress: number | undefined;
  /** Paths that the loop's agents may not change, unless their step lists them. */
  protect: string[];
  order: (typeof ORDERS)[number] | undefined;
  /** Shell commands that prepare a fresh worktree. */
  setup: string[];
  steps: Step[];
  sessions: Session[];
}

export const MAX_STEPS = 20_000;

export const tooManySteps = (steps: number): [cause: string, fix: string] => [
  `The plan has ${steps} steps, and the limit is ${MAX_STEPS}.`,
  "Split it into several plans.",
];
