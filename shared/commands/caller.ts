import { isNameOf, sameOwner } from "../plan/owners.ts";
import type { PlanView, StepView } from "../plan/state.ts";
import type { Context, Draft } from "./draft.ts";

/** A person has a login on GitHub and a full name in git. An agent that has said who it is has that one name. */
function isCaller(context: Context, owner: string): boolean {
  const actor = context.actor();
  if (sameOwner(actor, owner)) return true;
  if (context.owner) return false;
  return isNameOf(owner, actor) || (context.aliases?.() ?? []).some((alias) => sameOwner(alias, owner));
}

/** The owners in a plan that mean the caller. */
export const callerNames = (context: Context, { steps }: PlanView): string[] =>
  [...new Set(steps.map(({ owner }) => owner))].filter((owner) => owner && isCaller(context, owner));

/** The name under which the caller starts a step: the one that it has, if that means them. */
export function starterOf({ context, given }: Draft, { owner }: StepView): string {
  // When the command is run again elsewhere, the caller's other names are not known, so its record keeps this one.
  const recorded = given.at(-1)?.options ?? {};
  if (recorded.owner === owner) return owner;
  const actor = context.actor();
  if (!owner || sameOwner(owner, actor) || !isCaller(context, owner)) return actor;
  recorded.owner = owner;
  return owner;
}
