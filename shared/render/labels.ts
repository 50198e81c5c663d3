import { fingerprint } from "../plan/names.ts";
import type { Link, State, StepView } from "../plan/state.ts";
import { shorten } from "./text.ts";

export interface LabelSpec {
  name: string;
  color: string;
  description: string;
}

const MAX_NAME = 50;
/** Past this, `needs:` labels would swamp the repository's own. */
const MAX_STEPS_WITH_NEEDS = 100;
/** An issue can have 100 labels in all. */
const MAX_PLANNED = 30;
/** Ends the description of each label that we made. */
export const SIGNATURE = " (stepsync)";
export const NEEDS = "needs:";
export const PLAN = "plan:";
export const APP = "stepsync:app:";

/** GitHub ignores letter case in a label's name, and does not say what it makes of accents and widths. */
const folded = (name: string): string =>
  name
    .normalize("NFKD")
    .replace(/\p{Mn}/gu, "")
    .toLowerCase();

/** Labels with one key are taken for the same. */
export const labelKey = ({ name }: { name: string }): string => folded(name);

export const labelPrint = (label: { name: string }): string => fingerprint(labelKey(label));

function label(name: string, color: string, description: string): LabelSpec {
  // Commas separate labels in GitHub's filters.
  const usable = name.replace(/[,"\p{Cc}]/gu, "-").trim();
  const fitted =
    usable === name && name.length <= MAX_NAME
      ? name
      : `${shorten(usable, MAX_NAME - 9)}-${fingerprint(name)}`;
  return { name: fitted, color, description: description + SIGNATURE };
}

export const TRACKING = label("project:tracking", "5319e7", "Tracks a whole plan");
export const ADOPTED = label("project:adopted", "bfdadc", "An existing issue that a step has adopted");
export const AWAITED = label("project:awaited", "bfdadc", "A step waits on this issue");
const OUTPUTS_MISSING = label("project:outputs-missing", "d93f0b", "Done, but a declared output is missing");
const BY_STATE: Partial<Record<State, LabelSpec>> = {
  ready: label("project:ready", "0e8a16", "Can start now"),
  blocked: label("project:blocked", "b60205", "Waits on other steps"),
  in_progress: label("project:in-progress", "1d76db", "Someone is working on it"),
  held: label("project:held", "fbca04", "Kept from starting"),
  deferred: label("project:deferred", "cfd3d7", "Put off until later"),
};

/** While it exists, no host touches the repository's issues. */
export const UNINSTALLED: LabelSpec = {
  name: "stepsync:uninstalled",
  color: "ededed",
  description: "Keeps stepsync from making issues. Delete it once its App and workflow are gone.",
};

/** Whether we made a label for our own use. People have labels such as `needs:triage` too. */
export const isOurs = ({ name, description }: { name: string; description: string | null }): boolean =>
  name.startsWith(APP) ||
  (/^(project|plan|needs):/.test(name) && (description?.endsWith(SIGNATURE) ?? false));

/** An open step has one of these, and a closed one none. */
export const OPEN_LABELS: LabelSpec[] = Object.values(BY_STATE);

export const STATE_LABELS: LabelSpec[] = [...OPEN_LABELS, OUTPUTS_MISSING, ADOPTED];

export const planLabel = (name: string): LabelSpec => label(PLAN + name, "c5def5", "Belongs to this plan");

/** A step's own `labels`. They cannot pose as the ones that stepsync goes by. */
export function plannedLabels({ labels }: StepView): LabelSpec[] {
  const specs = labels.map((name) => ({ ...label(name, "ededed", ""), description: "" }));
  const reserved = new Set([TRACKING, ADOPTED, AWAITED, ...STATE_LABELS].map(labelKey));
  return [...new Map(specs.map((spec) => [labelKey(spec), spec]))]
    .flatMap(([key, spec]) => (reserved.has(key) || key.startsWith("stepsync:") ? [] : spec))
    .slice(0, MAX_PLANNED);
}

export function stepLabels(step: StepView, outputsLost: boolean, withNeeds: boolean): LabelSpec[] {
  const state = BY_STATE[step.state];
  const waits =
    withNeeds && state && step.plan.steps.length <= MAX_STEPS_WITH_NEEDS
      ? step.waitsOn.filter(({ through }) => !through).slice(0, 50)
      : [];
  return [
    planLabel(step.plan.name),
    ...(state ? [state] : []),
    ...(outputsLost ? [OUTPUTS_MISSING] : []),
    ...waits.map((link) => label(NEEDS + needsName(step, link), "f9d0c4", "Waits on this step")),
    ...plannedLabels(step),
  ];
}

/** Ids that would give one label, such as `API` and `api`, are told apart by a fingerprint. */
function needsName({ plan }: StepView, { id, step }: Link): string {
  const isTwin = (other: StepView): boolean => other !== step && folded(other.id) === folded(step?.id ?? id);
  const clashes = id !== folded(id) && (step?.plan ?? plan).steps.some(isTwin);
  return clashes ? `${id}-${fingerprint(id).slice(0, 4)}` : id;
}
