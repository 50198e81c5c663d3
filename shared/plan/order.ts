import { grouped } from "./grouped.ts";
import type { PlanView, Stage, StepView } from "./view.ts";

/** Whether a step's parent, and whatever comes after it in an ordered plan, has to wait for it. */
export const holdsUp = ({ state, optional }: StepView): boolean =>
  state !== "done" && state !== "canceled" && !optional;

/** Gives each step the nearest unfinished stages before its own. */
export function putInOrder({ order, steps }: PlanView): void {
  if (!order) return;
  const phases = grouped(
    steps.filter(({ parentStep }) => !parentStep),
    ({ phase }) => phase,
  );
  chain(
    "phase",
    [...phases].flatMap(([phase, members]) => (phase || order === "steps" ? [members] : [])),
  );
  if (order !== "steps") return;
  for (const siblings of [...phases.values(), ...steps.map(({ children }) => children)])
    chain("order", batches(siblings));
}

function batches(siblings: StepView[]): StepView[][] {
  const all: StepView[][] = [];
  siblings.forEach((step, index) => {
    if (step.parallel && siblings[index - 1]?.parallel) all.at(-1)?.push(step);
    else all.push([step]);
  });
  return all;
}

function chain(kind: Stage["kind"], groups: StepView[][]): void {
  let before: Stage | undefined;
  for (const members of groups) {
    if (before) for (const step of members) step.after.push(before);
    const unfinished = members.filter(holdsUp);
    if (unfinished.length > 0) before = { kind, unfinished, before };
  }
}
