import { rankReady } from "../plan/next.ts";
import { looksFinished, lostOutputs, outputExists } from "../plan/outputs.ts";
import { formatProblem } from "../plan/problem.ts";
import { blockersOf, inState, type PlanView, type StepView } from "../plan/state.ts";
import type { Workspace } from "../plan/workspace.ts";
import { stateText, waitsOnText } from "./steps.ts";
import { plainText, shorten } from "./text.ts";

/** One of the brief's lists, most useful row first. A row's text is made only if it may be shown. */
export interface BriefList {
  heading: string;
  /** What one row is, for saying how many were left out. */
  noun: string;
  rows: (() => string)[];
}

const listOf = <T>(heading: string, noun: string, items: T[], row: (item: T) => string): BriefList => ({
  heading,
  noun,
  rows: items.map((item) => () => row(item)),
});

export function outputsText({ files }: Workspace, step: StepView): string {
  const rows = step.outputs.map(
    (output) => `${output} (${outputExists(files, output) ? "exists" : "missing"})`,
  );
  return rows.join(", ");
}

function warnings({ files, problems }: Workspace, plan: PlanView): string[] {
  const ofStep = (step: StepView): string[] => {
    const lost = lostOutputs(files, step);
    if (lost.length > 0)
      return [`Step ${step.number} is done, but its outputs are missing: ${lost.join(", ")}`];
    if (step.state === "blocked" && step.waitsOn.some((link) => link.step?.state === "canceled"))
      return [`Step ${step.number} ${plainText([waitsOnText(step)])}`];
    return step.state === "ready" && looksFinished(files, step)
      ? [`Step ${step.number} is not started, but its outputs exist`]
      : [];
  };
  return [
    ...plan.steps.flatMap(ofStep),
    ...problems.filter(({ file }) => file === plan.path).map(formatProblem),
  ];
}

/** What the current step builds on, nearest first, and then the rest, latest first. */
function doneSteps(plan: PlanView, current: StepView | undefined): StepView[] {
  const behind = new Set(current ? blockersOf(current) : []);
  for (const step of behind) for (const blocker of blockersOf(step)) behind.add(blocker);
  return [...new Set([...behind, ...inState(plan, "done").reverse()])].filter(
    ({ state }) => state === "done",
  );
}

/** The lists, in the order in which they are shown. */
export function briefLists(workspace: Workspace, plan: PlanView, current: StepView | undefined): BriefList[] {
  const name = (step: StepView): string =>
    `${step.plan === plan ? `${step.number}.` : `${step.plan.name}/${step.id}`} ${shorten(step.name, 80)}`;
  const withState = (step: StepView): string =>
    `${name(step)}: ${plainText([stateText(workspace.files, step)])}`;
  const others = (...states: StepView["state"][]): StepView[] =>
    states.flatMap((state) => inState(plan, state)).filter((step) => step !== current);
  const ready = rankReady(plan).filter(({ step }) => step !== current);
  return [
    listOf("Also in progress", "started step", others("in_progress"), withState),
    listOf("Ready", "ready step", ready, ({ step, reason }) => `${name(step)}: ${reason}`),
    listOf("Warnings", "warning", warnings(workspace, plan), (text) => text),
    listOf("Done", "done step", doneSteps(plan, current), (step) =>
      step.summary ? `${name(step)}: ${step.summary}` : name(step),
    ),
    listOf("Waiting", "waiting step", others("held", "blocked", "deferred"), withState),
  ];
}
