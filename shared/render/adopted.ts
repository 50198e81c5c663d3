import type { Problem } from "../plan/problem.ts";
import type { StepView } from "../plan/state.ts";
import { escapeInline } from "./markdown.ts";
import { problemBlock, shortName } from "./page.ts";
import { shorten } from "./text.ts";

/** Why an issue cannot be adopted. */
export type Obstacle = "missing" | "pull" | "ours" | "locked";

const OBSTACLES: Record<Obstacle, [cause: string, fix: string]> = {
  missing: ["is not in this repository", "Check the number."],
  pull: ["is a pull request", 'To wait for its merge, put it in "deps" instead.'],
  ours: ["was made by stepsync", "Only other issues can be adopted."],
  locked: ["is locked, so stepsync cannot comment on it", "Unlock it."],
};

export function obstacleText(number: number, obstacle: Obstacle): [cause: string, fix: string] {
  const [cause, fix] = OBSTACLES[obstacle];
  return [`Number ${number} ${cause}.`, fix];
}

/** It heads our comment, whose readers may never have heard of the plan. */
export const adoptedHeading = (step: StepView): string =>
  `This issue is the step “${shortName(step)}” of the plan “${escapeInline(shorten(step.plan.title, 200))}”.`;

export const notAdoptedWarning = (problems: Problem[]): string | false =>
  problems.length > 0 &&
  `> [!WARNING]\n> **An issue cannot be adopted.** Its step has an issue of its own meanwhile.\n\n${problemBlock(problems)}`;

const FATES = {
  open: "closes as a duplicate",
  closed: "leaves the plan, and stays closed",
  adopted: "leaves the plan, and stays open or closed as it is",
};

/** What becomes of a step's issue when the step adopts another. */
export const formerIssueNote = (number: number, kind: keyof typeof FATES, waits: boolean): string =>
  `${waits ? "Once this is merged, the" : "The"} step's former issue, #${number}, ${FATES[kind]}.`;
