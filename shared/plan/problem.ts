import { distance } from "fastest-levenshtein";

/** A mistake in a user's file. It is a value, so that all of them can be reported at once. */
export interface Problem {
  severity: "error" | "warning";
  file: string;
  line: number;
  cause: string;
  fix: string;
}

export interface Place {
  file: string;
  line: number;
}

export const error = (place: Place, cause: string, fix: string): Problem => ({
  severity: "error",
  ...place,
  cause,
  fix,
});

export const warning = (place: Place, cause: string, fix: string): Problem => ({
  ...error(place, cause, fix),
  severity: "warning",
});

export const isError = (problem: Problem): boolean => problem.severity === "error";

export const errorsFirst = (problems: Problem[]): Problem[] => [
  ...problems.filter(isError),
  ...problems.filter((problem) => !isError(problem)),
];

export const formatProblem = ({ severity, file, line, cause, fix }: Problem): string =>
  `${file}:${line}: ${severity === "warning" ? "warning: " : ""}${cause} ${fix}`;

/** Thrown where reading cannot go on. */
export class UnreadableFile extends Error {
  readonly problems: Problem[];

  constructor(...problems: Problem[]) {
    super(problems.slice(0, 100).map(formatProblem).join("\n"));
    this.problems = problems;
  }
}

export const unreadable = (file: string, line: number, cause: string, fix: string): UnreadableFile =>
  new UnreadableFile(error({ file, line }, cause, fix));

/** The candidate that `word` is probably a misspelling of. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  // The cost of a comparison grows with the square of the length.
  if (word.length > 200) return undefined;
  let best: string | undefined;
  let least = word.length < 4 ? 2 : 3;
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - word.length) >= least) continue;
    const edits = distance(word.toLowerCase(), candidate.toLowerCase());
    if (edits < least) [best, least] = [candidate, edits];
  }
  return best;
}

/** Returns a function from an offset in `text` to its line, counted from 1. */
export function lineFinder(text: string): (offset: number) => number {
  const starts = [0];
  const lineEnd = /\r\n?|\n/g;
  while (lineEnd.test(text)) starts.push(lineEnd.lastIndex);
  return (offset) => {
    let [low, high] = [0, starts.length];
    while (high - low > 1) {
      const middle = (low + high) >>> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle;
    }
    return low + 1;
  };
}
