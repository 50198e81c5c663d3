import { quoted } from "../commands/draft.ts";
import { stepWord } from "../commands/step-report.ts";
import { nextStep } from "../plan/next.ts";
import type { PlanView, StepView } from "../plan/state.ts";
import type { Workspace } from "../plan/workspace.ts";
import { Allowance, type Passage, passage } from "./allowance.ts";
import { type BriefList, briefLists, outputsText } from "./brief-parts.ts";
import { defuse, fenced } from "./fence.ts";
import { progressText, stateText } from "./steps.ts";
import { count, plainText, shorten } from "./text.ts";
import { estimateTokens } from "./tokens.ts";

export const DEFAULT_BUDGET = 1000;

export interface BriefOptions {
  prefix: "stepsync" | "/project";
  /** In tokens. */
  budget?: number;
  /** Takes the place of the step that `next` would name. */
  step?: StepView;
}

/** What an agent needs to carry on with a plan, within a budget. The same plan always gives the same text. */
export function renderBrief(workspace: Workspace, plan: PlanView, options: BriefOptions): string {
  const { prefix, budget = DEFAULT_BUDGET, step = nextStep(plan)?.step } = options;
  const which = workspace.planFiles.length > 1 ? ` --plan ${defuse(quoted(plan.name))}` : "";
  const next = `Next: ${nextCommands(plan, step)
    .map((words) => `\`${prefix} ${words}${which}\``)
    .join(", then ")}`;
  const state = step ? plainText([stateText(workspace.files, step)]) : "";
  const title = passage("Plan: ", `${shorten(plan.name, 60)}, ${progressText(plan)}`);
  const context = passage("Context: ", plan.context);
  const current = passage("Current step: ", step ? `${step.number}. ${step.name}: ${state}` : "");
  const remaining = passage("Remaining: ", step?.checkpoint?.remaining ?? "");
  const details = [
    passage("Done so far: ", step?.checkpoint?.done ?? ""),
    passage("Checkpoint notes: ", step?.checkpoint?.notes ?? ""),
    passage("Step notes: ", step?.notes ?? ""),
    passage("Outputs: ", step ? outputsText(workspace, step) : ""),
  ];
  const lists = briefLists(workspace, plan, step).map((list) => ({ ...list, shown: [] as Passage[] }));
  const allowance = new Allowance(budget - estimateTokens(`${fenced([])}\n${next}`) - 70);
  allowance.share([title, context, current, remaining], allowance.left / 2);
  allowance.share(details, allowance.left / 2);
  for (let row = 0, more = true; more; row++) {
    more = false;
    for (const list of lists) {
      const text = list.shown.length === row ? list.rows[row]?.() : undefined;
      const each = passage(row === 0 ? `${list.heading}:\n- ` : "- ", text ?? "");
      if (allowance.grant(each, 80)) more = list.shown.push(each) > 0;
    }
  }
  const rows = [title, context, current, remaining, ...details, ...lists.flatMap(({ shown }) => shown)];
  const left = lists.flatMap((list: BriefList & { shown: Passage[] }) =>
    list.rows.length > list.shown.length ? count(list.rows.length - list.shown.length, list.noun) : [],
  );
  return [
    fenced(rows.flatMap(({ shown }) => shown || [])),
    ...(left.length > 0 ? [`Left out: ${left.join(", ")}.`] : []),
    next,
  ].join("\n");
}

function nextCommands(plan: PlanView, step: StepView | undefined): string[] {
  if (!step) return [plan.complete ? "archive" : plan.steps.length === 0 ? "add NAME" : "status"];
  const word = stepWord(step);
  return step.state === "in_progress" ? [`save ${word}`, `complete ${word}`] : [`start ${word}`];
}
