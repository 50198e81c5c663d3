import { dependenciesFirst, fullId, type StepView } from "../plan/state.ts";
import { stepList } from "../render/command-words.ts";
import { code, line } from "../render/text.ts";
import type { Invocation } from "./command.ts";
import type { Draft } from "./draft.ts";
import { findStep } from "./find-step.ts";
import { positionals } from "./grammar.ts";
import { beginsOwnText, endsInQuotes } from "./own-step.ts";
import { UsageError } from "./refusal.ts";

const MAX_STEPS = 50;
const SEPARATOR = /^([,，、&]|and|和)$/i;

/** `complete 7, 15` as one invocation for each step. Anything else comes back alone. */
export function onePerStep(draft: Draft, invocation: Invocation): Invocation[] {
  const { command, words, options } = invocation;
  const [, [textName, text] = []] = positionals(command);
  if (!command.takesSeveral || options.step !== undefined) return [invocation];
  if (words.length < 2 && !/[,，、]/.test(words[0] ?? "")) return [invocation];

  const textIsDue = text?.required === true && options[textName ?? ""] === undefined && !invocation.below;
  const { steps, rest, joined } = leadingSteps(draft, words, textIsDue);
  const [first, second] = steps;
  if (!first) return [invocation];
  // In `complete report docs`, "docs" may be the summary. A shell does not tell us whether it was quoted.
  if (second && !joined && textName && options[textName] === undefined)
    throw new UsageError(
      line`${code(words.at(-1) ?? "")} could be a step, or the ${textName}.`,
      line`Put commas between steps, as in ${code(stepList(steps))}, or the ${textName} after ${code(`--${textName}`)}.`,
    );
  if (second && rest.length > 0 && !textIsDue) {
    const fix = textName ? line` Put the text in quotes, or after ${code(`--${textName}`)}.` : "";
    throw new UsageError(
      line`It is not clear where the list of steps ends, and ${code(rest.join(" "))} begins.${fix}`,
    );
  }
  if (steps.length > MAX_STEPS) throw new UsageError(`One command takes up to ${MAX_STEPS} steps.`);
  // `complete 7, all tests pass`
  if (!second) {
    const word = words[0]?.replace(/[,，]$/, "") ?? "";
    const isText =
      text && !text.terms && words.length > 1 && !endsInQuotes(words) && beginsOwnText(draft, word, first.id);
    return [isText ? invocation : { ...invocation, words: words.with(0, word) }];
  }
  return dependenciesFirst(steps).map((step) => ({ ...invocation, words: [fullId(step), ...rest] }));
}

interface StepList {
  steps: StepView[];
  rest: string[];
  /** Whether there is a comma, or the like, between each step and the next. */
  joined: boolean;
}

/** The steps that the words begin with. With only spaces between them, they are a list only if nothing follows. */
function leadingSteps(draft: Draft, words: string[], textIsDue: boolean): StepList {
  const lookUp = (word: string): StepView | undefined => {
    try {
      return findStep(draft, word);
    } catch (thrown) {
      if (thrown instanceof UsageError) return undefined;
      throw thrown;
    }
  };
  const steps: StepView[] = [];
  let [taken, joined] = [0, true];
  let list: StepList = { steps: [], rest: words, joined };
  for (const word of words.slice(0, 2 * MAX_STEPS + 2)) {
    const parts = lookUp(word) ? [word] : word.split(/([,，、])/).filter(Boolean);
    const found = parts.filter((part) => !SEPARATOR.test(part)).map(lookUp);
    if (parts.length === 0 || found.includes(undefined)) break;
    joined &&=
      taken === 0 || SEPARATOR.test(parts[0] ?? "") || /(^and|[,，、&和])$/i.test(words[taken - 1] ?? "");
    steps.push(...found.filter((step) => step !== undefined));
    taken++;
    const isWhole = taken === words.length && !textIsDue;
    if (isWhole || (joined && found.length > 0))
      list = { steps: [...new Set(steps)], rest: words.slice(taken), joined };
  }
  return list;
}
