import { error, info, warning } from "@actions/core";
import type { Problem } from "../shared/plan/problem.ts";

/** The runner obeys `##[…]` anywhere in a line, and `::…` at the start of one. */
const defused = (text: string): string => text.replaceAll("##[", "##\u200B[").replace(/:(?=:)/g, ":\u200B");

export const log = (text: string): void => info(defused(text));

export const warn = (text: string): void => warning(defused(text));

export const fail = (text: string): void => {
  error(defused(text));
  process.exitCode = 1;
};

export function annotate({ severity, file, line, cause, fix }: Problem): void {
  (severity === "error" ? error : warning)(defused(`${cause} ${fix}`), {
    file: defused(file),
    startLine: line,
  });
}
