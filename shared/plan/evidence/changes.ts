import type { Files } from "../files.ts";
import type { Step } from "../model.ts";
import { fingerprint } from "../names.ts";
import { outputFiles, outputMatcher } from "../outputs.ts";
import { hasSubstance } from "./faults.ts";
import { type ChangedFile, GONE } from "./record.ts";

/** Files past this many are counted, and taken to have changed in earnest if any of these has. */
export const MAX_READ = 50;

const shortId = (id: string | undefined): string => id?.slice(0, 7) ?? GONE;

/** Those of `paths` whose content git would store differently. */
export function differing(then: Files, now: Files, paths: string[]): ChangedFile[] {
  const [before, after] = [then.ids(paths), now.ids(paths)];
  return paths.flatMap((path, index) =>
    before[index] === after[index] ? [] : { path, id: shortId(after[index]) },
  );
}

/** The files that a step's outputs stand for, or stood for, in one order on every host. */
export const filesOfStep = (step: Step, ...moments: Files[]): string[] =>
  [
    ...new Set(moments.flatMap((files) => step.outputs.flatMap((output) => [...outputFiles(files, output)]))),
  ].sort();

/** Those of `changed` that the step was planned with under another path, and that are otherwise as they were. */
export function onlyMoved(then: Files, now: Files, planned: Step, changed: ChangedFile[]): Set<ChangedFile> {
  const wasPlanned = outputMatcher(planned.outputs);
  const arrived = changed.filter(({ path }) => !wasPlanned(path));
  if (arrived.length === 0) return new Set();
  const left = filesOfStep(planned, then).filter((path) => !now.kind(path));
  const ids = new Set(then.ids(left).map(shortId));
  return new Set(arrived.filter(({ id }) => ids.has(id)));
}

const rowsOf = (text: string): string[] => (text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/));

/** Lines that were added and removed, wherever they stand. Unlike a diff, this takes linear time. */
export function changedRows(before: string, after: string): { added: string[]; removed: string[] } {
  const without = (rows: string[], others: string[]): string[] => {
    const left = new Map<string, number>();
    for (const row of others) left.set(row, (left.get(row) ?? 0) + 1);
    return rows.filter((row) => {
      const count = left.get(row) ?? 0;
      left.set(row, count - 1);
      return count <= 0;
    });
  };
  const [then, now] = [rowsOf(before), rowsOf(after)];
  return { added: without(now, then), removed: without(then, now) };
}

const squeezed = (text: string): string => text.replace(/\s+/g, "");

/** What a record knows a file by. White space is left out, so that adding some makes no work a later step's. */
export function stampOf(files: Files, { path, id }: ChangedFile): string {
  const text = id === GONE ? undefined : files.peek(path);
  return text === undefined ? id : fingerprint(squeezed(text)).slice(0, 7);
}

/** How a file has changed: not at all but for line ends, only in white space, or in earnest. */
export function measure(
  then: Files,
  now: Files,
  step: Step,
  file: ChangedFile,
): ChangedFile | "same" | "spacing" {
  const { path } = file;
  const [existed, exists] = [then.kind(path) === "file", file.id !== GONE];
  const isWork = (): boolean => step.outputs.some((output) => hasSubstance(now, output, path));
  if (!existed && !isWork()) return "same";
  const [before, after] = [existed ? then.peek(path) : "", exists ? now.peek(path) : ""];
  if (before === undefined || after === undefined) return { path, id: stampOf(now, file) };
  if (existed && exists) {
    if (before.replaceAll("\r\n", "\n") === after.replaceAll("\r\n", "\n")) return "same";
    if (squeezed(before) === squeezed(after)) return "spacing";
  }
  const { added, removed } = changedRows(before, after);
  const id = stampOf(now, file);
  return added.length + removed.length > 0
    ? { path, id, lines: [added.length, removed.length] }
    : { path, id };
}
