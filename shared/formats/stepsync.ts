import { commands } from "../plan/field-types.ts";
import type { Plan } from "../plan/model.ts";
import { readPlan } from "../plan/read.ts";
import { withoutBlanks } from "../plan/schema.ts";
import { storedStep } from "../plan/step-fields.ts";
import type { Value } from "../plan/yaml/value.ts";
import { type Fields, fieldsOf, isFields, textOf } from "./fields.ts";
import type { Json } from "./json.ts";
import type { Input, Reading } from "./reading.ts";

/** A plan as our own files spell it, in YAML or in JSON. */
export function storedPlan(plan: Plan): Fields {
  const { title, created, context, locked, maxInProgress, order, protect, steps, sessions } = plan;
  return {
    ...withoutBlanks({ name: title, created, context, locked, max_in_progress: maxInProgress, order }),
    ...withoutBlanks({ protect, setup: commands.write(plan.setup) }),
    steps: steps.map(storedStep),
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
