import { posix } from "node:path";
import { matchSteps, resembles } from "../compare.ts";
import type { History } from "../files.ts";
import { childOf, type Files, parentOf, readIfText } from "../files.ts";
import type { Version } from "../history.ts";
import type { Step } from "../model.ts";
import type { PlanFile } from "../plan-file.ts";
import { UnreadableFile } from "../problem.ts";
import { parseProjectFile } from "../project-file.ts";

/** A step in one version of its plan. */
export interface Sighting {
  path: string;
  step: Step;
  steps: Step[];
}

type Parsed = Map<string, Step[] | undefined>;

/** By plan, and then by text. */
const parsed = new WeakMap<History, Map<string, Parsed>>();

/** The steps in an earlier text of a plan's file. There are none if it cannot be read. */
export function stepsIn(history: History, file: PlanFile, text: string): Step[] | undefined {
  const plans = parsed.get(history) ?? new Map<string, Parsed>();
  const known: Parsed = plans.get(file.name) ?? new Map();
  parsed.set(history, plans.set(file.name, known));
  if (!known.has(text)) {
    try {
      known.set(text, (file.withText?.(text) ?? parseProjectFile(file.path, text)).plan?.steps);
    } catch (thrown) {
      if (!(thrown instanceof UnreadableFile)) throw thrown;
      known.set(text, undefined);
    }
  }
  return known.get(text);
}

const pairings = new WeakMap<Step[], WeakMap<Step[], Map<Step, Step>>>();

/** The same step among `then`. One whose id and name have both changed is known by its outputs. */
export function sameStep({ step, steps }: Omit<Sighting, "path">, then: Step[]): Step | undefined {
  const known = pairings.get(steps) ?? new WeakMap<Step[], Map<Step, Step>>();
  const pairs = known.get(then) ?? matchSteps(steps, then);
  pairings.set(steps, known.set(then, pairs));
  if (pairs.has(step) || step.outputs.length === 0) return pairs.get(step);
  const [taken, outputs] = [new Set(pairs.values()), JSON.stringify(step.outputs)];
  return then.find((other) => !taken.has(other) && JSON.stringify(other.outputs) === outputs);
}

/** Looks for a step in one text. A plan that was broken for a while has not lost the steps that it mentions. */
export function sightIn(
  history: History,
  file: PlanFile,
  known: Sighting,
  text: string,
): Sighting | undefined {
  const steps = stepsIn(history, file, text);
  if (!steps) return text.includes(known.step.name) || text.includes(known.step.id) ? known : undefined;
  const step = sameStep(known, steps);
  return step && { path: known.path, step, steps };
}

/** Looks for a step at a commit: in its plan's file, or else in a neighbour that has lost it since. */
export function sightAt(
  now: Files,
  history: History,
  file: PlanFile,
  known: Sighting,
  commit: string,
): Sighting | undefined {
  const then = history.at(commit);
  const folder = parentOf(known.path);
  const isOwnFormat = !file.withText;
  const beside = (files: Files): string[] =>
    files
      .list(folder)
      .filter((name) => posix.extname(name).replace("yml", "yaml") === extension)
      .map((name) => childOf(folder, name));
  const extension = posix.extname(known.path).replace("yml", "yaml");
  then.expect?.([known.path, ...(isOwnFormat ? beside(now) : [])]);
  const text = readIfText(then, known.path);
  const own = text === undefined ? undefined : sightIn(history, file, known, text);
  if (own) return { ...own, path: then.realPath(known.path) };

  const present = new Set(beside(now));
  const others = beside(then).filter((path) => path !== known.path && (isOwnFormat || !present.has(path)));
  const [idsThen, idsNow] = [then.ids(others), now.ids(others)];
  const suspects = others.filter((_, index) => idsThen[index] !== idsNow[index]);
  then.expect?.(suspects);
  for (const path of suspects) {
    const steps = stepsIn(history, file, readIfText(then, path) ?? "") ?? [];
    const step = sameStep(known, steps);
    if (!step) continue;
    const renamed = !present.has(path) && resembles(known.steps, steps);
    const moved = step.name === known.step.name && !readIfText(now, path)?.includes(step.name);
    if (renamed || moved) return { path, step, steps };
  }
  return undefined;
}

/** The oldest version of which something holds, if it holds of all later ones. The newest is taken on trust. */
export function oldestWhere(versions: Version[], holds: (version: Version) => boolean): Version | undefined {
  let [yes, no] = [0, versions.length];
  // Most steps are as old as their plan, so the oldest version is tried first.
  for (let probe = no - 1; no - yes > 1; probe = (yes + no) >> 1) {
    if (holds(versions[probe] as Version)) yes = probe;
    else no = probe;
  }
  return versions[yes];
}
