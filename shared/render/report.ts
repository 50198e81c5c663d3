import type { PlanChange } from "../plan/compare.ts";
import { type Assessment, UNCHANGED } from "../plan/evidence/assess.ts";
import { levelOf } from "../plan/evidence/level.ts";
import { isWaived, missingOutputs, outputExists, pathOf } from "../plan/outputs.ts";
import { isError } from "../plan/problem.ts";
import { PLANS_FOLDER } from "../plan/project-file.ts";
import type { PlanView, StepView } from "../plan/state.ts";
import type { Verdict } from "../plan/verdict.ts";
import { evidenceWords } from "./evidence.ts";
import { evidenceItems } from "./evidence-links.ts";
import { details, escapeInline, section } from "./markdown.ts";
import {
  type Blocks,
  briefBlock,
  bullets,
  fileLink,
  fitBlocks,
  graphBlock,
  problemBlock,
  progressBar,
  type Site,
  spans,
} from "./page.ts";
import { HELD_PROGRESS } from "./pending.ts";
import { code, count, line, MARKS, type Span, series, shorten, stateName } from "./text.ts";

/** What a pull request has to do with one plan, beyond changing its file. */
export interface Involvement {
  change: PlanChange;
  /** Steps whose outputs it touches. */
  touched: StepView[];
  /** Steps whose issues it will close. */
  closing: StepView[];
  /** It is stepsync's own, whose progress counts already and so shows as no change. */
  holdsCommands: boolean;
}

/** A check run's summary is limited in bytes, and a character can take three. */
export const MAX_SUMMARY = 21_000;

export function verdictTitle({ passed, problems }: Verdict): string {
  const errors = problems.filter(isError).length;
  if (!passed) return `${count(errors, "problem")} to mend`;
  return problems.length > 0 ? `The plans hold, with ${count(problems.length, "warning")}` : "The plans hold";
}

/** The report on a pull request, which is also the job summary and the check run's text. */
export function renderReport(site: Site, verdict: Verdict, involved: Involvement[], room: number): string {
  const errors = verdict.problems.filter(isError);
  const warnings = verdict.problems.filter((problem) => !isError(problem));
  const blocks: Blocks = [
    errors.length > 0 && `## ❌ ${verdictTitle(verdict)}\n\n${problemBlock(errors)}`,
    involved.some(({ holdsCommands }) => holdsCommands) && `> [!NOTE]\n> ${HELD_PROGRESS}`,
    ...involved.flatMap((each) => planBlocks(site, verdict, each)),
    warnings.length > 0 && details(`⚠️ ${count(warnings.length, "warning")}`, problemBlock(warnings)),
    involved.length === 0 && errors.length === 0 && "This change touches no plan, output or step.",
  ];
  const path = involved[0]?.change.after?.path ?? PLANS_FOLDER;
  return fitBlocks(blocks, room, fileLink(site, path));
}

const marked = (step: StepView): Span[] => line`${MARKS[step.state]} ${step}`;

function planBlocks(site: Site, { reviewed }: Verdict, { change, touched, closing }: Involvement): Blocks {
  const { before, after, finished, freed, added, earlier, weakenings } = change;
  const list = <Item>(heading: string, items: Item[], describe: (item: Item) => Span[]): string => {
    const described = items.map((item) => spans(site, describe(item)));
    return section(heading, bullets(described, 30));
  };
  const weakened = list("Weakened", weakenings, ({ what }) => [`⚠️ ${shorten(what, 400)}`]);
  if (!after) return [`## ${escapeInline(before?.name ?? "")}: removed or archived`, weakened];

  const told = new Set([...finished, ...freed]);
  const moved = after.steps.filter(
    (step) => !told.has(step) && (earlier.get(step)?.state ?? step.state) !== step.state,
  );
  const unfinished = [...new Set([...closing, ...touched])].filter((step) => !finished.includes(step));
  const finishedItem = (step: StepView): string => finishedText(site, step, reviewed.get(step) as Assessment);
  const workedOnItem = (step: StepView): string => {
    const closes = closing.includes(step) ? ". Merging closes its issue" : "";
    const found = reviewed.get(step);
    return (
      spans(site, line`${marked(step)}${outputsNote(site, step)}${closes}`) +
      (found ? evidenceText(site, step, found) : "")
    );
  };
  return [
    `## ${escapeInline(after.name)}: ${progressChange(before, after)}`,
    progressBar(after),
    section("Finished", bullets(finished.map(finishedItem), 30)),
    list("Now ready", freed, marked),
    list("Changed", moved, (step) => line`${marked(step)} is now ${stateName(step.state)}`),
    before && list("Added", added, marked),
    section("Worked on", bullets(unfinished.map(workedOnItem), 30)),
    weakened,
    graphBlock(site, after),
    briefBlock(site, after),
  ];
}

function finishedText(site: Site, step: StepView, found: Assessment): string {
  const mark = found.faults.length > 0 || found.unchanged || levelOf(step) === "forced" ? "⚠️" : "✅";
  return spans(site, line`${mark} ${step}${outputsNote(site, step)}`) + evidenceText(site, step, found);
}

/** The evidence is the check's own. Of the step's record it repeats only what speaks against the step. */
function evidenceText(site: Site, step: StepView, { unchanged, evidence }: Assessment): string {
  const notes = [
    ...new Set([...(unchanged ? [UNCHANGED] : []), ...evidence.notes, ...(step.evidence?.notes ?? [])]),
  ];
  const level = levelOf(step) === "forced" ? "forced" : evidence.level;
  const shown = { ...step, evidence: { ...evidence, notes, level } };
  return [` · ${evidenceWords(shown)}.`, ...evidenceItems(site, shown)].join(" ");
}

function progressChange(before: PlanView | undefined, after: PlanView): string {
  const [then, now] = [before && `${before.done}/${before.total}`, `${after.done}/${after.total}`];
  if (!then) return `new plan, ${now} done`;
  return then === now ? `${now} done` : `${then} → ${now} done`;
}

function outputsNote({ workspace: { files } }: Site, step: StepView): Span[] {
  const missing = missingOutputs(files, step);
  const found = step.outputs
    .filter((output) => outputExists(files, output) && !isWaived(step, output))
    .map(pathOf);
  const parts = Object.entries({ found, missing, waived: step.waived }).filter(
    ([, outputs]) => outputs.length > 0,
  );
  return parts.flatMap(([word, outputs], index) => {
    const paths = outputs.map((output) => code(shorten(output, 200)));
    return line`${index === 0 ? ":" : ";"} ${word} ${series(paths, 5)}`;
  });
}
