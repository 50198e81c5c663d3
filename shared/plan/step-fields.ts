import * as z from "zod/mini";
import { evidenceType } from "./evidence/record.ts";
import * as types from "./field-types.ts";
import { outputsType } from "./output-type.ts";
import { withoutBlanks } from "./schema.ts";
import type { Fields } from "./yaml/value.ts";

export interface StepField<Value = unknown, Written = unknown> {
  type: types.FieldType<Value, Written>;
  /** Whether it says how far the work has come, or what the work is. */
  about: "progress" | "work";
  /** What editors say about it. */
  help: string;
  /** Keys that people write in its place. Each gets a warning. */
  mistakenAs?: string[];
  /** The loop never takes an agent's edit to it, although it is about the work. */
  guarded?: true;
  /** `set` and `add` do not take it. */
  readOnly?: true;
}

/** Every field of a step, in the order in which a new file has them. */
const STEP_FIELDS = {
  id: {
    type: types.oneLine,
    about: "work",
    help: "The step's identity, which survives renaming and reordering",
    readOnly: true,
  },
  name: {
    type: types.title,
    about: "work",
    help: "What the step is. It is the title of its issue.",
    mistakenAs: ["title"],
  },
  status: {
    type: types.status,
    about: "progress",
    help: "Whether a pending or blocked step is ready follows from its dependencies",
    mistakenAs: ["state", "done", "completed"],
  },
  phase: {
    type: types.title,
    about: "work",
    help: "The group that it belongs to",
    mistakenAs: ["milestone", "sprint", "iteration"],
  },
  parent: {
    type: types.oneLine,
    about: "work",
    help: "The id of the step that it is part of",
    mistakenAs: ["parent_id"],
  },
  priority: {
    type: types.priority,
    about: "work",
    help: "How soon it should be chosen. Default: its parent's, or normal.",
  },
  labels: { type: types.labels, about: "work", help: "Its labels", mistakenAs: ["label", "tags"] },
  issue: {
    type: types.issueNumber,
    about: "work",
    help: "The number of an existing issue, which it adopts",
    guarded: true,
  },
  optional: {
    type: types.flag,
    about: "work",
    help: "It is not offered, and neither its parent nor later phases wait for it",
    guarded: true,
  },
  parallel: {
    type: types.flag,
    about: "work",
    help: 'With "order: steps", it may run beside its parallel neighbours',
    guarded: true,
  },
  deps: {
    type: types.dependencies,
    about: "work",
    help: "What it waits on: id, other-plan/id, {id, type}, '#88' or owner/name#77",
    mistakenAs: ["depends", "depends_on", "dependson", "dependencies", "needs", "blocked_by"],
  },
  met: {
    type: types.references,
    about: "progress",
    help: "The issues and pull requests among its deps that are complete",
  },
  outputs: {
    type: outputsType,
    about: "work",
    help: "Files, folders or globs that must exist when it is done, and of which one must have changed",
  },
  waived: {
    type: types.paths,
    about: "work",
    help: "Outputs that it was completed without",
    guarded: true,
    readOnly: true,
  },
  verify: { type: types.commands, about: "work", help: "Shell commands that each pass when it is done" },
  owner: {
    type: types.oneLine,
    about: "progress",
    help: "Who works on it",
    mistakenAs: ["assignee", "assignees", "assigned", "assigned_to", "owners"],
  },
  started: { type: types.day, about: "progress", help: "The day when its owner started it" },
  finished: { type: types.day, about: "progress", help: "The day when it was completed" },
  hold: { type: types.reason, about: "progress", help: "Why it must not start yet" },
  notes: { type: types.prose, about: "work", help: "Its description", mistakenAs: ["description", "body"] },
  summary: { type: types.prose, about: "progress", help: "What was done, for later sessions" },
  evidence: {
    type: evidenceType,
    about: "progress",
    help: "What stood behind it when it was completed",
    readOnly: true,
  },
  checkpoint: {
    type: types.checkpoint,
    about: "progress",
    help: "Where the work stands. Completing the step clears it.",
  },
  comments: { type: types.comments, about: "progress", help: "Dated remarks", readOnly: true },
} satisfies Record<string, StepField>;

type Table = typeof STEP_FIELDS;
export type FieldName = keyof Table;

/** A step's fields as the program has them. */
export type StepValues = { [Name in FieldName]: ReturnType<Table[Name]["type"]["read"]> };

/** A step's fields as the file spells them. */
export type WrittenStep = { [Name in FieldName]?: ReturnType<Table[Name]["type"]["write"]> | undefined };

export const FIELDS = Object.entries(STEP_FIELDS).map(([name, field]): StepField & { name: FieldName } => ({
  name: name as FieldName,
  ...field,
}));

/** An object with one value for each field. */
export const mapFields = <Value>(
  value: (field: (typeof FIELDS)[number]) => Value,
): Record<FieldName, Value> =>
  Object.fromEntries(FIELDS.map((field) => [field.name, value(field)])) as Record<FieldName, Value>;

export const stepSchema = z.looseObject(
  mapFields(({ type }) => type.schema),
  { error: 'a step as "- id: cart", with its "name" on the next line' },
);

// Steps are copied from this, so that they all have one hidden class, which keeps large plans fast.
const BLANK = { ...mapFields(({ type }) => type.read(undefined)), line: 0 };

const TYPES = new Map<string, StepField["type"]>(FIELDS.map(({ name, type }) => [name, type]));

/** The same as passing `stepSchema`, which is slower because it also tries each field that is absent. */
export function fitsStepSchema(stored: Fields): boolean {
  for (const key in stored) if (TYPES.get(key)?.schema.safeParse(stored[key]).success === false) return false;
  return true;
}

/** Takes what has passed `stepSchema`. */
export function readStep(stored: Record<string, unknown>, line: number): StepValues & { line: number } {
  const step = { ...BLANK, line };
  for (const key in stored) {
    const type = TYPES.get(key);
    if (type) step[key as FieldName] = type.read(stored[key]);
  }
  step.name ||= step.id;
  return step as StepValues & { line: number };
}

/** A step with the given fields, and the others blank. */
export function stepWith(given: Partial<StepValues>, line: number): StepValues & { line: number } {
  const step = { ...BLANK, line };
  for (const { name, type } of FIELDS) step[name] = given[name] ?? type.read(undefined);
  return step as StepValues & { line: number };
}

/** Blank fields are left out. */
export const storedStep = (step: StepValues): WrittenStep =>
  withoutBlanks(mapFields(({ name, type }) => type.write(step[name]))) as WrittenStep;
