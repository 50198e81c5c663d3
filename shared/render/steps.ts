import type { Files } from "../plan/files.ts";
import type { Checkpoint } from "../plan/model.ts";
import { looksFinished, lostOutputs, missingOutputs } from "../plan/outputs.ts";
import type { Link, PlanView, StepView } from "../plan/state.ts";
import { code, type Line, line, MARKS, type Span, series, stateName, strong } from "./text.ts";

export const progressText = ({ done, total, canceled }: PlanView): string =>
  `${done}/${total} done${canceled > 0 ? `, ${canceled} canceled` : ""}`;

export const planHeading = (plan: PlanView): Span[] =>
  line`${strong(plan.name)}: ${progressText(plan)}${plan.locked ? " (locked)" : ""}${plan.complete ? " 🎉" : ""}`;

/** What a step waits on, by position. A canceled dependency never finishes, so that is said. */
export function waitsOnText(step: StepView): Span[] {
  const name = ({ id, step: blocker }: Link): string =>
    (blocker?.plan === step.plan ? String(blocker.number) : id) +
    (blocker?.state === "canceled" ? " (canceled)" : "");
  return line`waits on ${series(step.waitsOn.map(name), 10)}`;
}

/** A step's state, with whatever explains it. */
export function stateText(files: Files, step: StepView): Span[] {
  const lost = lostOutputs(files, step);
  const parts: Span[][] = [[step.state === "held" ? `held: ${step.hold}` : stateName(step.state)]];
  if (step.state === "in_progress" && step.owner) parts[0]?.push(` (${step.owner})`);
  if (step.waitsOn.length > 0 && ["blocked", "held", "in_progress"].includes(step.state))
    parts.push(waitsOnText(step));
  if (lost.length > 0) parts.push(line`⚠️ missing ${series(lost.map(code), 5)}`);
  if (step.state !== "blocked" && looksFinished(files, step)) parts.push(["its outputs exist"]);
  return series(parts);
}

/** One line for a step in a list. */
export function stepRow(files: Files, step: StepView): Span[] {
  const number = String(step.number).padStart(String(step.plan.steps.length).length);
  return line`${MARKS[step.state]} ${number}. ${step.name} [${step.id}] · ${stateText(files, step)}`;
}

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
});

export const planData = ({ name, path, done, total }: PlanView): object => ({ name, path, done, total });
