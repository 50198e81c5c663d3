import { expandBraces, nameMatches } from "./glob.ts";
import type { Step } from "./model.ts";
import { outputPath } from "./outputs.ts";

/** Whether two steps may write one file. Where patterns leave that open, they may. */
export function outputsOverlap(a: Pick<Step, "outputs">, b: Pick<Step, "outputs">): boolean {
  const others = patternsOf(b);
  return patternsOf(a).some((one) => others.some((other) => pathsMeet(one, other)));
}

/** In lower case, since some file systems take no notice of it. */
const patternsOf = ({ outputs }: Pick<Step, "outputs">): string[][] =>
  outputs
    .flatMap((output) => expandBraces(outputPath(output).toLowerCase()))
    .map((path) => path.split("/").filter(Boolean));

function pathsMeet(a: string[], b: string[]): boolean {
  // The shorter may be a folder that holds the longer.
  for (let depth = 0; depth < Math.min(a.length, b.length); depth++) {
    const [one = "", other = ""] = [a[depth], b[depth]];
    if (one === "**" || other === "**") {
      const names = [a.at(-1) ?? "", b.at(-1) ?? ""] as const;
      return !names.every((name) => /.\.\w+$/.test(name)) || namesMeet(...names);
    }
    if (!namesMeet(one, other)) return false;
  }
  return true;
}

function namesMeet(a: string, b: string): boolean {
  const [one, other] = [a.split(/[*?]/), b.split(/[*?]/)];
  if (one.length === 1 || other.length === 1) return nameMatches(a, b) || nameMatches(b, a);
  const [[start = "", otherStart = ""], [end = "", otherEnd = ""]] = [
    [one[0], other[0]],
    [one.at(-1), other.at(-1)],
  ];
  return (
    (start.startsWith(otherStart) || otherStart.startsWith(start)) &&
    (end.endsWith(otherEnd) || otherEnd.endsWith(end))
  );
}
