import type { Files } from "../plan/files.ts";
import { holdUps } from "../plan/hold-ups.ts";
import {
  conditionNote,
  isAbsent,
  isWaived,
  type Output,
  outputExists,
  outputFiles,
  pathOf,
  whyMissing,
} from "../plan/outputs.ts";
import { isMet } from "../plan/outside.ts";
import { UnreadableFile } from "../plan/problem.ts";
import { idFrom, type PlanView, type State, type StepView } from "../plan/state.ts";
import { verifyText } from "../plan/verify-commands.ts";
import { evidenceLine } from "../render/evidence.ts";
import { checkpointLines, labelled, planHeading, stepData, stepRow, stepsFrom } from "../render/steps.ts";
import { code, type Line, line, MARKS, series, shorten, strong } from "../render/text.ts";
import { defineCommand, STEP } from "./command.ts";
import { FILTERS, filtered } from "./filters.ts";
import { overPlans } from "./over-plans.ts";
import { stepReport } from "./step-report.ts";
import { withWarnings } from "./warnings.ts";

const MAX_HELD_UP = 200;
const MAX_SHOWN_FILES = 20;
const MAX_SHOWN_CHARACTERS = 20_000;

const GROUPS: [State, string][] = [
  ["in_progress", "In progress"],
  ["ready", "Ready"],
  ["blocked", "Waiting on dependencies"],
  ["held", "Held"],
  ["deferred", "Deferred"],
  ["done", "Done"],
  ["canceled", "Canceled"],
];

export const show = defineCommand({
  name: "show",
  summary: "Show all of one step, or the plan grouped by state",
  params: {
    step: { kind: "step", help: STEP.help },
    outputs: { kind: "flag", help: "Also print the text of the step's outputs" },
    ...FILTERS,
  },
  run({ step, outputs, ...filters }, draft) {
    const { files } = draft;
    if (!step) {
      const steps = (plan: PlanView): object[] =>
        filtered(draft, plan, filters).map((each) => ({ ...stepData(files, each), ...detailData(each) }));
      return overPlans(
        draft,
        (plan) => grouped(files, plan, filtered(draft, plan, filters)),
        (plan) => ({ context: plan.context, steps: steps(plan), sessions: plan.sessions }),
      );
    }
    const { texts, more } = outputs ? outputTexts(files, step) : { texts: [], more: false };
    const heldUp = holdUps(draft.workspace.plans)(step);
    const lines = [
      ...detailLines(files, step, heldUp),
      ...texts.flatMap(({ path, text }): Line[] => [[], [strong(path)], { block: text }]),
      ...(more ? [[`Only the first ${MAX_SHOWN_FILES} files are shown.`]] : []),
    ];
    const report = stepReport(draft, step, lines, {
      step: {
        ...stepData(files, step),
        ...detailData(step),
        holdsUp: heldUp.map((each) => idFrom(step.plan, each)),
      },
      ...(outputs && { texts }),
    });
    return withWarnings(draft.workspace, [step.plan], report);
  },
});

function grouped(files: Files, plan: PlanView, shown: StepView[]): Line[] {
  const groups = GROUPS.flatMap(([state, heading]): Line[] => {
    const steps = shown.filter((step) => step.state === state);
    return steps.length === 0 ? [] : [[], [strong(heading)], ...steps.map((step) => stepRow(files, step))];
  });
  return [planHeading(plan), ...labelled("Context", plan.context), ...groups];
}

function detailData({ stored }: StepView): object {
  const { deps, checkpoint, evidence, line: _, ...fields } = stored;
  return {
    ...fields,
    verify: verifyText(stored),
    dependencies: deps,
    checkpoint: checkpoint ?? null,
    record: evidence ?? null,
  };
}

function detailLines(files: Files, step: StepView, heldUp: StepView[]): Line[] {
  const presence = (output: Output): string => {
    if (isAbsent(output)) return outputExists(files, output) ? "still there" : "gone";
    if (outputExists(files, output)) return "found";
    return isWaived(step, output) ? "waived" : ["missing", whyMissing(files, output) ?? []].flat().join(": ");
  };
  return [
    stepRow(files, step),
    ...labelled("Phase", step.phase),
    ...(step.parentStep ? [line`Part of: ${step.parentStep}`] : []),
    ...step.children.map((child) => line`Part: ${MARKS[child.state]} ${child}`),
    ...labelled("Issue", step.issue ? `#${step.issue}` : ""),
    ...labelled("Labels", step.labels.join(", ")),
    ...labelled("Owner", step.state === "in_progress" ? "" : step.owner),
    ...labelled("Started", step.started),
    ...labelled("Finished", step.finished),
    ...labelled("Notes", step.notes),
    ...step.links.map(({ id, type, step: target }) =>
      target
        ? line`Depends on: ${MARKS[target.state]} ${target} [${id}, ${type}]`
        : line`Depends on: ${code(id)}${isMet(step, id) ? " (met)" : ""}`,
    ),
    ...(step.dependents.length > 0 ? [line`Needed by: ${series(step.dependents)}`] : []),
    ...(heldUp.length > 0 ? [line`Holds up: ${stepsFrom(step.plan, heldUp, MAX_HELD_UP)}`] : []),
    ...step.outputs.map(
      (output) => line`Output: ${code(pathOf(output))}${conditionNote(output)} (${presence(output)})`,
    ),
    ...step.verify.map((command) => line`Verify: ${code(command)}`),
    ...(step.status === "done" ? [evidenceLine(step)] : []),
    ...labelled("Summary", step.summary),
    ...(step.checkpoint ? [["Checkpoint:"], ...checkpointLines(step.checkpoint, "  ")] : []),
    ...step.comments.flatMap(({ date, author, text }) =>
      labelled(["Comment", author && `by ${author}`, date].filter(Boolean).join(" "), text),
    ),
  ];
}

function outputTexts(
  files: Files,
  step: StepView,
): { texts: { path: string; text: string }[]; more: boolean } {
  const texts: { path: string; text: string }[] = [];
  for (const output of step.outputs) {
    for (const path of outputFiles(files, output)) {
      if (texts.length === MAX_SHOWN_FILES) return { texts, more: true };
      try {
        texts.push({ path, text: shorten((files.read(path) ?? "").trimEnd(), MAX_SHOWN_CHARACTERS) });
      } catch (thrown) {
        if (!(thrown instanceof UnreadableFile)) throw thrown;
        texts.push({ path, text: `(${thrown.problems[0]?.cause})` });
      }
    }
  }
  return { texts, more: false };
}
