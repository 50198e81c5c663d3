import type { IssueRef } from "../../github/issues.ts";
import { adoptingSteps } from "../../plan/issue-numbers.ts";
import type { Mirror } from "./mirror.ts";
import { type Change, wasAsked } from "./state.ts";
import type { Node } from "./tree.ts";

/** People's issues that hang from a tracking issue, and that no step adopts or is about to. */
export function guestsOf(mirror: Mirror, { kind, issue }: Node): IssueRef[] {
  if (kind !== "plan" || !issue) return [];
  const named = adoptingSteps(mirror.proposed.plans);
  const isKnown = ({ number }: IssueRef): boolean =>
    mirror.issues.has(number) || mirror.byNumber.has(number) || named.has(number);
  return issue.children.filter((child) => !child.isElsewhere && !isKnown(child));
}

/** Those that stay people's own: they were attached before the upgrade, or by a bot. */
export const stayingGuests = (mirror: Mirror, root: Node): number[] =>
  guestsOf(mirror, root)
    .flatMap(({ id, number }) => (root.issue && wasAsked(mirror, root.issue, "attach", id) ? [] : number))
    .sort((a, b) => a - b);

export const detachRefused = (mirror: Mirror): Change[] =>
  mirror.roots.flatMap((root) => {
    const parent = root.issue;
    if (!parent || mirror.unanswered.has(parent.number)) return [];
    return guestsOf(mirror, root)
      .filter(({ id }) => wasAsked(mirror, parent, "attach", id))
      .map((issue): Change => ({ kind: "detach", issue, parent }));
  });
