import { matchSteps } from "./compare.ts";
import { listedFiles } from "./listed-files.ts";
import type { Step } from "./model.ts";
import { readOrReport } from "./plan-file.ts";
import { isError } from "./problem.ts";
import { parseProjectFile } from "./project-file.ts";
import { DEFAULT_SETTINGS } from "./settings.ts";
import { assemble } from "./workspace.ts";

interface Reading {
  steps: Step[] | undefined;
  errors: string[];
}

function read(text: string): Reading {
  const file = readOrReport({ name: "", path: "", format: "project" }, () => parseProjectFile("", text));
  const files = listedFiles([], () => undefined);
  const { problems } = assemble({ files, settings: DEFAULT_SETTINGS, planFiles: [file], archive: new Map() });
  return { steps: file.plan?.steps, errors: problems.filter(isError).map(({ cause }) => cause) };
}

function nameCounts(steps: Step[] = []): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { name } of steps) counts.set(name, (counts.get(name) ?? 0) + 1);
  return counts;
}

/** An error's cause can hold a line number, which differs from version to version. */
const gist = (cause: string): string => cause.replace(/line \d+/g, "");

/**
 * What is wrong with a merge whose lines did not conflict: an error that neither side has, a step that is
 * there twice, or one that a side removed. Only a merge `byLines` can bring a step back.
 */
export function mergeFaults(
  merged: string,
  texts: [base: string, ...sides: string[]],
  byLines: boolean,
): string[] {
  const result = read(merged);
  const repeated = [...nameCounts(result.steps)].filter(([, count]) => count > 1);
  if (!byLines && result.errors.length === 0 && repeated.length === 0) return [];
  const [base, ...sides] = texts.map(read);
  if (sides.some(({ steps }) => !steps)) return [];

  const known = new Set(sides.flatMap(({ errors }) => errors.map(gist)));
  const counts = sides.map(({ steps }) => nameCounts(steps));
  const survivors = (steps: Step[] = []): Map<Step, Step> => matchSteps(base?.steps ?? [], steps);
  const kept = sides.map(({ steps }) => survivors(steps));
  return [
    ...result.errors.filter((cause) => !known.has(gist(cause))),
    ...repeated
      .filter(([name, count]) => counts.every((side) => (side.get(name) ?? 0) < count))
      .map(([name, count]) => `${count} steps are now called "${name}".`),
    ...[...survivors(result.steps).keys()]
      .filter((old) => byLines && kept.some((side) => !side.has(old)))
      .map((old) => `One branch removed "${old.id}", and it is back.`),
  ];
}
