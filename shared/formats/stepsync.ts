import { storedDependencies } from "../plan/edit.ts";
import type { Plan } from "../plan/model.ts";
import { readPlan } from "../plan/read.ts";
import type { Value } from "../plan/yaml/value.ts";
import { type Fields, fieldsOf, isFields, textOf } from "./fields.ts";
import type { Json } from "./json.ts";
import type { Input, Reading } from "./reading.ts";

const withoutBlanks = (fields: object): Fields =>
  Object.fromEntries(
    Object.entries(fields).filter(([, value]) => (Array.isArray(value) ? value.length > 0 : value)),
  );

/** A plan as our own files spell it, in YAML or in JSON. */
export function storedPlan({
  title,
  created,
  context,
  locked,
  maxInProgress,
  steps,
  sessions,
}: Plan): Fields {
  return {
    ...withoutBlanks({ name: title, created, context, locked, max_in_progress: maxInProgress }),
    steps: steps.map(({ line: _, ...step }) =>
      withoutBlanks({
        ...step,
        deps: storedDependencies(step.deps),
        checkpoint: step.checkpoint && withoutBlanks(step.checkpoint),
        comments: step.comments.map(withoutBlanks),
      }),
    ),
    ...withoutBlanks({ sessions: sessions.map(withoutBlanks) }),
  };
}

/** Reads what `export --to json` wrote. */
export function readExport({ path, text }: Input, json: Json): Reading {
  const top = fieldsOf(json.value);
  const { plan, problems } = readPlan(textOf(top.plan), path, {
    text,
    root: undefined,
    value: top as Value,
    place([key, index]) {
      const step = key === "steps" && Array.isArray(top.steps) && top.steps[Number(index)];
      return { file: path, line: isFields(step) ? json.lineOf(step) : 1 };
    },
  });
  const { steps, path: _, ...head } = plan;
  return {
    ...head,
    format: "stepsync",
    entries: steps,
    problems,
    leftOut: () => [],
    otherwise: "Change the plan that it was exported from.",
  };
}
