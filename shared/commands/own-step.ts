import { fullId } from "../plan/state.ts";
import { stepWord } from "../render/command-words.ts";
import { code, type Line, line, series } from "../render/text.ts";
import { choosePlan } from "./choose-plan.ts";
import type { Invocation } from "./command.ts";
import type { Draft, Target } from "./draft.ts";
import { findStep, looksLikeStep, stepByFullId } from "./find-step.ts";
import { positionals } from "./grammar.ts";
import { UsageError } from "./refusal.ts";

/** A command's words, beginning with its step. */
interface Reading {
  words: string[];
  /** Says how a word was read that could have been meant otherwise. */
  remark?: Line;
}

const ownTarget = ({ context: { here, closes = [] } }: Draft): Target | undefined =>
  here ?? (closes.length === 1 ? closes[0] : undefined);

/** On a step's own issue, or a pull request that closes one step, the step may be left out. */
export function withOwnStep(
  draft: Draft,
  invocation: Invocation,
  more: Record<string, string> = {},
): Reading {
  const { command, words, options } = invocation;
  const { closes = [] } = draft.context;
  const [[name, param] = [], ...others] = positionals(command);
  if (param?.kind !== "step" || options[name ?? ""] !== undefined || options.plan) return { words };
  if (closes.length > 1 && words.length === 0 && param.required) throw whichOf(draft, command.name, closes);
  const own = ownTarget(draft);
  if (!own?.step) return { words };

  const plan = choosePlan(draft.workspace, own.plan, undefined);
  const needed = others.filter(
    ([key, other]) => other.required && !more[key] && options[key] === undefined,
  ).length;
  const [first] = words;
  const isStep = (word: string): boolean =>
    others.length === 0 ||
    word.startsWith(`${plan.name}/`) ||
    stepByFullId(draft.workspace, word) !== undefined ||
    looksLikeStep(plan, word, words.length === 1);
  const leftOut = { words: [`${plan.name}/${own.step}`, ...words] };
  if (first === undefined || words.length <= needed || !isStep(first)) return leftOut;
  const text = others[0]?.[1];
  if (words.length === 1 || text?.kind !== "words" || /[#/]/.test(first.normalize("NFKC"))) return { words };

  // In "complete docs are updated", "docs" may be a step or the start of the summary.
  const step = findStep(draft, first);
  const isSetApart = text.terms || endsInQuotes(words);
  const isProse = !isSetApart && readsAsProse(first, step.id);
  if (step.id !== own.step && (draft.context.here || isProse))
    throw new UsageError(
      line`${code(first)} could mean ${step}, or begin your text about this ${draft.context.here ? "issue" : "pull request"}'s step.`,
      line`Write ${code(fullId(step))} for that step, or put the text in quotes for this one.`,
    );
  if (isProse) return leftOut;
  const remark = line`${code(first)} was read as the step. If it begins your text, put the text in quotes.`;
  return isSetApart ? { words } : { words, remark };
}

/** Whether all that follows the first word was in quotes, so that this word is no part of it. */
export const endsInQuotes = (words: string[]): boolean => words.length === 2 && /^$|\s/.test(words[1] ?? "");

/** Ids are made from names, so "Cart" begins a sentence about the step `cart` more often than it names it. */
const readsAsProse = (word: string, id: string): boolean => word !== id && /\p{L}/u.test(word);

/** Whether a word that names the step `id` begins a text instead, since that step may be left out here. */
export const beginsOwnText = (draft: Draft, word: string, id: string): boolean =>
  ownTarget(draft)?.step === id && !draft.planOption && !word.includes("/") && readsAsProse(word, id);

function whichOf(draft: Draft, verb: string, closes: Target[]): UsageError {
  const hints = closes.flatMap(({ plan, step }) => {
    const found = stepByFullId(draft.workspace, `${plan}/${step}`);
    return found ? draft.hint(`${verb} ${stepWord(found)}`, found.plan) : [];
  });
  return new UsageError(
    line`This pull request closes several steps. Name those that you mean: ${series(hints)}.`,
  );
}
