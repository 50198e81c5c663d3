import { isSpentClaim } from "../plan/claims.ts";
import type { Assessment } from "../plan/evidence/assess.ts";
import { MISSING } from "../plan/evidence/faults.ts";
import type { Files } from "../plan/files.ts";
import { ancestorsOf } from "../plan/nesting.ts";
import { ownedByAnother } from "../plan/next.ts";
import { missingNote, pathOf } from "../plan/outputs.ts";
import { inState, type Link, type StepView } from "../plan/state.ts";
import { code, type Line, line, type Span, series } from "../render/text.ts";

function unfinishedDependencies(waitsOn: Link[]): Span[] {
  const describe = ({ id, step, through }: Link): Span[] => {
    if (!step) return [code(id)];
    if (through === "phase") return line`the phase "${step.phase}"`;
    if (through === "child") return line`its part ${step}`;
    return step.state === "canceled" ? line`${step}, which is canceled` : line`${step}`;
  };
  return line`It waits on ${series(waitsOn.map(describe))}.`;
}

/** The edit itself is refused then, and names the tool to use. */
const isReadOnly = ({ plan }: StepView): boolean => plan.file.takes === "nothing";

export function obstaclesToStart(step: StepView, owner: string): Line[] {
  if (isReadOnly(step)) return [];
  const obstacles: Line[] = [];
  if (ownedByAnother(step, owner) && !isSpentClaim(step)) obstacles.push(line`It belongs to ${step.owner}.`);
  if (step.state === "canceled") obstacles.push(["It is canceled."]);
  const deferred = ancestorsOf(step).find(({ status }) => status === "deferred");
  if (deferred) obstacles.push(line`It is part of ${deferred}, which is deferred.`);
  if (step.status === "in_progress") return obstacles;

  if (step.hold) obstacles.push(line`It is held: ${step.hold}`);
  if (step.waitsOn.length > 0) obstacles.push(unfinishedDependencies(step.waitsOn));
  const { maxInProgress } = step.plan;
  const busy = inState(step.plan, "in_progress");
  if (maxInProgress !== undefined && busy.length >= maxInProgress)
    obstacles.push(line`The plan allows ${maxInProgress} in progress at a time, and has ${series(busy)}.`);
  return obstacles;
}

export function obstaclesToComplete(
  files: Files,
  step: StepView,
  { faults, unchanged, evidence }: Assessment,
): Line[] {
  if (isReadOnly(step)) return [];
  const obstacles: Line[] = [];
  const missing = faults.flatMap(({ path, what }) => (what === MISSING ? path : []));
  const named = missing.map((output) => line`${code(output)}${missingNote(files, output)}`);
  if (missing.length > 0) obstacles.push(line`Outputs are missing: ${series(named)}.`);
  for (const { path, what } of faults.filter((fault) => fault.what !== MISSING).slice(0, 20))
    obstacles.push(line`The output ${code(path)} ${what}.`);
  if (unchanged && faults.length === 0) {
    const outputs = series(
      step.outputs.map((output) => code(pathOf(output))),
      5,
    );
    obstacles.push(
      line`No output has changed since the step was planned (after commit ${evidence.since}): ${outputs}.`,
    );
  }
  // In another tool's file a hold only says that the tool would not offer the step.
  if (step.hold && !step.plan.file.takes) obstacles.push(line`It is held: ${step.hold}`);
  // The order of steps says what to take up next. Work that was done out of turn is done all the same.
  const waitsOn = step.waitsOn.filter(({ through }) => through !== "order");
  if (waitsOn.length > 0) obstacles.push(unfinishedDependencies(waitsOn));
  if (step.state === "canceled") obstacles.push(["It is canceled."]);
  return obstacles;
}
