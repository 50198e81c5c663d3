import { looksFinished } from "../plan/evidence/hint.ts";
import type { Files } from "../plan/files.ts";
import { rankReady } from "../plan/next.ts";
import { conditionNote, lostOutputs, outputExists, pathOf } from "../plan/outputs.ts";
import { formatProblem } from "../plan/problem.ts";
import { blockersOf, fullId, inState, type PlanView, type State, type StepView } from "../plan/state.ts";
import { verifyText } from "../plan/verify-commands.ts";
import type { Workspace } from "../plan/workspace.ts";
import { type Passage, passage } from "./allowance.ts";
import { evidenceDetails, evidenceWords } from "./evidence.ts";
import { stateText, waitsOnText } from "./steps.ts";
import { plainText, shorten } from "./text.ts";

/** One of the brief's lists, most useful row first. */
export interface BriefList {
  /** What one row is, for saying how many were left out. */
  noun: string;
  length: number;
  /** How many rows are worth more than the end of a long context or checkpoint. */
  leading: number;
  /** A row is made only if it may be shown. */
  row(index: number): Passage;
  shown: Passage[];
  /** How many of the first rows hold decisions that the current step builds on. They are cut last. */
  vital?: number;
}

function listOf<T>(
  [heading, noun, leading]: [string, string, number],
  items: T[],
  text: (item: T) => string,
): BriefList {
  const row = (index: number): Passage =>
    passage(index === 0 ? `${heading}:\n- ` : "- ", text(items[index] as T));
  return { noun, length: items.length, leading, row, shown: [] };
}

/** All that is known of the current step, beyond its name and what remains. */
export function stepDetails(files: Files, step: StepView): Passage[] {
  const outputs = step.outputs.map(
    (each) => `${pathOf(each)}${conditionNote(each)} (${outputExists(files, each) ? "exists" : "missing"})`,
  );
  return [
    passage("Done so far: ", step.checkpoint?.done),
    passage("Checkpoint notes: ", step.checkpoint?.notes),
    passage("Step notes: ", step.notes),
    passage("Latest comment: ", step.comments.at(-1)?.text),
    passage("Outputs: ", outputs.join(", ")),
    passage("Verify: ", verifyText(step)),
  ];
}

function stepWarning(files: Files, step: StepView): string | [] {
  const lost = lostOutputs(files, step);
  if (lost.length > 0) return `⚠️ Step ${step.number} is done, but lacks ${lost.join(", ")}`;
  if (step.state === "blocked" && step.waitsOn.some((link) => link.step?.state === "canceled"))
    return `Step ${step.number} ${plainText([waitsOnText(step)])}`;
  if (step.state === "ready" && looksFinished(files, step))
    return `Step ${step.number} is not started, but its outputs exist and have changed`;
  return [];
}

/** What the current step builds on, nearest first, and then the rest, last first. */
function doneSteps(plan: PlanView, current: StepView | undefined): StepView[] {
  const behind = new Set(current ? blockersOf(current) : []);
  for (const step of behind) for (const blocker of blockersOf(step)) behind.add(blocker);
  for (const step of inState(plan, "done").reverse()) behind.add(step);
  return [...behind].filter((step) => step.state === "done" && step !== current);
}

/** The lists, in the order in which they are shown. */
export function briefLists({ files, problems }: Workspace, plan: PlanView, current?: StepView): BriefList[] {
  const name = (step: StepView): string =>
    `${step.plan === plan ? `${step.number}.` : fullId(step)} ${shorten(step.name, 80)}`;
  const withState = (step: StepView): string => `${name(step)}: ${plainText([stateText(files, step)])}`;
  const withSummary = (step: StepView): string =>
    [
      [name(step), step.summary].filter(Boolean).join(": "),
      `[${[evidenceWords(step), shorten(plainText([evidenceDetails(step)]), 160)].filter(Boolean).join(". ")}]`,
    ].join(" ");
  const others = (...states: State[]): StepView[] =>
    states.flatMap((state) => inState(plan, state)).filter((step) => step !== current);
  const ready = rankReady(plan).filter(({ step }) => step !== current);
  const vital = new Set(current ? blockersOf(current).filter(({ state }) => state === "done") : []).size;
  const warnings = [
    ...plan.steps.flatMap((step) => stepWarning(files, step)),
    ...problems.filter(({ file }) => file === plan.path).map(formatProblem),
  ];
  return [
    listOf(["Also in progress", "started step", 2], others("in_progress"), withState),
    listOf(["Ready", "ready step", 3], ready, ({ step, reason }) => `${name(step)}: ${reason}`),
    listOf(["Warnings", "warning", 3], warnings, (text) => text),
    { ...listOf(["Done", "done step", Math.max(5, vital)], doneSteps(plan, current), withSummary), vital },
    listOf(["Waiting", "waiting step", 0], others("held", "blocked", "deferred"), withState),
  ];
}
