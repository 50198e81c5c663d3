import { daysBetween, lastFinished } from "../plan/dates.ts";
import { type Stuck, stuckAmong } from "../plan/hold-ups.ts";
import { ownerKey } from "../plan/owners.ts";
import { idFrom, type PlanView, type StepView } from "../plan/state.ts";
import { evidenceLine } from "../render/evidence.ts";
import { planHeading, stepData, stepsFrom } from "../render/steps.ts";
import { count, firstLines, type Line, line, MARKS, shorten, strong } from "../render/text.ts";
import { defineCommand } from "./command.ts";
import type { Draft } from "./draft.ts";
import { FILTERS, filtered } from "./filters.ts";
import { overPlans } from "./over-plans.ts";
import { UsageError } from "./refusal.ts";

const WEEK = 7;
const MAX_ROWS = 50;

interface Standing {
  finished: StepView[];
  /** Done by an edit to the file, or before days were recorded. */
  undated: number;
  /** By owner, and then the longest under way first. */
  started: StepView[];
  stuck: Stuck[];
  more: number;
}

export const report = defineCommand({
  name: "report",
  summary: "Say what finished this week, who is on what, and what is stuck",
  params: {
    days: { kind: "option", value: "NUMBER", help: `How far to look back (default: ${WEEK})` },
    ...FILTERS,
  },
  run(args, draft) {
    const days = Number(args.days?.normalize("NFKC") ?? WEEK);
    if (!Number.isInteger(days) || days < 1) throw new UsageError("--days takes a whole number from 1.");
    const of = (plan: PlanView): Standing => standing(draft, filtered(draft, plan, args), days);
    return overPlans(
      draft,
      (plan) => [planHeading(plan), ...standingLines(of(plan), days, draft.context.today)],
      (plan) => standingData(draft, of(plan)),
    );
  },
});

function standing({ context, workspace }: Draft, steps: StepView[], days: number): Standing {
  const order = ({ owner, started }: StepView): string => `${ownerKey(owner)} ${started}`;
  return {
    finished: lastFinished(steps).filter(({ finished }) => daysBetween(finished, context.today) < days),
    undated: steps.filter(({ status, finished }) => status === "done" && !finished).length,
    started: steps
      .filter(({ state }) => state === "in_progress")
      .sort((a, b) => order(a).localeCompare(order(b))),
    ...stuckAmong(steps, workspace.plans),
  };
}

function standingLines(
  { finished, undated, started, stuck, more }: Standing,
  days: number,
  today: string,
): Line[] {
  const group = (heading: string, rows: Line[], note: string | false = false): Line[] => [
    [],
    [strong(heading)],
    ...(rows.length > 0 ? firstLines(rows, MAX_ROWS) : [["Nothing."]]),
    ...(note ? [[note]] : []),
  ];
  const age = (day: string): string => {
    const passed = daysBetween(day, today);
    return day && `, since ${day} (${passed > 0 ? count(passed, "day") : "today"})`;
  };
  const finishedRow = (step: StepView): Line =>
    line`${MARKS.done} ${step} · ${step.owner && `${step.owner}, `}${step.finished} · ${evidenceLine(step)}`;
  const stuckRow = ({ step, why, holdsUp }: Stuck): Line => [
    ...line`${MARKS[step.state]} ${step}${step.owner && ` · ${step.owner}`} · ${shorten(why, 300)}`,
    ...(holdsUp.length > 0
      ? line` · holds up ${count(holdsUp.length, "step")}: ${stepsFrom(step.plan, holdsUp, 10)}`
      : []),
  ];
  return [
    ...group(
      `Finished in the last ${days === 1 ? "day" : `${days} days`}`,
      finished.map(finishedRow),
      undated > 0 && `Left out for lack of a date: ${count(undated, "done step")}.`,
    ),
    ...group(
      "In progress",
      started.map(
        (step) => line`${MARKS.in_progress} ${step} · ${step.owner || "no owner"}${age(step.started)}`,
      ),
    ),
    ...group("Stuck", stuck.map(stuckRow), more > 0 && `Not looked at: ${more} more.`),
  ];
}

function standingData({ files }: Draft, { finished, undated, started, stuck, more }: Standing): object {
  const data = (step: StepView): object => ({
    ...stepData(files, step),
    owner: step.owner,
    started: step.started,
    finished: step.finished,
  });
  return {
    finished: finished.map(data),
    undated,
    inProgress: started.map(data),
    stuck: stuck.map(({ step, why, holdsUp }) => ({
      ...data(step),
      why,
      holdsUp: holdsUp.map((each) => idFrom(step.plan, each)),
    })),
    moreStuck: more,
  };
}
