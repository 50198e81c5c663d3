import type { OutsideRef } from "../../plan/model.ts";
import { isClosed, type Link, type StepView } from "../../plan/state.ts";
import type { Workspace } from "../../plan/workspace.ts";
import { AWAITED, labelKey } from "../../render/labels.ts";
import type { Marker } from "../../render/marker.ts";
import type { Mirror } from "./mirror.ts";
import type { Change } from "./state.ts";

type OutsideLink = Link & { outside: OutsideRef };

/** The issues and pull requests that a step still waits on. */
export const outsideWaits = (step: StepView): OutsideLink[] =>
  isClosed(step) ? [] : step.waitsOn.filter((link): link is OutsideLink => !!link.outside && !link.through);

export const allOutsideWaits = ({ plans }: Workspace): { step: StepView; link: OutsideLink }[] =>
  plans.flatMap(({ steps }) => steps.flatMap((step) => outsideWaits(step).map((link) => ({ step, link }))));

/** A step's marker remembers how its outside dependencies stand, for the runs that do not look at other repositories. */
export function standingsOf({ standings }: Mirror, step: StepView): Marker["outside"] {
  const known = outsideWaits(step).flatMap(({ id }) => {
    const standing = standings.get(id);
    return standing ? [[id, standing] as const] : [];
  });
  return known.length > 0 ? Object.fromEntries(known) : undefined;
}

/** A workflow can tell only by a label that the closing of someone's issue is worth a runner. */
export function diffAwaited({ awaited, workspace }: Mirror): Change[] {
  return [...awaited.values()].flatMap(({ isWanted, ...issue }): Change[] => {
    const labels = issue.labels.filter((label) => labelKey(label) === labelKey(AWAITED));
    if (isWanted) return labels.length > 0 ? [] : [{ kind: "label", issue, labels: [AWAITED] }];
    // A plan that is invalid may still wait on it.
    return labels.length > 0 && workspace.invalid.length === 0 ? [{ kind: "unlabel", issue, labels }] : [];
  });
}
