import { activeSteps } from "../plan/next.ts";
import { lostOutputs } from "../plan/outputs.ts";
import { isError } from "../plan/problem.ts";
import { isClosed, type PlanView, type StepView } from "../plan/state.ts";
import { details, escapeInline, inlineCode, section } from "./markdown.ts";
import {
  type Blocks,
  briefBlock,
  excerpt,
  fileLink,
  graphBlock,
  problemBlock,
  progressBar,
  remarks,
  rows,
  type Site,
  shortName,
  spans,
  table,
} from "./page.ts";
import type { PendingNote } from "./pending.ts";
import { stateText } from "./steps.ts";
import { MARKS, shorten } from "./text.ts";

/** One of the issues that stand between a long plan and its steps. */
export interface GroupRow {
  title: string;
  number: number | undefined;
  steps: StepView[];
}

export interface Tracking {
  groups: GroupRow[];
  pullsOf(step: StepView): number[];
  /** The pending commands, if they need a person to see to them. */
  awaiting: PendingNote | undefined;
}

const reference = (number: number | undefined): string => (number ? `#${number}` : "");

const awaitingNote = ({ link, waits }: PendingNote): string =>
  waits
    ? `> [!NOTE]\n> Changes to the plan await merging in ${link}. They show here once it is merged.`
    : `> [!NOTE]\n> The plan file lacks some of this progress. Open a pull request from ${link} to record it.`;

export function trackingBody(site: Site, plan: PlanView, tracking: Tracking): Blocks {
  const warnings = site.workspace.problems.filter(
    (problem) => problem.file === plan.path && !isError(problem),
  );
  const sessions = plan.sessions
    .slice(-5)
    .reverse()
    .map(({ date, summary }): [string, string] => [date, summary]);
  return [
    progressBar(plan) + (plan.locked ? " · 🔒 locked" : ""),
    tracking.awaiting && awaitingNote(tracking.awaiting),
    plan.context && excerpt(site, plan.path, plan.context, 6000, { under: false }),
    section("Next", nextList(site, plan, tracking)),
    section(
      "Steps",
      tracking.groups.length > 0 ? groupTable(tracking.groups) : stepTable(site, plan, tracking),
    ),
    tracking.groups.length > 0 && section("Missing outputs", lostList(site, plan)),
    section("Dependencies", graphBlock(site, plan)),
    section("Recent sessions", remarks(site, plan, sessions)),
    warnings.length > 0 && section("Warnings", problemBlock(warnings)),
    plan.file.takes !== "nothing" && details("Commands", commandTable(plan)),
    briefBlock(site, plan),
    `<sub>Mirrored from ${fileLink(site, plan.path)}. Change the plan there${plan.file.takes === "nothing" ? "" : ", or with a command"}.</sub>`,
  ];
}

/** Another tool's file can hold little but a step's being done. */
function commandTable({ file }: PlanView): string {
  const own = [
    ["start 2", "claim step 2 and see its checkpoint"],
    ["save 2", "record a checkpoint, from `Done:`, `Remaining:` and `Notes:` lines below it"],
    ["add Write the docs", "add a step"],
  ];
  const commands = [
    ...(file.takes ? [] : own),
    ["complete 2", "finish step 2, if its outputs exist"],
    ["help", "see the rest"],
  ];
  return table(
    ["Comment", "to"],
    commands.map(([words, effect = ""]) => [inlineCode(`/project ${words}`), effect]),
  );
}

const pullNote = ({ pullsOf }: Tracking, step: StepView): string =>
  pullsOf(step)
    .map((number) => ` · 🔀 #${number}`)
    .join("");

const stepItem = (site: Site, step: StepView): string =>
  `${MARKS[step.state]} **${step.number}.** ${shortName(step)} ${reference(site.issueOf(step))}`.trimEnd();

function nextList(site: Site, plan: PlanView, tracking: Tracking): string {
  if (plan.complete)
    return `🎉 Every step is done.${plan.file.takes ? "" : " `/project archive` puts the plan away."}`;
  const active = activeSteps(plan);
  const underReview = plan.steps.filter(
    (step) => step.state === "blocked" && tracking.pullsOf(step).length > 0,
  );
  const items = [...active, ...underReview].map((step) => stepItem(site, step) + pullNote(tracking, step));
  return items.length > 0 ? rows(items, tracking.groups.length > 0 ? 30 : 5) : "Nothing is ready to start.";
}

function stepTable(site: Site, plan: PlanView, tracking: Tracking): string {
  const row = (step: StepView): string[] => {
    const state = stateText(site.workspace.files, step).map((span) =>
      typeof span === "string" ? shorten(span, 100) : span,
    );
    return [
      String(step.number),
      shortName(step),
      `${MARKS[step.state]} ${spans(site, state)}`,
      reference(site.issueOf(step)) + pullNote(tracking, step),
    ];
  };
  const phaseRows = (phase: string): string[][] => {
    const steps = plan.steps.filter((step) => step.phase === phase);
    const name = escapeInline(shorten(phase.trim() || "No phase", 120));
    return [["", `**${name}**`, `**${tally(steps)} done**`, ""], ...steps.map(row)];
  };
  const phases = [...new Set(plan.steps.map(({ phase }) => phase))];
  const body = phases.some(Boolean) ? phases.flatMap(phaseRows) : plan.steps.map(row);
  return body.length === 0 ? "There are none yet." : table(["", "Step", "State", "Issue"], body);
}

function tally(steps: StepView[]): string {
  const counted = steps.filter(({ status }) => status !== "canceled");
  return `${counted.filter(({ status }) => status === "done").length}/${counted.length}`;
}

const groupTable = (groups: GroupRow[]): string =>
  table(
    ["Group", "Done", "Issue"],
    groups.map(({ title, number, steps }) => [
      escapeInline(shorten(title, 120)),
      tally(steps),
      reference(number),
    ]),
  );

const lostList = (site: Site, plan: PlanView): string =>
  rows(
    plan.steps
      .filter((step) => lostOutputs(site.workspace.files, step).length > 0)
      .map((step) => `⚠️ ${stepItem(site, step)}`),
    20,
  );

/** It shows only what is closed, so that finishing a step rewrites one group and no other. */
export function groupBody(site: Site, plan: PlanView, steps: StepView[], groups: GroupRow[]): Blocks {
  const item = (step: StepView): string =>
    `${isClosed(step) ? MARKS[step.state] : "▫️"} ${shortName(step)} ${reference(site.issueOf(step))}`.trimEnd();
  return [
    `**${tally(steps)} done**`,
    groups.length > 0 ? groupTable(groups) : rows(steps.map(item), 100),
    `<sub>Part of ${fileLink(site, plan.path)}.</sub>`,
  ];
}
