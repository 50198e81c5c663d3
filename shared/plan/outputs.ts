import { posix } from "node:path";
import type { Files } from "./files.ts";
import { globMatcher } from "./glob.ts";
import type { Step } from "./model.ts";
import { whyOnePath } from "./path-lists.ts";

/** An output as a path from the repository's root, without a closing slash. */
export const outputPath = (output: string): string =>
  posix.normalize(output.replaceAll("\\", "/")).replace(/\/$|^\.\/?$/, "");

export const leavesRepository = (output: string): boolean =>
  /^([\\/]|~[\\/]|[a-z]:[\\/])/i.test(output) || /^\.\.(\/|$)/.test(outputPath(output));

/** The folder under which a pattern can match, or `undefined` if it is a plain path. */
function globBase(path: string): string | undefined {
  const parts = path.split("/");
  const first = parts.findIndex((part) => /[*?{]/.test(part));
  return first < 0 ? undefined : parts.slice(0, first).join("/");
}

/** The files that an output stands for. A path that exists as written is not a glob. */
export function* outputFiles(files: Files, output: string): Generator<string> {
  const path = outputPath(output);
  const kind = files.kind(path);
  if (kind === "file") return yield path;
  if (kind === "folder") return yield* files.walk(path);
  const base = globBase(path);
  if (base !== undefined) yield* files.walk(base, globMatcher(path));
}

/** Why a missing output does not count although it may seem to be there, as in "dist is ignored by git". */
export function whyMissing(files: Files, output: string): string | undefined {
  const path = outputPath(output);
  const base = globBase(path);
  return base === undefined ? files.whyAbsent(path) : files.whyAbsent(base, globMatcher(path));
}

/** `whyMissing` in brackets, to follow the output in a message. Empty if the output is simply absent. */
export function missingNote(files: Files, output: string): string {
  const cause = whyMissing(files, output) ?? whyOnePath(output);
  return cause ? ` (${cause})` : "";
}

export const outputExists = (files: Files, output: string): boolean =>
  files.kind(outputPath(output)) !== undefined || !outputFiles(files, output).next().done;

const pathSets = new WeakMap<string[], Set<string>>();

/** Whether a list of outputs has this one, however each is spelt. */
export function listsOutput(outputs: string[], output: string): boolean {
  if (outputs.length === 0) return false;
  const paths = pathSets.get(outputs) ?? new Set(outputs.map(outputPath));
  pathSets.set(outputs, paths);
  return paths.has(outputPath(output));
}

export const isWaived = (step: Step, output: string): boolean => listsOutput(step.waived, output);

export const missingOutputs = (files: Files, step: Step): string[] =>
  step.outputs.filter((output) => !isWaived(step, output) && !outputExists(files, output));

/** What a done step claims but the repository lacks. */
export const lostOutputs = (files: Files, step: Step): string[] =>
  step.status === "done" ? missingOutputs(files, step) : [];

/** Whether an unfinished step's outputs are all there, which suggests completing it and no more. */
export const looksFinished = (files: Files, step: Step): boolean =>
  ["pending", "blocked", "in_progress"].includes(step.status) &&
  step.outputs.length > 0 &&
  step.outputs.every((output) => outputExists(files, output));
