import { fullId, type StepView } from "../plan/state.ts";

/** A word that survives both a shell and a comment. */
export const quoted = (word: string): string =>
  /^[\p{L}\p{N}_./-]+$/u.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** A step's name in a hint. It is the id, since by the time that someone uses it a position may mean another step. */
export const stepWord = (step: StepView): string =>
  quoted(
    /^(#?\d+[.:]?|-.*|.*\/.*)$/s.test(step.id.normalize("NFKC")) && !step.plan.byNumber
      ? fullId(step)
      : step.id,
  );

/** Several steps in a hint. In a comment a quote must end its word, so a comma cannot follow one directly. */
export const stepList = (steps: StepView[]): string =>
  steps.map(stepWord).reduce((list, word) => `${list}${list.endsWith("'") ? " " : ""}, ${word}`);
