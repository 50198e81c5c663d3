import { findNamed } from "../plan/names.ts";
import { nearest } from "../plan/problem.ts";
import { foreignId, fullId, type PlanView, type StepView } from "../plan/state.ts";
import type { Workspace } from "../plan/workspace.ts";
import { code, count, line, series } from "../render/text.ts";
import { choosePlan } from "./choose-plan.ts";
import { Draft } from "./draft.ts";
import { findAgain, nameOfStep, type StepName } from "./given.ts";
import { Refusal, UsageError } from "./refusal.ts";

/** Whether a word was meant as a step, so that it is not taken for the start of a summary. */
export function looksLikeStep(plan: PlanView, word: string, alone: boolean): boolean {
  const near = alone && /\d|^.{5}/.test(word) && nearest(word, plan.byId.keys()) !== undefined;
  return near || /^#?\d+$/.test(word.normalize("NFKC")) || stepById(plan, word) !== undefined;
}

/** Finds a step by number, id, `plan/id` or `#issue`. */
export function findStep(draft: Draft, written: string): StepView {
  const named = draft.given.at(-1)?.steps ?? [];
  const [, then] = named.find(([word]) => word === written) ?? [];
  if (then) return sameStep(draft, then);
  const { numbering, ...context } = draft.context;
  const asSeen = numbering && /^\d/.test(written.normalize("NFKC")) && new Draft(numbering, context);
  const step = asSeen
    ? sameStep(draft, nameOfStep(lookUp(Object.assign(asSeen, { planOption: draft.planOption }), written)))
    : lookUp(draft, written);
  named.push([written, nameOfStep(step)]);
  return step;
}

function sameStep({ workspace }: Draft, then: StepName): StepView {
  const step = findAgain(workspace, then);
  if (step) return step;
  throw new Refusal(line`The step ${code(then.id)} (${then.name}) is no longer in the plan.`);
}

function lookUp(draft: Draft, written: string): StepView {
  const word = written
    .normalize("NFKC")
    .trim()
    .replace(/(?<=^#?\d+)[.:]$/, "");
  if (/^#\d+$/.test(word)) return byIssue(draft, Number(word.slice(1)));

  const named = stepByFullId(draft.workspace, written) ?? stepByFullId(draft.workspace, word);
  if (named) return named;

  const inAnyPlan = onlyStepWithId(draft.workspace, word);
  if (inAnyPlan && !(draft.planOption ?? draft.chosen ?? draft.context.here)) return inAnyPlan;

  const plan = draft.plan();
  const identified = stepById(plan, written) ?? stepById(plan, word);
  const positioned = /^\d+$/.test(word) && !plan.byNumber ? plan.steps[Number(word) - 1] : undefined;
  if (identified && positioned && identified !== positioned) {
    throw new UsageError(
      line`${code(word)} is the position of ${positioned} and the id of ${identified}.`,
      line`Write ${code(fullId(positioned))} or ${code(fullId(identified))}.`,
    );
  }
  const step = identified ?? positioned;
  if (step) return step;
  const meant = inAnyPlan ? [fullId(inAnyPlan)] : likelyIds(plan, word);
  const hint =
    meant.length > 0
      ? line`Did you mean ${series(meant.map(code), 5)}?`
      : `It has ${count(plan.steps.length, "step")}.`;
  throw new UsageError(line`There is no step ${code(written)} in "${plan.name}". ${hint}`);
}

/** The step that has `word` as its name, or else an id that is nearly it, or else those whose id or name holds it. */
function likelyIds({ steps, byId }: PlanView, word: string): string[] {
  if (/^\d+$/.test(word)) return [];
  const likeliest = findNamed(steps, ({ name }) => name, word)?.id ?? nearest(word, byId.keys());
  if (likeliest) return [likeliest];
  const part = word.toLowerCase();
  return part.length < 3
    ? []
    : steps.filter(({ id, name }) => `${id}\n${name}`.toLowerCase().includes(part)).map(({ id }) => id);
}

/** With several plans, an id that just one of them has. A number may be a position, and an invalid plan may have any id. */
function onlyStepWithId({ plans, invalid }: Workspace, word: string): StepView | undefined {
  if (plans.length < 2 || invalid.length > 0 || /^[\d.]+$/.test(word)) return undefined;
  const [step, another] = plans.flatMap((plan) => stepById(plan, word) ?? []);
  return another ? undefined : step;
}

export const stepById = (plan: PlanView, written: string): StepView | undefined =>
  plan.byId.get(written) ??
  plan.byNumber?.get(written.replace(/^0+(?=\d)|\.$/g, "")) ??
  findNamed(plan.steps, ({ id }) => id, written);

/** The step that `plan/id` names. */
export function stepByFullId({ plans }: Workspace, written: string): StepView | undefined {
  const parts = foreignId(written);
  const plan = parts && findNamed(plans, ({ name }) => name, parts.plan);
  return plan && stepById(plan, parts.step);
}

function byIssue({ context, workspace }: Draft, number: number): StepView {
  if (!context.issue) {
    throw new UsageError(
      line`Only GitHub knows which step ${code(`#${number}`)} is. Add ${code("--remote")}, or give its position or id.`,
    );
  }
  const target = context.issue(number);
  const step = target?.step && choosePlan(workspace, target.plan, undefined).byId.get(target.step);
  if (!step)
    throw new UsageError(
      line`${code(`#${number}`)} is not the issue of a step. Give the step's position or id.`,
    );
  return step;
}
