import { looksFinished } from "../plan/evidence/hint.ts";
import { isUnverified, levelOf } from "../plan/evidence/level.ts";
import type { Files } from "../plan/files.ts";
import type { Checkpoint } from "../plan/model.ts";
import { ancestorsOf, isWithin } from "../plan/nesting.ts";
import { lostOutputs, missingOutputs } from "../plan/outputs.ts";
import { withoutBlanks } from "../plan/schema.ts";
import { isClosed, type Link, type PlanView, type StepView } from "../plan/state.ts";
import { doubtfulTotals, evidenceWords } from "./evidence.ts";
import { code, type Line, line, MARKS, type Span, series, shorten, stateName, strong } from "./text.ts";

export const progressText = (plan: PlanView): string =>
  `${plan.done}/${plan.total} done${doubtfulTotals(plan)}${plan.canceled > 0 ? `, ${plan.canceled} canceled` : ""}`;

export const planHeading = (plan: PlanView): Span[] =>
  line`${strong(plan.name)}: ${progressText(plan)}${plan.locked ? " (locked)" : ""}${plan.complete ? " 🎉" : ""}`;

/** What a step waits on, by number. A canceled dependency never finishes, so that is said. */
export function waitsOnText(step: StepView): Span[] {
  const name = ({ id, step: blocker, through }: Link): string => {
    if (blocker && through === "phase") return `"${shorten(blocker.phase, 60)}"`;
    const remark = blocker?.state === "canceled" ? " (canceled)" : "";
    return (blocker?.plan === step.plan ? String(blocker.number) : id) + remark;
  };
  return line`waits on ${series(step.waitsOn.map(name), 10)}`;
}

function stateWords({ state, status, hold, optional, parentStep }: StepView): string {
  if (state === "held") return `held: ${hold}`;
  if (state === "in_progress" && hold) return `in progress, held: ${hold}`;
  if ((state !== "deferred" && state !== "canceled") || state === status) return stateName(state);
  return optional && state === "deferred" ? "optional" : `${state} with ${parentStep?.number}`;
}

/** A step's state, with whatever explains it. */
export function stateText(files: Files, step: StepView): Span[] {
  const lost = lostOutputs(files, step);
  const parts: Span[][] = [[stateWords(step)]];
  if (["in_progress", "ready"].includes(step.state) && step.owner) parts[0]?.push(` (${step.owner})`);
  if (step.priority && step.priority !== "normal" && !isClosed(step))
    parts.push([`${step.priority} priority`]);
  if (step.waitsOn.length > 0 && ["blocked", "held", "in_progress"].includes(step.state))
    parts.push(waitsOnText(step));
  if (step.state === "done") parts.push([evidenceWords(step)]);
  if (lost.length > 0) parts.push(line`⚠️ missing ${series(lost.map(code), 5)}`);
  if (looksFinished(files, step)) parts.push(["its outputs exist and have changed"]);
  return series(parts);
}

/** Empty for a step that has none in a numbered file. */
export const numberOf = ({ number, plan }: StepView): string =>
  (plan.byNumber?.has(String(number)) ?? true) ? String(number) : "";

/** One line for a step in a list. */
export function stepRow(files: Files, step: StepView): Span[] {
  const { byNumber, steps } = step.plan;
  const indent = "  ".repeat(ancestorsOf(step).length);
  const number = numberOf(step) && `${numberOf(step).padStart(byNumber ? 0 : String(steps.length).length)}. `;
  return line`${MARKS[step.state]} ${indent}${number}${step.name} [${step.id}] · ${stateText(files, step)}${distantParent(step)}`;
}

/** Indentation alone would make it look like a part of whatever stands above it. */
function distantParent({ parentStep, plan, position }: StepView): string {
  const above = plan.steps[position - 2];
  return !parentStep || above === parentStep || isWithin(above, parentStep)
    ? ""
    : `, part of ${parentStep.number}`;
}

/** Steps by name, and those of another plan with its name too. */
export const stepsFrom = (plan: PlanView, steps: StepView[], most: number): Span[] =>
  series(
    steps.map((step) => (step.plan === plan ? step : line`${step} of "${step.plan.name}"`)),
    most,
  );

/** A field under its label. Text of several lines starts on the next one. */
export function labelled(label: string, text: string, indent = ""): Line[] {
  const rows = text.split(/\r\n?|\n/);
  const below = rows.map((row) => `\n${indent}  ${row}`).join("");
  const block = `${indent}${label}:${rows.length === 1 ? ` ${text}` : below}`;
  return text ? [{ block, field: { label, text } }] : [];
}

export const CHECKPOINT_PARTS = [
  ["done", "Done"],
  ["remaining", "Remaining"],
  ["notes", "Notes"],
] as const;

export const checkpointLines = (checkpoint: Checkpoint | undefined, indent = ""): Line[] =>
  checkpoint ? CHECKPOINT_PARTS.flatMap(([part, label]) => labelled(label, checkpoint[part], indent)) : [];

/** A step as `--json` gives it. */
export const stepData = (files: Files, step: StepView): object => ({
  number: step.number,
  id: step.id,
  name: step.name,
  status: step.status,
  state: step.state,
  deps: step.deps.map(({ id }) => id),
  waitsOn: step.waitsOn.map(({ id }) => id),
  missingOutputs: missingOutputs(files, step),
  ...(step.status === "done" && { evidence: levelOf(step), notVerified: isUnverified(step) }),
  ...withoutBlanks({
    parent: step.parent,
    priority: step.priority,
    labels: step.labels,
    optional: step.optional,
  }),
});

export const planData = ({ name, path, done, total }: PlanView): object => ({ name, path, done, total });
