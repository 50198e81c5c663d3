import { posix } from "node:path";
import type { Files, PathTest } from "./files.ts";
import { globMatcher } from "./glob.ts";
import type { Output, Step } from "./model.ts";
import { whyOnePath } from "./path-lists.ts";

export type { Output };

/** An output's path as it is written. */
export const pathOf = (output: Output): string => (typeof output === "string" ? output : output.path);

export const isAbsent = (output: Output): boolean => typeof output !== "string" && output.absent === true;

export const textsOf = (output: Output): string[] =>
  typeof output === "string" ? [] : (output.contains ?? []);

/** What an output asks for besides being there, in brackets, to follow its path. */
export function conditionNote(output: Output): string {
  const texts = textsOf(output).map((text) => JSON.stringify(text));
  return isAbsent(output) ? " (to be removed)" : texts.length > 0 ? ` (to contain ${texts.join(", ")})` : "";
}

export const describeOutput = (output: Output): string => outputPath(output) + conditionNote(output);

/** Whether `now` asks for all that `then` did. */
export const asksAsMuch = (now: Output, then: Output): boolean =>
  outputPath(now) === outputPath(then) &&
  isAbsent(now) === isAbsent(then) &&
  textsOf(then).every((text) => textsOf(now).includes(text));

/** A list of paths cannot spell conditions, so a path that stays keeps those that it had. */
export const keepingConditions = (given: Output[], old: Output[]): Output[] =>
  given.map(
    (now) =>
      (typeof now === "string" &&
        old.find((each) => typeof each !== "string" && outputPath(each) === outputPath(now))) ||
      now,
  );

/** An output as a path from the repository's root, without a closing slash. */
export const outputPath = (output: Output): string =>
  posix.normalize(pathOf(output).replaceAll("\\", "/")).replace(/\/$|^\.\/?$/, "");

export const leavesRepository = (output: string): boolean =>
  /^([\\/]|~[\\/]|[a-z]:[\\/])/i.test(output) || /^\.\.(\/|$)/.test(outputPath(output));

/** The folder under which a pattern can match, or `undefined` if it is a plain path. */
function globBase(path: string): string | undefined {
  const parts = path.split("/");
  const first = parts.findIndex((part) => /[*?{]/.test(part));
  return first < 0 ? undefined : parts.slice(0, first).join("/");
}

/** The files that an output stands for. A path that exists as written is not a glob. */
export function* outputFiles(files: Files, output: Output): Generator<string> {
  const path = outputPath(output);
  const kind = files.kind(path);
  if (kind === "file") return yield path;
  if (kind === "folder") return yield* files.walk(path);
  const base = globBase(path);
  if (base !== undefined) yield* files.walk(base, globMatcher(path));
}

const matchers = new WeakMap<Output[], PathTest[]>();

/** Whether a file, which need not exist, is one that the outputs stand for. */
export function outputMatcher(outputs: Output[]): PathTest {
  const tests =
    matchers.get(outputs) ??
    outputs.map(outputPath).map((wanted) => {
      const matches = globBase(wanted) === undefined ? undefined : globMatcher(wanted);
      return (path: string) =>
        wanted === "" || path === wanted || path.startsWith(`${wanted}/`) || matches?.(path) === true;
    });
  matchers.set(outputs, tests);
  return (path) => tests.some((test) => test(path));
}

/** Why a missing output does not count although it may seem to be there, as in "dist is ignored by git". */
export function whyMissing(files: Files, output: Output): string | undefined {
  const path = outputPath(output);
  const base = globBase(path);
  return base === undefined ? files.whyAbsent(path) : files.whyAbsent(base, globMatcher(path));
}

/** `whyMissing` in brackets, to follow the output in a message. Empty if the output is simply absent. */
export function missingNote(files: Files, output: string): string {
  const cause = whyMissing(files, output) ?? whyOnePath(output);
  return cause ? ` (${cause})` : "";
}

export const outputExists = (files: Files, output: Output): boolean =>
  files.kind(outputPath(output)) !== undefined || !outputFiles(files, output).next().done;

const pathSets = new WeakMap<Output[], Set<string>>();

/** Whether a list of outputs has this one, however each is spelt. */
export function listsOutput(outputs: Output[], output: Output): boolean {
  if (outputs.length === 0) return false;
  const paths = pathSets.get(outputs) ?? new Set(outputs.map(outputPath));
  pathSets.set(outputs, paths);
  return paths.has(outputPath(output));
}

export const isWaived = (step: Step, output: Output): boolean => listsOutput(step.waived, output);

export const missingOutputs = (files: Files, step: Step): string[] =>
  step.outputs
    .filter((output) => !isAbsent(output) && !isWaived(step, output) && !outputExists(files, output))
    .map(pathOf);

/** What a done step claims but the repository lacks. */
export const lostOutputs = (files: Files, step: Step): string[] =>
  step.status === "done" ? missingOutputs(files, step) : [];
