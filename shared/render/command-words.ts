import { fullId, type StepView } from "../plan/state.ts";

/** A word that survives both a shell and a comment. */
export const quoted = (word: string): string =>
  /^[\p{L}\p{N}_./-]+$/u.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** The shortest way to name a step in a command. */
export function stepWord(step: StepView): string {
  const { plan, number } = step;
  const unambiguous = (plan.byId.get(String(number))?.number ?? number) === number;
  return unambiguous ? quoted(String(number)) : quoted(fullId(step));
}
