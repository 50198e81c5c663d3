import { fingerprint } from "../plan/names.ts";
import type { State, StepView } from "../plan/state.ts";
import { shorten } from "./text.ts";

export interface LabelSpec {
  name: string;
  color: string;
  description: string;
}

const MAX_NAME = 50;
/** Past this, `needs:` labels would swamp the repository's own. */
const MAX_STEPS_WITH_NEEDS = 100;
/** Ends the description of each label that we made. */
export const SIGNATURE = " (stepsync)";
export const NEEDS = "needs:";
export const PLAN = "plan:";

/** What GitHub tells labels apart by. */
export const labelKey = ({ name }: { name: string }): string => name.toLowerCase();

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
const OUTPUTS_MISSING = label("project:outputs-missing", "d93f0b", "Done, but a declared output is missing");
const BY_STATE: Partial<Record<State, LabelSpec>> = {
  ready: label("project:ready", "0e8a16", "Can start now"),
  blocked: label("project:blocked", "b60205", "Waits on other steps"),
  in_progress: label("project:in-progress", "1d76db", "Someone is working on it"),
  held: label("project:held", "fbca04", "Kept from starting"),
  deferred: label("project:deferred", "cfd3d7", "Put off until later"),
};

export const STATE_LABELS: LabelSpec[] = [...Object.values(BY_STATE), OUTPUTS_MISSING];

export const planLabel = (name: string): LabelSpec => label(PLAN + name, "c5def5", "Belongs to this plan");

export function stepLabels(step: StepView, outputsLost: boolean): LabelSpec[] {
  const state = BY_STATE[step.state];
  const waits = state && step.plan.steps.length <= MAX_STEPS_WITH_NEEDS ? step.waitsOn.slice(0, 50) : [];
  return [
    planLabel(step.plan.name),
    ...(state ? [state] : []),
    ...(outputsLost ? [OUTPUTS_MISSING] : []),
    ...waits.map(({ id }) => label(NEEDS + id, "f9d0c4", "Waits on this step")),
  ];
}
