import { isClaimed, stepsForAgents } from "../../plan/claims.ts";
import { fingerprint } from "../../plan/names.ts";
import { fullId, type PlanView, type StepView } from "../../plan/state.ts";
import type { Cursor } from "../../render/marker.ts";
import { type Mirror, mirrorOf } from "./mirror.ts";
import { checkpointVersion } from "./notes.ts";
import { outsideWaits } from "./outside.ts";
import { proposedStep } from "./proposed.ts";
import type { Prints, State } from "./state.ts";
import { descendants, issueNumber, type Node } from "./tree.ts";
import { wanted } from "./wanted.ts";

// A long plan's issues are too many to read for each event. So a run that has finished leaves a cursor in the
// tracking issue: when that was, and fingerprints of the issues. The next reads only what has changed since.

/** Steps are fingerprinted in stretches, so that the longest plan's cursor is a few thousand characters. */
const MAX_STRETCHES = 400;
/** A cursor that would have to list more issues than this is not kept. */
const MAX_LISTED = 3000;
/** So many steps are looked at beyond those that agents have room for, since people may have taken some. */
const SPARE_FOR_AGENTS = 30;

function stretchesOf({ steps }: PlanView): StepView[][] {
  const size = Math.ceil(steps.length / MAX_STRETCHES) || 1;
  return Array.from({ length: Math.ceil(steps.length / size) }, (_, at) =>
    steps.slice(at * size, (at + 1) * size),
  );
}

const printOf = (value: unknown): string => fingerprint(JSON.stringify(value));

/** By plan. They are taken of each issue as it would be made afresh, so nothing that it shows can be left out. */
export function printsOf(state: State): Map<string, Prints> {
  const blank = mirrorOf({ ...state, issues: new Map(), now: 0 });
  const issueOf = (step: StepView): unknown => {
    const [node, { name, notes, links }] = [blank.byStep.get(step), proposedStep(blank, step)];
    return node && [wanted(blank, node), checkpointVersion(node), name, notes, links.map(({ id }) => id)];
  };
  const placeOf = ({ id, name, phase, issue, parentStep }: StepView): unknown => [
    [id, name, phase],
    [issue, parentStep && fullId(parentStep)],
  ];
  return new Map(
    state.workspace.plans.map((plan) => [
      plan.name,
      {
        outline: printOf([plan.title, state.features.subIssues, plan.steps.map(placeOf)]),
        stretches: stretchesOf(plan).map((steps) => printOf(steps.map(issueOf))),
      },
    ]),
  );
}

/** The steps whose issues should now differ from what the cursor vouches for, and their neighbours. */
export const changedSteps = (plan: PlanView, now: Prints, then: Prints): StepView[] =>
  stretchesOf(plan).flatMap((steps, at) => (now.stretches[at] === then.stretches[at] ? [] : steps));

/** The issues that can fall due while neither they nor their steps change, and those that hold a list of others. */
export function watchedBelow({ workspace }: Mirror, root: Node): number[] {
  const { maxAgents } = workspace.settings;
  // Each plan's own, since the plans before it may have no room.
  const free = maxAgents > 0 ? stepsForAgents({ ...workspace, plans: [root.plan] }) : [];
  const forAgents = new Set(free.slice(0, maxAgents + SPARE_FOR_AGENTS));
  const numbers = descendants(root).flatMap((node) => {
    const [{ step, issue, children }, number] = [node, issueNumber(node)];
    if (!step || !number) return [];
    const isWatched =
      outsideWaits(step).length > 0 ||
      forAgents.has(step) ||
      isClaimed(step) ||
      issue?.marker.dispatch ||
      issue?.pulls.length ||
      (number === step.issue && children.length > 0);
    return [
      ...(isWatched ? [number] : []),
      // It could not be adopted, which may have changed.
      ...(step.issue && step.issue !== number ? [step.issue] : []),
    ];
  });
  return [...new Set(numbers)];
}

/** What a tracking issue can vouch for once nothing else is left to do. */
export function cursorFor(mirror: Mirror, root: Node, atMs: number): Cursor | undefined {
  const prints = mirror.prints?.get(root.plan.name);
  if (!prints) return undefined;
  const parents = root.children.flatMap(descendants).flatMap((node) => {
    const number = issueNumber(node);
    return number && node.children.length > 0 && number !== node.step?.issue ? number : [];
  });
  const watched = watchedBelow(mirror, root);
  return parents.length + watched.length > MAX_LISTED ? undefined : { atMs, ...prints, parents, watched };
}
