import type { Files } from "../plan/files.ts";
import { ownedByAnother } from "../plan/next.ts";
import { missingNote } from "../plan/outputs.ts";
import { inState, type Link, type StepView } from "../plan/state.ts";
import { code, type Line, line, type Span, series } from "../render/text.ts";

function unfinishedDependencies({ waitsOn }: StepView): Span[] {
  const describe = ({ id, step }: Link): Span[] => {
    if (!step) return [code(id)];
    return step.state === "canceled" ? line`${step}, which is canceled` : line`${step}`;
  };
  return line`It waits on ${series(waitsOn.map(describe))}.`;
}

export function obstaclesToStart(step: StepView, owner: string): Line[] {
  const obstacles: Line[] = [];
  if (ownedByAnother(step, owner)) obstacles.push(line`It belongs to ${step.owner}.`);
  if (step.status === "canceled") obstacles.push(["It is canceled."]);
  if (step.status === "in_progress") return obstacles;

  if (step.hold) obstacles.push(line`It is held: ${step.hold}`);
  if (step.waitsOn.length > 0) obstacles.push(unfinishedDependencies(step));
  const { maxInProgress } = step.plan;
  const busy = inState(step.plan, "in_progress");
  if (maxInProgress !== undefined && busy.length >= maxInProgress)
    obstacles.push(line`The plan allows ${maxInProgress} in progress at a time, and has ${series(busy)}.`);
  return obstacles;
}

export function obstaclesToComplete(files: Files, step: StepView, missing: string[]): Line[] {
  const obstacles: Line[] = [];
  const named = missing.map((output) => line`${code(output)}${missingNote(files, output)}`);
  if (missing.length > 0) obstacles.push(line`Outputs are missing: ${series(named)}.`);
  if (step.hold) obstacles.push(line`It is held: ${step.hold}`);
  if (step.waitsOn.length > 0) obstacles.push(unfinishedDependencies(step));
  if (step.status === "canceled") obstacles.push(["It is canceled."]);
  return obstacles;
}
