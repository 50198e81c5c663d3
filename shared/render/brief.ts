import { nextStep } from "../plan/next.ts";
import type { PlanView, StepView } from "../plan/state.ts";
import type { Workspace } from "../plan/workspace.ts";
import { Allowance, passage, shownRows } from "./allowance.ts";
import { type BriefList, briefLists, stepDetails } from "./brief-parts.ts";
import { quoted, stepWord } from "./command-words.ts";
import { defuse, FENCE_TOKENS, fenced } from "./fence.ts";
import { progressText, stateText } from "./steps.ts";
import { count, plainText, shorten } from "./text.ts";
import { estimateTokens } from "./tokens.ts";

export const DEFAULT_BUDGET = 1000;
/** Room for the fence, the current step, what remains of it and the next command. */
export const LEAST_BUDGET = 100;

const CORE_TOKENS = 80;
const ROW_TOKENS = 70;

export interface BriefOptions {
  prefix: "stepsync" | "/project";
  /** In tokens. */
  budget?: number;
  /** Takes the place of the step that `next` would name. */
  step?: StepView;
  /** The reader, if others' steps are to be passed over. */
  owner?: string | undefined;
  /** The options that each command repeats, such as `--file`. */
  options?: string | undefined;
}

/** What an agent needs to carry on with a plan, within a budget. The same plan always gives the same text. */
export function renderBrief(workspace: Workspace, plan: PlanView, options: BriefOptions): string {
  const { budget = DEFAULT_BUDGET } = options;
  const choice = nextStep(plan, options.owner);
  const step = options.step ?? choice?.step;
  const why = step?.state === "ready" && step === choice?.step ? `; ${choice.reason}` : "";
  const state = step && `${plainText([stateText(workspace.files, step)])}${why}`;

  const about = [
    passage("Plan: ", `${shorten(plan.name, 60)}, ${progressText(plan)}${plan.locked ? ", locked" : ""}`),
    passage("Context: ", plan.context),
  ];
  const core = [
    passage("Current step: ", step && `${step.number}. ${shorten(step.name, 200)}: ${state}`),
    passage("Remaining: ", step?.checkpoint?.remaining),
  ];
  const details = step ? stepDetails(workspace.files, step) : [];
  const lists = briefLists(workspace, plan, step);
  const session = passage("Last session: ", Object.values(plan.sessions.at(-1) ?? {}).join(" "));

  const next = nextLine(workspace, plan, step, options, budget / 3);
  const mostLeftOut = leftOutLine(lists, true);
  const terse = estimateTokens(mostLeftOut) > budget / 6 ? "Left out: the rest." : undefined;
  const allowance = new Allowance(
    budget - FENCE_TOKENS - estimateTokens(`${terse ?? mostLeftOut}\n${next}\n`),
  );
  allowance.share(core, CORE_TOKENS);
  allowance.share([...core, ...about], Math.max(CORE_TOKENS, allowance.left * 0.4));
  allowance.share(details, allowance.left * 0.4);
  addRows(allowance, lists, ({ leading }) => leading);
  const decisions = lists.flatMap(({ shown, vital = 0 }) => shown.slice(0, vital));
  allowance.share([...core, ...about, ...details, ...decisions]);
  allowance.grant(session, ROW_TOKENS);
  addRows(allowance, lists, ({ length }) => length);
  const rows = [...lists.flatMap(({ shown }) => shown), session];
  allowance.share(rows);

  const passages = [...about, ...core, ...details, ...rows];
  const leftOut = leftOutLine(
    lists,
    passages.some(({ whole }) => !whole),
  );
  return [fenced(shownRows(passages)), leftOut && (terse ?? leftOut), next].filter(Boolean).join("\n");
}

/** The lists take turns, so that a long one does not crowd out the others. */
function addRows(allowance: Allowance, lists: BriefList[], most: (list: BriefList) => number): void {
  const addRow = (list: BriefList): boolean => {
    if (list.shown.length >= Math.min(list.length, most(list))) return false;
    const row = list.row(list.shown.length);
    allowance.grant(row, ROW_TOKENS);
    if (row.shown) list.shown.push(row);
    return row.shown !== "";
  };
  for (let open = lists; open.length > 0; ) open = open.filter(addRow);
}

function leftOutLine(lists: BriefList[], cut: boolean): string {
  const parts = lists.flatMap(({ noun, length, shown }) =>
    length > shown.length ? count(length - shown.length, noun) : [],
  );
  if (cut) parts.push("some text");
  return parts.length > 0 ? `Left out: ${parts.join(", ")}.` : "";
}

/** Very long names make a long command. Then fewer are given, or one that names nothing. */
function nextLine(
  { planFiles }: Workspace,
  plan: PlanView,
  step: StepView | undefined,
  { prefix, options }: BriefOptions,
  most: number,
): string {
  const which = (planFiles.length > 1 ? ` --plan ${quoted(plan.name)}` : "") + (options ? ` ${options}` : "");
  const commands = nextCommands(plan, step).map((words) => `\`${prefix} ${words}${which}\``);
  const lines = [commands.join(", then "), commands[0]].map((text) => `Next: ${text}`);
  const fits = (text: string): boolean =>
    estimateTokens(text) <= most && defuse(text) === text && !text.includes("\n");
  return lines.find(fits) ?? `Next: \`${prefix} status\``;
}

function nextCommands(plan: PlanView, step: StepView | undefined): string[] {
  if (plan.file.takes)
    return [step && plan.file.takes === "statuses" ? `complete ${stepWord(step)}` : "status"];
  if (plan.complete) return ["archive"];
  if (step?.state === "in_progress") return [`save ${stepWord(step)}`, `complete ${stepWord(step)}`];
  if (step?.state === "ready") return [`start ${stepWord(step)}`];
  return [plan.steps.length === 0 ? "add NAME" : "status"];
}
