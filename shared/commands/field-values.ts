import { type StepFields, storedDependencies } from "../plan/edit.ts";
import { equal } from "../plan/field-changes.ts";
import { NO } from "../plan/field-types.ts";
import { DEFAULT_DEPENDENCY_TYPE, type Step } from "../plan/model.ts";
import { withoutBlanks } from "../plan/schema.ts";
import { idFrom, type PlanView } from "../plan/state.ts";
import { FIELDS, type FieldName } from "../plan/step-fields.ts";
import { code, line } from "../render/text.ts";
import type { Options, Param, Params } from "./command.ts";
import type { Draft } from "./draft.ts";
import { findStep } from "./find-step.ts";
import { DEPS_HELP, OUTPUTS_HELP, parseDependencies } from "./lists.ts";
import { UsageError } from "./refusal.ts";

export type Field = (typeof FIELDS)[number];

export const SETTABLE = FIELDS.filter(({ readOnly }) => !readOnly);

/** Those that `add` takes, beside the name. */
export const INITIAL_FIELDS = SETTABLE.filter(({ name, about }) =>
  about === "work" ? name !== "name" : name === "owner",
);

/** Where a command takes a value in another form than the file does. */
const TYPED_AS: Partial<Record<FieldName, Partial<Param>>> = {
  deps: { help: DEPS_HELP },
  issue: { value: "NUMBER" },
  outputs: { help: OUTPUTS_HELP },
  parent: { value: "STEP", help: "The step that it is part of" },
  started: { value: "YYYY-MM-DD" },
  finished: { value: "YYYY-MM-DD" },
  verify: { value: "COMMAND", help: "A command that passes when it is done" },
};

export const fieldParams = (fields: Field[]): Params =>
  Object.fromEntries(
    fields.map(({ name, type, help }): [string, Param] => [
      name,
      {
        kind: "option",
        value: type.short ? "LIST" : "TEXT",
        help: type.words ? `${help.replace(/\.$/, "")} (${type.words.join(", ")})` : help,
        ...TYPED_AS[name],
      },
    ]),
  );

/** The options that stand for fields, as the file will spell them. An empty one is `undefined`. */
export function fieldValues(draft: Draft, plan: PlanView, fields: Field[], options: Options): StepFields {
  draft.planOption = plan.name;
  const given = fields.flatMap((field) => {
    const text = options[field.name];
    return typeof text === "string" ? [[field.name, written(draft, plan, field, text.trim())]] : [];
  });
  return Object.fromEntries(given);
}

function written(draft: Draft, plan: PlanView, { name, type }: Field, text: string): unknown {
  if (!text) return undefined;
  if (name === "deps") return storedDependencies(parseDependencies(draft, plan, text));
  if (name === "parent") return idFrom(plan, findStep(draft, text));
  const stored = type.schema.safeParse(type.fromText?.(text) ?? text);
  const { value } = withoutBlanks({ value: stored.success && type.write(type.read(stored.data)) });
  if (value) return value;
  if (NO.test(text)) return undefined;
  const fix = type.words ? ` Use one of ${type.words.join(", ")}.` : "";
  throw new UsageError(line`${code(name)} cannot be ${code(text)}.${fix}`);
}

/** The text that gives a field the value that it has in `step`. */
export function asTyped({ name, type }: Field, step: Step): string {
  if (name === "deps")
    return step.deps
      .map(({ id, type }) => (type === DEFAULT_DEPENDENCY_TYPE && !id.includes(":") ? id : `${id}:${type}`))
      .join(",");
  const { value } = withoutBlanks({ value: type.write(step[name]) });
  if (!value || typeof value !== "object") return String(value || "");
  const plain = Array.isArray(value) ? value.join(",") : "";
  return equal(type.fromText?.(plain), value) ? plain : JSON.stringify(value);
}
