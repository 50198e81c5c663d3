import { addLines } from "../commands/lists.ts";
import type { Edit, StepFields } from "../plan/edit.ts";
import { equal } from "../plan/field-changes.ts";
import type { Checkpoint, Session, Step } from "../plan/model.ts";
import { type PlanFile, Uneditable } from "../plan/plan-file.ts";
import { withoutBlanks } from "../plan/schema.ts";
import { isClosed } from "../plan/state.ts";
import { FIELDS, type FieldName } from "../plan/step-fields.ts";
import { assemble, type Workspace } from "../plan/workspace.ts";

/** What the pending progress makes of one step. */
interface Advance {
  /** The step on the default branch. */
  from: Step;
  /** Plain JSON, so `null` stands for a field that is cleared. */
  fields: Record<string, unknown>;
  /** The checkpoints that a clone saved before the pending one. A file does not say when its own was saved. */
  outdated?: Checkpoint[];
}

/** What is pending for one plan, as plain JSON. */
export interface PlanProgress {
  /** By step id. */
  steps: [string, Advance][];
  /** The default branch's sessions, and those that pending saves add. */
  sessions: { from: Session[]; added: Session[] };
}

/** By plan. */
export type Progress = Map<string, PlanProgress>;

/** What the accepted plans have that the default branch's lack. */
export function progressBetween(main: Workspace, accepted: Workspace): Progress {
  const progress: Progress = new Map();
  for (const plan of accepted.plans) {
    const before = main.plans.find(({ name }) => name === plan.name);
    if (!before || before.file === plan.file) continue;
    const steps = plan.steps.flatMap(({ id, stored }): [string, Advance][] => {
      const from = before.byId.get(id)?.stored ?? stored;
      const changed = FIELDS.filter(({ name }) => !equal(from[name], stored[name]));
      const fields = Object.fromEntries(changed.map(({ name }) => [name, stored[name] ?? null]));
      return changed.length > 0 ? [[id, { from, fields }]] : [];
    });
    const sessions = { from: before.sessions, added: plan.sessions.slice(before.sessions.length) };
    progress.set(plan.name, { steps, sessions });
  }
  return progress;
}

/**
 * Another branch's plans, or a work tree's, as they are with the pending progress. Commands go by that,
 * but write into the files only their own edits and what those would lose, so that merging brings nothing in twice.
 */
export function withProgress(workspace: Workspace, progress: Progress): Workspace {
  if (progress.size === 0) return workspace;
  const planFiles = workspace.planFiles.map((file) => overlaid(file, progress.get(file.name)));
  return assemble({ ...workspace, planFiles });
}

/** These describe one status, so they are shown only together. */
const OF_STATUS = ["status", "started", "finished", "evidence"];

/** The pending fields that a step shows. Where its own file has gone further, that stands. */
function shownOn(step: Step, advance: Advance | undefined): Partial<Step> {
  if (!advance) return {};
  const { from, outdated = [] } = advance;
  const fields: Partial<Step> = Object.fromEntries(
    Object.entries(advance.fields).map(([name, value]) => [name, value ?? undefined]),
  );
  const pending = { ...from, ...fields };
  if (fields.status && isClosed(pending) && !isClosed(step)) return fields;
  const hasMoved = step.status !== from.status || step.hold !== from.hold;
  if (hasMoved && isClosed(step)) return {};
  const shows = ([name]: [string, unknown]): boolean =>
    equal(step[name as FieldName], from[name as FieldName]) && !(hasMoved && OF_STATUS.includes(name));
  const shown: Partial<Step> = Object.fromEntries(Object.entries(fields).filter(shows));
  // A hold stops the work, wherever that was started.
  if (shown.hold && step.status === "in_progress") shown.status = pending.status;
  if (fields.checkpoint && step.checkpoint && outdated.some((each) => equal(each, step.checkpoint)))
    shown.checkpoint = savedOver(step.checkpoint, from.checkpoint, fields.checkpoint);
  return shown;
}

/** The parts that a later save has changed replace the file's, but notes are decisions, and both sides' stay. */
function savedOver(own: Checkpoint, from: Checkpoint | undefined, later: Checkpoint): Checkpoint {
  const part = (name: keyof Checkpoint): string => (later[name] === (from?.[name] ?? "") ? own : later)[name];
  const notes = own.notes === from?.notes ? part("notes") : addLines(own.notes, part("notes")).trim();
  return { done: part("done"), remaining: part("remaining"), notes };
}

/** The pending sessions that a file lacks go before any that only it has, since those have gone further. */
function shownSessions(own: Session[], { from, added }: PlanProgress["sessions"]): Session[] {
  const keyOf = ({ date, summary }: Session): string => `${date} ${summary}`;
  const [here, there] = [new Set(own.map(keyOf)), new Set([...from, ...added].map(keyOf))];
  const place = own.findLastIndex((session) => there.has(keyOf(session))) + 1;
  return own.toSpliced(place, 0, ...added.filter((session) => !here.has(keyOf(session))));
}

function overlaid(file: PlanFile, progress: PlanProgress | undefined): PlanFile {
  if (!file.plan || !progress) return file;
  const advances = new Map(progress.steps);
  const own = new Map(file.plan.steps.map((step) => [step.id, step]));
  const steps = file.plan.steps.map((step) =>
    advances.has(step.id) ? { ...step, ...shownOn(step, advances.get(step.id)) } : step,
  );
  return {
    ...file,
    plan: { ...file.plan, steps, sessions: shownSessions(file.plan.sessions, progress.sessions) },
    pendingSteps: file.plan.steps.filter((step, index) => !equal(step, steps[index])).map(({ id }) => id),
    lineOf: (step, field) => file.lineOf(own.get(step.id) ?? step, field),
    edit(edits) {
      const edited = file.edit(edits.map((edit) => withKept(edit, own, advances)));
      if (edits.some((edit) => isOverridden(edit, edited, advances))) {
        const fix = "Give this command on the step's issue, or with --remote.";
        throw new Uneditable(
          `That step has a change which is pending on GitHub, and is not in ${file.path}. ${fix}`,
        );
      }
      return overlaid(edited, progress);
    },
  };
}

/** A completion overtakes the pending start, and a save hides the pending checkpoint, so each takes that along. */
function withKept(edit: Edit, own: Map<string, Step>, advances: Map<string, Advance>): Edit {
  const step = edit.kind === "set" && own.get(edit.step);
  if (!step) return edit;
  const { owner, started, checkpoint } = shownOn(step, advances.get(step.id));
  const fields: StepFields = { ...edit.fields };
  if (fields.checkpoint && checkpoint)
    fields.checkpoint = { ...withoutBlanks(checkpoint), ...fields.checkpoint };
  const kept = fields.status === "done" ? withoutBlanks({ owner, started }) : {};
  return { ...edit, fields: { ...kept, ...fields } };
}

/** Whether the pending progress would go on hiding what an edit has set. */
function isOverridden(edit: Edit, { plan }: PlanFile, advances: Map<string, Advance>): boolean {
  const step =
    edit.kind === "set" && advances.has(edit.step) && plan?.steps.find(({ id }) => id === edit.step);
  if (!step) return false;
  const shown: Record<string, unknown> = shownOn(step, advances.get(step.id));
  return Object.entries(edit.fields).some(([name, value]) => shown[name] && shown[name] !== value);
}
