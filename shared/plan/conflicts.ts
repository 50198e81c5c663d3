import { error, lineFinder, UnreadableFile } from "./problem.ts";

/** Throws `UnreadableFile` if git has left both sides of a merge in the text. */
export function refuseConflicts(file: string, text: string): void {
  const markers = [...text.matchAll(/^\uFEFF?<{7}(?: .*)?$/gm)].slice(0, 100);
  if (markers.length === 0) return;
  const lineAt = lineFinder(text);
  const fix = "Keep one side, and remove the markers.";
  throw new UnreadableFile(
    ...markers.map(({ index }) => error({ file, line: lineAt(index) }, "A merge conflict starts here.", fix)),
  );
}
