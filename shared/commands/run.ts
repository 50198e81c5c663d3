import type { Args, Invocation, Params, Report } from "./command.ts";
import type { Draft } from "./draft.ts";
import { bindWords, positionals } from "./grammar.ts";
import { choosePlan, findStep, looksLikeStep } from "./targets.ts";

/** Runs one command on a draft. Throws a `Refusal`, after which the draft must be thrown away. */
export function runCommand(draft: Draft, invocation: Invocation): Report {
  const { command, options } = invocation;
  draft.planOption = typeof options.plan === "string" ? options.plan : undefined;
  const args: Record<string, unknown> = bindWords(withOwnStep(draft, invocation), draft.context.prefix);
  for (const [name, { kind }] of Object.entries(command.params)) {
    if (kind === "step" && args[name] !== undefined) args[name] = findStep(draft, String(args[name]));
  }
  return command.run(args as Args<Params>, draft);
}

/** On a step's own issue, the step may be left out. */
function withOwnStep(draft: Draft, invocation: Invocation): Invocation {
  const { command, words, options } = invocation;
  const { here } = draft.context;
  const [[name, param] = [], ...others] = positionals(command);
  if (!here?.step || param?.kind !== "step" || options[name ?? ""] !== undefined || options.plan)
    return invocation;

  const plan = choosePlan(draft.workspace, here.plan, undefined);
  const needed = others.filter(([, other]) => other.required).length;
  const [first] = words;
  const isStep = (word: string): boolean =>
    others.length === 0 || word.startsWith(`${plan.name}/`) || looksLikeStep(plan, word, words.length === 1);
  const named = first !== undefined && words.length > needed && isStep(first);
  return named ? invocation : { ...invocation, words: [`${plan.name}/${here.step}`, ...words] };
}
