import type { StepView } from "../plan/state.ts";
import { stepData } from "../render/steps.ts";
import type { Line } from "../render/text.ts";
import type { Report } from "./command.ts";
import type { Draft } from "./draft.ts";
import { nameOfStep } from "./given.ts";

/** The report of a command about one step. Its first line also heads the commit. */
export function stepReport(
  { files, given }: Draft,
  step: StepView,
  lines: Line[],
  more: object = {},
): Report {
  const running = given.at(-1);
  if (running) running.subject = nameOfStep(step);
  return { lines: () => lines, data: () => ({ plan: step.plan.name, step: stepData(files, step), ...more }) };
}
