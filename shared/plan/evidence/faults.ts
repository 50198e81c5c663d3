import { type Files, nameOf, readIfText } from "../files.ts";
import type { Step } from "../model.ts";
import {
  isAbsent,
  isWaived,
  type Output,
  outputExists,
  outputFiles,
  outputPath,
  pathOf,
  textsOf,
} from "../outputs.ts";

/** An output that is not as its step promises. */
export interface Fault {
  path: string;
  /** Finishes a sentence that starts with the path. */
  what: string;
}

export const MISSING = "is missing";

/** These only make git keep a folder. */
const PLACEHOLDER = /^\.(gitkeep|keep|keepme|empty|placeholder)$/;
/** These do their job by being there. */
const MARKER = /^(__init__\.pyi?|py\.typed|\.nojekyll|\.npmignore|\.hushlogin|\.gdignore|\.noindex)$/;

/** Whether a file that an output stands for is something, and not just a name. */
export function hasSubstance(files: Files, output: Output, path: string): boolean {
  if (PLACEHOLDER.test(nameOf(path))) return path === outputPath(output);
  return MARKER.test(nameOf(path)) || files.peek(path)?.trim() !== "";
}

function isEmpty(files: Files, output: Output): boolean {
  let found = false;
  for (const path of outputFiles(files, output)) {
    if (hasSubstance(files, output, path)) return false;
    found = true;
  }
  // A submodule has no files here, and is not empty for that.
  return found;
}

const unix = (text: string): string => text.replaceAll("\r\n", "\n");

function lacking(files: Files, output: Output): string[] {
  const paths = [...outputFiles(files, output)];
  files.expect?.(paths);
  let left = textsOf(output);
  for (const path of paths) {
    if (left.length === 0) break;
    const text = unix(readIfText(files, path) ?? "");
    left = left.filter((part) => !text.includes(unix(part)));
  }
  return left;
}

function faultOf(files: Files, output: Output): string | undefined {
  if (isAbsent(output)) return outputExists(files, output) ? "is still there" : undefined;
  if (!outputExists(files, output)) return MISSING;
  if (isEmpty(files, output)) return "is empty";
  const lacks = textsOf(output).length > 0 ? lacking(files, output) : [];
  return lacks.length > 0
    ? `does not contain ${lacks.map((text) => JSON.stringify(text)).join(", ")}`
    : undefined;
}

/** Lets a host that must fetch files get each output, or the first file in it, with whatever it fetches next. */
export function expectOutputs(files: Files, { outputs }: Step): void {
  files.expect?.(
    outputs.flatMap((output) => [outputPath(output), outputFiles(files, output).next().value ?? []].flat()),
  );
}

export function outputFaults(files: Files, step: Step): Fault[] {
  const outputs = step.outputs.filter((output) => !isWaived(step, output));
  return outputs.flatMap((output) => {
    const what = faultOf(files, output);
    return what ? { path: pathOf(output), what } : [];
  });
}
