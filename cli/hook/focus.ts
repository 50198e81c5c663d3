import { callerNames } from "../../shared/commands/caller.ts";
import type { Draft } from "../../shared/commands/draft.ts";
import { ownedByAnother } from "../../shared/plan/next.ts";
import { inState, isClosed, type PlanView, type StepView } from "../../shared/plan/state.ts";
import { newestFirst } from "../../shared/recall/memory.ts";
import { readKept } from "../recall/kept.ts";

export interface Focus {
  open: PlanView[];
  /** Absent if several are open and nothing speaks for one of them. */
  plan: PlanView | undefined;
  step: StepView | undefined;
}

/** What the agent is most likely working on. A hook cannot ask. */
export function findFocus(root: string, { workspace, context }: Draft): Focus {
  const open = workspace.plans.filter(({ steps }) => !steps.every(isClosed));
  const chosen = open.filter(({ name }) => name === context.here?.plan);
  const plans = chosen.length > 0 ? chosen : open;
  let started = plans.flatMap((plan) => inState(plan, "in_progress"));
  if (started.length > 1) {
    const names = plans.flatMap((plan) => callerNames(context, plan));
    started = started.filter((step) => !ownedByAnother(step, names));
  }
  const step = started.length > 1 ? (lastSaved(root, started) ?? started[0]) : started[0];
  return { open, plan: step?.plan ?? (plans.length === 1 ? plans[0] : undefined), step };
}

const lastSaved = (root: string, steps: StepView[]): StepView | undefined =>
  readKept(root)
    .filter(({ session }) => !session)
    .sort(newestFirst)
    .flatMap(({ step }) => steps.find(({ plan, id }) => plan.name === step?.plan && id === step.id) ?? [])[0];
