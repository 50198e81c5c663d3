import { lastFinished } from "../plan/dates.ts";
import { grouped } from "../plan/grouped.ts";
import { stuckAmong } from "../plan/hold-ups.ts";
import { ancestorsOf, stepsBelow } from "../plan/nesting.ts";
import { activeSteps, underWay } from "../plan/next.ts";
import { lostOutputs } from "../plan/outputs.ts";
import { isError } from "../plan/problem.ts";
import { isClosed, type PlanView, type StepView } from "../plan/state.ts";
import { stepWord } from "./command-words.ts";
import { evidenceCell } from "./evidence-links.ts";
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
import { numberOf, stateText } from "./steps.ts";
import { count, MARKS, shorten } from "./text.ts";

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
    section("Stuck", stuckList(site, plan)),
    section("Finished last", finishedList(site, plan)),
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
function commandTable({ file, steps }: PlanView): string {
  const step = steps.find((each) => !isClosed(each)) ?? steps[0];
  const id = step && step.id.length <= 60 ? stepWord(step) : "STEP";
  const own = [
    [`start ${id}`, "claim that step and see its checkpoint"],
    [`save ${id}`, "record a checkpoint, from `Done:`, `Remaining:` and `Notes:` lines below it"],
    ["add Write the docs", "add a step"],
  ];
  const commands = [
    ...(file.takes ? [] : own),
    [`complete ${id}`, "finish that step, if its outputs are there and have changed"],
    ["report", "see what finished this week, who is on what, and what is stuck"],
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
  `${MARKS[step.state]} ${numberOf(step) && `**${numberOf(step)}.** `}${shortName(step)} ${reference(site.issueOf(step))}`.trimEnd();

function nextList(site: Site, plan: PlanView, tracking: Tracking): string {
  if (plan.complete)
    return `🎉 Every step is done.${plan.file.takes ? "" : " `/project archive` puts the plan away."}`;
  const active = activeSteps(plan);
  const underReview = plan.steps.filter(
    (step) => step.state === "blocked" && tracking.pullsOf(step).length > 0,
  );
  const items = [...active, ...underReview].map(
    (step) =>
      stepItem(site, step) +
      whoAndWhen(step, step.state === "in_progress" && step.started && `since ${step.started}`) +
      pullNote(tracking, step),
  );
  return items.length > 0
    ? rows(items, plan.steps.length > 100 ? 30 : Math.max(5, underWay(plan).length))
    : "Nothing is ready to start.";
}

/** Days are given as dates, never as ages, so that the passing of one changes nothing here. */
function whoAndWhen({ owner }: StepView, when: string | false): string {
  const parts = [escapeInline(shorten(owner, 100)), when].filter(Boolean);
  return parts.length > 0 ? ` · ${parts.join(", ")}` : "";
}

function stuckList(site: Site, plan: PlanView): string {
  const items = stuckAmong(plan.steps, site.workspace.plans).stuck.map(({ step, why, holdsUp }) =>
    [
      stepItem(site, step),
      escapeInline(shorten(why, 100)),
      holdsUp.length > 0 && `holds up ${count(holdsUp.length, "step")}`,
    ]
      .filter(Boolean)
      .join(" · "),
  );
  return rows(items, 5);
}

const finishedList = (site: Site, plan: PlanView): string =>
  rows(
    lastFinished(plan.steps)
      .slice(0, 3)
      .map((step) => stepItem(site, step) + whoAndWhen(step, step.finished)),
    3,
  );

function stepTable(site: Site, plan: PlanView, tracking: Tracking): string {
  const row = (step: StepView): string[] => {
    const state = stateText(site.workspace.files, step).map((span) =>
      typeof span === "string" ? shorten(span, 100) : span,
    );
    return [
      numberOf(step),
      "↳ ".repeat(ancestorsOf(step).length) + shortName(step),
      `${MARKS[step.state]} ${spans(site, state)}${step.state === "done" ? evidenceCell(step) : ""}`,
      reference(site.issueOf(step)) + pullNote(tracking, step),
    ];
  };
  // In a long plan, a parent's own issue lists its children.
  const family = (step: StepView): StepView[] => [step, ...stepsBelow(step)];
  const rowsOf = (top: StepView[]): string[][] =>
    (plan.steps.length > 100 ? top : top.flatMap(family)).map(row);
  const phases = grouped(
    plan.steps.filter(({ parentStep }) => !parentStep),
    ({ phase, name, children }) => (children.length > 0 && phase === name ? "" : phase),
  );
  const body = [...phases].flatMap(([phase, top]) => {
    if (phases.size === 1 && !phase) return rowsOf(top);
    const name = escapeInline(shorten(phase.trim() || "No phase", 120));
    return [["", `**${name}**`, `**${tally(top.flatMap(family))} done**`, ""], ...rowsOf(top)];
  });
  return body.length === 0 ? "There are none yet." : table(["", "Step", "State", "Issue"], body);
}

function tally(steps: StepView[]): string {
  const counted = steps.filter(({ state }) => state !== "canceled");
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
