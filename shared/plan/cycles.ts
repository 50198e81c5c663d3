import { depthFirst } from "./graph.ts";
import { isWithin } from "./nesting.ts";
import { holdsUp } from "./order.ts";
import { blockersOf, isClosed, type StepView } from "./state.ts";
import type { Stage } from "./view.ts";

/** The moment at which a parent's children may begin, which comes before the parent can finish. */
interface Opening {
  opens: StepView;
}

type Moment = StepView | Opening | Stage;

/**
 * The circles of steps that wait on each other, through dependencies, nesting or order. Each ends where it began.
 * Nesting and order count among unfinished steps only, since they keep no finished step waiting.
 */
export function waitingCycles(steps: StepView[]): StepView[][] {
  const openings = new Map<StepView, Opening>();
  function opening(parent: StepView | undefined): Opening[] {
    if (!parent || isClosed(parent)) return [];
    const known = openings.get(parent) ?? { opens: parent };
    openings.set(parent, known);
    return [known];
  }
  const toBegin = (step: StepView): Moment[] => [...opening(step.parentStep), ...step.after];

  function awaited(moment: Moment): Moment[] {
    if ("unfinished" in moment) return [...moment.unfinished, ...(moment.before ? [moment.before] : [])];
    if ("opens" in moment) {
      const outside = (blocker: StepView): boolean =>
        blocker !== moment.opens && blocker.status !== "done" && !isWithin(blocker, moment.opens);
      return [...blockersOf(moment.opens).filter(outside), ...toBegin(moment.opens)];
    }
    const blockers = blockersOf(moment).filter((blocker) => blocker !== moment);
    return isClosed(moment)
      ? blockers
      : [...blockers, ...moment.children.filter(holdsUp), ...toBegin(moment)];
  }

  return depthFirst<Moment>(steps, awaited).map((cycle) => {
    const members = cycle.slice(1).flatMap((moment) => {
      if ("unfinished" in moment) return [];
      return "opens" in moment ? moment.opens : moment;
    });
    return [...members.slice(-1), ...members];
  });
}
