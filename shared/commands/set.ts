import { type StepFields, setFields } from "../plan/edit.ts";
import { parseStatus, STATUSES } from "../plan/model.ts";
import { keepingConditions } from "../plan/outputs.ts";
import { nearest } from "../plan/problem.ts";
import { isClosed, type StepView } from "../plan/state.ts";
import { FIELDS, type FieldName } from "../plan/step-fields.ts";
import { stepData } from "../render/steps.ts";
import { code, type Line, line, series } from "../render/text.ts";
import {
  type Command,
  defineCommand,
  forceFlag,
  type Options,
  type Param,
  type Report,
  STEP,
} from "./command.ts";
import { COMPLETION_FLAGS } from "./completion.ts";
import type { Draft } from "./draft.ts";
import { erasedLines } from "./erased.ts";
import { fieldParams, fieldValues, SETTABLE } from "./field-values.ts";
import { DEPS_HELP, OUTPUTS_HELP } from "./lists.ts";
import { OWNER } from "./progress.ts";
import { UsageError } from "./refusal.ts";
import { backTo, changeStatus } from "./status-changes.ts";
import { stepReport } from "./step-report.ts";

const PLAIN_FIELDS = SETTABLE.filter(({ name }) => name !== "status");
const FORCE = forceFlag("With a status: as for start and complete");

/** Writes the fields that `options` name. A status changes under the rules of the matching command. */
function setStep(draft: Draft, step: StepView, options: Options): Report {
  const fields = fieldValues(draft, step.plan, PLAIN_FIELDS, options);
  if (fields.outputs) fields.outputs = keepingConditions(fields.outputs, step.outputs);
  // A checkpoint's parts that an edit leaves out would stay.
  if (fields.checkpoint) fields.checkpoint = { done: "", remaining: "", notes: "", ...fields.checkpoint };
  if ("name" in fields && !fields.name) throw new UsageError("NAME is empty. Say what the step is.");
  const edited = draft.editStep(step, [setFields(step, fields)]);
  const lines = edited === step ? [] : changeLines(step, edited, fields);
  if (typeof options.status !== "string")
    return stepReport(
      draft,
      edited,
      lines.length > 0 ? lines : [line`Nothing to do: ${step} has that already.`],
    );

  const owner = typeof options.owner === "string" ? edited.owner : undefined;
  const status = parseStatus(options.status);
  const reopens = isClosed(edited.stored) && status !== edited.status && status !== "pending";
  const open = reopens ? draft.editStep(edited, [setFields(edited, backTo(edited, "pending"))]) : edited;
  const report = changeStatus(draft, open, options.status, owner, {
    force: options.force === true,
    "no-verify": options["no-verify"] === true,
  });
  const changed = draft.plan().byId.get(step.id) ?? step;
  if (changed.status === step.status && lines.length > 0)
    return stepReport(draft, changed, [...lines, ...report.lines().slice(1)]);
  // A change of status clears some fields and dates others, and what was asked for outranks that.
  const after = draft.editStep(changed, [setFields(changed, fields)]);
  return {
    ...report,
    lines: () => [...report.lines(), ...lines],
    data: () => ({ ...report.data(), step: stepData(draft.files, after) }),
  };
}

function changeLines(before: StepView, after: StepView, fields: StepFields): Line[] {
  const names = Object.keys(fields).map((name) => (name === "deps" ? "dependencies" : name));
  const verb = Object.values(fields).some((value) => value !== undefined) ? "Set" : "Cleared";
  const whose = fields.owner ? [line`It belongs to ${after.owner}.`] : [];
  return [line`${verb} the ${series(names)} of ${after}.`, ...whose, ...erasedLines(before, after)];
}

function findField(written: string): FieldName {
  const word = written.normalize("NFKC").toLowerCase().replace(/:$/, "");
  const field = FIELDS.find(({ name, mistakenAs }) => name === word || mistakenAs?.includes(word));
  if (field && !field.readOnly) return field.name;
  const names = SETTABLE.map(({ name }) => name);
  const meant = field ? undefined : nearest(word, names);
  const fix = meant ? line`Did you mean ${code(meant)}?` : `It takes ${names.join(", ")}.`;
  throw new UsageError(line`${code("set")} has no field ${code(written)}. ${fix}`);
}

export const set = defineCommand({
  name: "set",
  summary: "Change a step's fields",
  writes: true,
  params: {
    step: STEP,
    field: { kind: "word", help: "One of the options below, without its dashes" },
    value: { kind: "words", help: 'Its new value; "" clears it' },
    ...fieldParams(SETTABLE),
    force: FORCE,
    "no-verify": COMPLETION_FLAGS["no-verify"],
  },
  readBelow: (value) => ({ value }),
  run({ step, field, value, ...options }, draft) {
    const name = field === undefined ? undefined : findField(field);
    if (name && value === undefined)
      throw new UsageError(line`VALUE is missing. To clear the field, write ${code(`${name} ""`)}.`);
    if (!name && (value !== undefined || !SETTABLE.some((each) => each.name in options)))
      throw new UsageError(line`FIELD is missing. Write, for example, ${code("set STEP priority high")}.`);
    return setStep(draft, step, { ...options, ...(name && { [name]: value }) });
  },
});

/** `set` for one field, under a name of its own. */
const spelling = (name: string, field: FieldName, summary: string, param: Partial<Param>): Command =>
  defineCommand({
    name,
    summary,
    spellingOf: set.name,
    writes: true,
    params: { step: STEP, [field]: { kind: "words", required: true, help: summary, ...param } },
    ...(field === "owner" && { takesSeveral: true as const }),
    ...(field === "notes" && { readBelow: (notes: string) => ({ notes }) }),
    run: ({ step, ...options }, draft) => setStep(draft, step as StepView, options as Options),
  });

export const SPELLINGS: Command[] = [
  spelling("rename", "name", "Change a step's name", { help: "What the step is" }),
  spelling("assign", "owner", "Give a step to someone", {
    terms: true,
    help: 'Their GitHub login; "" for nobody',
  }),
  spelling("set-deps", "deps", "Replace a step's dependencies", {
    terms: true,
    help: `${DEPS_HELP}; "" for none`,
  }),
  spelling("set-notes", "notes", "Replace a step's notes", { help: 'The text; "" for none' }),
  spelling("set-outputs", "outputs", "Replace a step's outputs", {
    list: true,
    help: `${OUTPUTS_HELP}; "" for none`,
  }),
  defineCommand({
    name: "set-status",
    summary: "Set a step's status, under the rules of the matching command",
    spellingOf: set.name,
    writes: true,
    params: {
      step: STEP,
      status: { kind: "words", required: true, terms: true, help: `One of ${STATUSES.join(", ")}` },
      owner: { ...OWNER, help: 'Who it belongs to; "" for nobody (default: unchanged, or you if it starts)' },
      force: forceFlag("As for start and complete"),
      "no-verify": COMPLETION_FLAGS["no-verify"],
    },
    run({ step, status, owner, ...flags }, draft) {
      // Unlike `set`, it reopens nothing, and takes another's step over only by force.
      return owner === undefined || parseStatus(status) === "in_progress"
        ? changeStatus(draft, step, status, owner, flags)
        : setStep(draft, step, { status, owner, ...flags });
    },
  }),
];
