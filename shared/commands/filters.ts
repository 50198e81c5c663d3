import { ancestorsOf } from "../plan/nesting.ts";
import { isNameOf, ownerKey, sameOwner } from "../plan/owners.ts";
import { splitList } from "../plan/path-lists.ts";
import type { PlanView, StepView } from "../plan/state.ts";
import { callerNames } from "./caller.ts";
import type { Args } from "./command.ts";
import type { Draft } from "./draft.ts";

export const FILTERS = {
  owner: { kind: "option", value: "NAME", help: 'Only their steps; "me" for yours, "" for nobody\'s' },
  phase: { kind: "option", value: "NAME", help: "Only the steps of this phase" },
  label: { kind: "option", value: "LIST", help: "Only the steps with all of these labels" },
} as const;

const folded = (text: string): string => text.normalize("NFKC").trim().toLowerCase();

/** The steps of a plan that pass every filter given. */
export function filtered(
  { context }: Draft,
  plan: PlanView,
  { owner, phase, label }: Args<typeof FILTERS>,
): StepView[] {
  const mine = ownerKey(owner ?? "") === "me" ? callerNames(context, plan) : undefined;
  const isOwners = (step: StepView): boolean =>
    owner === undefined ||
    (mine?.includes(step.owner) ??
      (sameOwner(step.owner, owner) || isNameOf(step.owner, owner) || isNameOf(owner, step.owner)));
  const phaseOf = (step: StepView): string =>
    [step, ...ancestorsOf(step)].find((each) => each.phase)?.phase ?? "";
  const labels = splitList(label ?? "").map(folded);
  return plan.steps.filter(
    (step) =>
      isOwners(step) &&
      (phase === undefined || folded(phaseOf(step)) === folded(phase)) &&
      labels.every((wanted) => step.labels.some((each) => folded(each) === wanted)),
  );
}
