import { fullId } from "../plan/state.ts";
import { stepWord } from "../render/command-words.ts";
import { code, line, series } from "../render/text.ts";
import { choosePlan } from "./choose-plan.ts";
import { type Args, type Invocation, mayWrite, type Params, type Report } from "./command.ts";
import { doneParentLines } from "./done-parents.ts";
import type { Draft, Target } from "./draft.ts";
import { findStep, looksLikeStep, stepByFullId } from "./find-step.ts";
import type { GivenCommand } from "./given.ts";
import { bindWords, positionals } from "./grammar.ts";
import { UsageError } from "./refusal.ts";
import { onePerStep } from "./several.ts";

/** Runs one command on a draft. Throws a `Refusal`, after which the draft must be thrown away. */
export function runCommand(draft: Draft, invocation: Invocation): Report {
  draft.planOption = planOptionOf(invocation);
  // Looking steps up leaves notes in the running command's record.
  draft.given.push({ name: "", options: {}, steps: [] });
  const each = onePerStep(draft, invocation);
  draft.given.pop();
  const reports = each.map((one) => runOnce(draft, one));
  const last = reports.at(-1) as Report;
  if (reports.length === 1) return last;
  return {
    lines: () => reports.flatMap((report) => report.lines()),
    data: () => ({ ...last.data(), each: reports.map((report) => report.data()) }),
  };
}

const planOptionOf = ({ options: { plan } }: Invocation): string | undefined =>
  typeof plan === "string" ? plan : undefined;

function runOnce(draft: Draft, invocation: Invocation): Report {
  const { command, below } = invocation;
  const more = below ? command.readBelow?.(below) : undefined;
  draft.planOption = planOptionOf(invocation);
  const given: GivenCommand = { name: command.name, options: {}, steps: [...(invocation.steps ?? [])] };
  draft.given.push(given);
  const bound = bindWords(withOwnStep(draft, invocation, more), draft.context.prefix, more);
  given.options = Object.fromEntries(Object.entries(bound).filter(([, value]) => value !== false));
  const args: Record<string, unknown> = { ...bound };
  for (const [name, { kind }] of Object.entries(command.params)) {
    if (kind === "step" && args[name] !== undefined) args[name] = findStep(draft, String(args[name]));
  }
  const before = draft.workspace;
  const report = command.run(args as Args<Params>, draft);
  finishRecord(draft, invocation, given);
  const changed = draft.workspace === before ? undefined : given.subject;
  const unused = line`${code(command.name)} takes no text, so the lines below it were not used.`;
  return {
    ...report,
    lines: () => [
      ...report.lines(),
      ...(changed ? doneParentLines(before, draft, changed) : []),
      ...(below && !more ? [[], unused] : []),
    ],
  };
}

/** Only what changes the plan is worth running again. */
function finishRecord(draft: Draft, invocation: Invocation, given: GivenCommand): void {
  const [{ repeatsAs }, { subject, options }] = [invocation.command, given];
  if (!mayWrite(invocation)) draft.given.pop();
  else if (repeatsAs && subject)
    Object.assign(given, {
      name: repeatsAs,
      options: { ...options, step: subject.id },
      steps: [[subject.id, subject]],
    });
}

/** On a step's own issue, or a pull request that closes one step, the step may be left out. */
function withOwnStep(draft: Draft, invocation: Invocation, more: Record<string, string> = {}): Invocation {
  const { command, words, options } = invocation;
  const { here: issue, closes = [] } = draft.context;
  const [[name, param] = [], ...others] = positionals(command);
  if (param?.kind !== "step" || options[name ?? ""] !== undefined || options.plan) return invocation;
  if (closes.length > 1 && words.length === 0 && param.required) throw whichOf(draft, command.name, closes);
  const here = issue ?? (closes.length === 1 ? closes[0] : undefined);
  if (!here?.step) return invocation;

  const plan = choosePlan(draft.workspace, here.plan, undefined);
  const needed = others.filter(
    ([key, other]) => other.required && !more[key] && options[key] === undefined,
  ).length;
  const [first] = words;
  const isStep = (word: string): boolean =>
    others.length === 0 ||
    word.startsWith(`${plan.name}/`) ||
    stepByFullId(draft.workspace, word) !== undefined ||
    looksLikeStep(plan, word, words.length === 1);
  const named = first !== undefined && words.length > needed && isStep(first);
  if (!named) return { ...invocation, words: [`${plan.name}/${here.step}`, ...words] };
  if (issue && words.length > 1 && others[0]?.[1].kind === "words")
    refuseTwoReadings(draft, first, here.step);
  return invocation;
}

function whichOf(draft: Draft, verb: string, closes: Target[]): UsageError {
  const hints = closes.flatMap(({ plan, step }) => {
    const found = stepByFullId(draft.workspace, `${plan}/${step}`);
    return found ? draft.hint(`${verb} ${stepWord(found)}`, found.plan) : [];
  });
  return new UsageError(
    line`This pull request closes several steps. Name those that you mean: ${series(hints)}.`,
  );
}

/** In "complete docs are updated", "docs" may be a step or the start of the summary. */
function refuseTwoReadings(draft: Draft, word: string, ownId: string): void {
  const other = /[#/]/.test(word.normalize("NFKC")) ? undefined : findStep(draft, word);
  if (!other || other.id === ownId) return;
  throw new UsageError(
    line`${code(word)} could mean ${other}, or begin your text about this issue's step.`,
    line`Write ${code(fullId(other))} for that step, or put the text in quotes for this one.`,
  );
}
