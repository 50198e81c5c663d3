import { depthFirst } from "../plan/graph.ts";
import { type Dependency, distinctDependencies, gates, type Step } from "../plan/model.ts";
import { idFromName } from "../plan/names.ts";
import { nestingFault } from "../plan/nesting.ts";
import { outsideRef } from "../plan/outside.ts";
import { type Problem, warning } from "../plan/problem.ts";
import { asLine } from "../plan/schema.ts";
import { foreignId } from "../plan/state.ts";
import { stepWith } from "../plan/step-fields.ts";
import type { Entry, Reading } from "./reading.ts";

export interface Mended {
  /** One for each entry, in order. */
  steps: Step[];
  problems: Problem[];
  dropped: { step: string; dependency: string }[];
}

/** Makes another tool's entries valid steps. It loses no step, and names each dependency that it drops. */
export function mend(file: string, { entries, format }: Reading): Mended {
  const steps = entries.map(toStep);
  const mended: Mended = { steps, problems: [], dropped: [] };
  const warn = ({ line }: Step, cause: string, fix: string): void => {
    mended.problems.push(warning({ file, line }, cause, fix));
  };
  const byId = identify(steps, warn);
  group(steps, entries, byId);
  adopt(steps, entries, byId, warn);

  function keepOnly(step: Step, objection: (dependency: Dependency) => string | undefined): void {
    step.deps = step.deps.filter((dependency) => {
      const reason = objection(dependency);
      if (reason) dropDependency(mended, file, step, dependency.id, reason);
      return !reason;
    });
  }

  for (const step of steps) {
    keepOnly(step, ({ id }) => {
      if (id === step.id) return "a step cannot wait on itself";
      return byId.has(id) || (format === "stepsync" && (foreignId(id) || outsideRef(id)))
        ? undefined
        : "there is no such step";
    });
  }

  // A step finishes its visit after all that it waits on, except along the edge that closes a cycle.
  // Starting from the end makes that the edge which points down the file, the likelier mistake.
  const order = new Map<string, number>();
  const cycles = depthFirst(
    steps.map(({ id }) => id).reverse(),
    (id) => (byId.get(id)?.deps ?? []).filter(gates).map((dependency) => dependency.id),
    (id) => order.set(id, order.size),
  );
  for (const step of cycles.length > 0 ? steps : []) {
    keepOnly(step, (dependency) => {
      if (!gates(dependency) || (order.get(dependency.id) ?? 0) < (order.get(step.id) ?? 0)) return;
      const cycle = cycles.find((ids) => ids.at(-2) === step.id && ids[0] === dependency.id);
      return `it closes ${cycle && cycle.length <= 40 ? `the cycle ${cycle.join(" → ")}` : "a cycle"}`;
    });
  }

  steps.forEach((step, index) => {
    const waits = step.deps.some((each) => gates(each) && byId.get(each.id)?.status !== "done");
    if (!waits) step.hold ||= entries[index]?.holdIfFree ?? "";
  });
  return mended;
}

/** Records it. The caller takes it out of the step. */
export function dropDependency(mended: Mended, file: string, step: Step, id: string, reason: string): void {
  mended.dropped.push({ step: step.id, dependency: id });
  const cause = `The dependency of "${step.id}" on "${id}" is dropped: ${reason}.`;
  mended.problems.push(warning({ file, line: step.line }, cause, "Correct or remove it."));
}

type Warn = (step: Step, cause: string, fix: string) => void;

/** Names each step's parent by its final id, and lets go of a parent that it cannot have. */
function adopt(steps: Step[], entries: Entry[], byId: Map<string, Step>, warn: Warn): void {
  const stepOf = new Map<Entry | undefined, Step | undefined>(
    entries.map((entry, index) => [entry, steps[index]]),
  );
  steps.forEach((step, index) => {
    step.parent = stepOf.get(entries[index]?.under)?.id ?? step.parent;
  });
  for (const step of steps) {
    const fault = nestingFault(step, byId);
    if (!fault) continue;
    warn(
      step,
      `"${step.id}" is read without its parent "${step.parent}": ${fault}.`,
      "Correct or remove it.",
    );
    step.parent = "";
  }
}

function toStep(entry: Entry): Step {
  const id = asLine(entry.id);
  return {
    ...stepWith(entry, entry.line),
    id,
    name: asLine(entry.name) || id || "Untitled",
    phase: asLine(entry.phase),
    deps: distinctDependencies(entry.deps ?? []),
    owner: asLine(entry.owner),
  };
}

/** Gives every step an id of its own, which does not depend on the steps above it where that can be helped. */
function identify(steps: Step[], warn: Warn): Map<string, Step> {
  const byId = new Map<string, Step>();
  for (const step of steps) if (step.id && !byId.has(step.id)) byId.set(step.id, step);
  const others = steps.filter((step) => byId.get(step.id) !== step);

  const uses = new Map<string, number>();
  const use = (key: string): number => uses.set(key, (uses.get(key) ?? 0) + 1).get(key) as number;
  const repeated = new Set(others.map(({ name }) => name.toLowerCase()).filter((name) => use(name) > 1));
  uses.clear();

  for (const step of others) {
    const { id, name, phase } = step;
    // Items such as "Write tests" recur under each heading.
    const stem = id || (repeated.has(name.toLowerCase()) ? `${name} ${phase}` : name);
    const repeat = use(stem.toLowerCase()) + (id ? 1 : 0);
    const plain = id && !byId.has(`${id}-${repeat}`);
    step.id = plain ? `${id}-${repeat}` : idFromName(repeat > 1 ? `${stem} ${repeat}` : stem, byId);
    byId.set(step.id, step);
    if (!id) continue;
    const cause = `The id "${id}" is also used on line ${byId.get(id)?.line}, so this step is "${step.id}".`;
    warn(step, cause, "Give it an id of its own.");
  }
  return byId;
}

/** A parent's name is the phase of its children, and its own unless it has a parent too. */
function group(steps: Step[], entries: Entry[], byId: Map<string, Step>): void {
  steps.forEach((step, index) => {
    const parent = byId.get(entries[index]?.group ?? "");
    if (!parent) return;
    step.phase = parent.name;
    parent.phase ||= parent.name;
  });
}
