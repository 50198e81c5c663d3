import type { StepFields } from "./edit.ts";
import type { Plan, Step } from "./model.ts";
import { FIELDS } from "./step-fields.ts";

const WORK_FIELDS = FIELDS.filter(({ about }) => about === "work");

export const equal = (a: unknown, b: unknown): boolean => a === b || JSON.stringify(a) === JSON.stringify(b);

/** All that says what a plan's work is. */
const workOf = ({ path: _path, sessions: _sessions, steps, ...rest }: Plan): unknown[] => [
  rest,
  ...steps.map((step) => WORK_FIELDS.map((field) => step[field.name])),
];

/**
 * Whether two versions of a plan differ only in their sessions and in fields about progress.
 * A plan that is made or removed, and a step that is added, removed or moved, is more than progress.
 */
export const isProgressOnly = (before: Plan | undefined, after: Plan | undefined): boolean =>
  before && after ? equal(workOf(before), workOf(after)) : before === after;

/** What `now` adds to the work of `then`, as changes to `target`, one field each. None takes anything away. */
export function* addedWork(target: Step, then: Step | undefined, now: Step): Generator<StepFields> {
  for (const { name, type, guarded } of WORK_FIELDS) {
    if (guarded || !type.extend) continue;
    const extended = type.extend(target[name], then ? then[name] : type.read(undefined), now[name]);
    if (!equal(extended, target[name])) yield { [name]: type.write(extended) };
  }
}
