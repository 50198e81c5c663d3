import type { GitHub } from "../../github/client.ts";
import { numbersLabelled, readBody } from "../../github/issues.ts";
import { numbersClosedByPulls } from "../../github/pulls.ts";
import type { PlanView } from "../../plan/state.ts";
import type { Workspace } from "../../plan/workspace.ts";
import { planLabel } from "../../render/labels.ts";
import { type Cursor, type Marker, parseBody } from "../../render/marker.ts";
import { changedSteps, watchedBelow } from "../diff/cursor.ts";
import { guestsOf } from "../diff/guests.ts";
import { trackingOf } from "../diff/match-listed.ts";
import { type Mirror, mirrorOf } from "../diff/mirror.ts";
import { isLive, type State } from "../diff/state.ts";
import { descendants, type Node, type StepNode } from "../diff/tree.ts";
import { depsRecord } from "../diff/wanted.ts";
import type { IssueFinder } from "./find-issues.ts";

export interface Thresholds {
  /** Up to so many steps, in all plans together, one request reads every issue, and no cursor is kept. */
  fewSteps: number;
  /** So many of the issues that changed last are read whatever the cursor says, since people edit during a run. */
  overlap: number;
}

export const THRESHOLDS: Thresholds = { fewSteps: 200, overlap: 30 };

interface Tracked {
  plan: PlanView;
  number: number;
  cursor: Cursor;
}

/** Reads only the issues that may have to change, going by the cursors that the last finished run left. */
export class ChangeFinder {
  readonly #github: GitHub;
  readonly #finder: IssueFinder;
  readonly #parents = new Map<number, Marker>();
  readonly #asked = new Set<number>();
  /** By plan, the issues with its label that have changed since its cursor. */
  #updated: number[][] = [];
  /** The issues that pull requests close. Only those that turn out to be ours are read. */
  #underReview: number[] = [];
  #isOfUse = false;

  constructor(github: GitHub, finder: IssueFinder) {
    this.#github = github;
    this.#finder = finder;
  }

  /** Reads `suspects`, what has changed on GitHub, and the lists of issues. It gives up at once if a plan has no cursor. */
  async begin(workspace: Workspace, suspects: number[]): Promise<boolean> {
    const tracked = this.#tracked(workspace);
    if (!tracked) return false;
    const github = this.#github;
    // GitHub's times stop at whole seconds.
    const updatedSince = ({ plan, cursor }: Tracked): Promise<number[]> =>
      numbersLabelled(github, planLabel(plan.name).name, { sinceMs: cursor.atMs + 1000 });
    const readParent = async (number: number): Promise<void> => {
      const { marker } = parseBody(await readBody(github, number));
      if (marker) this.#parents.set(number, marker);
    };
    [this.#updated, this.#underReview] = await Promise.all([
      Promise.all(tracked.map(updatedSince)),
      numbersClosedByPulls(github),
      this.#read(workspace, [...suspects, ...tracked.flatMap(({ cursor }) => cursor.watched)]),
      ...tracked.map(({ number }) => this.#finder.listSubIssues(number)),
      ...tracked.flatMap(({ cursor }) => cursor.parents.map(readParent)),
    ]);
    this.#isOfUse = true;
    return true;
  }

  /** The plans beside the issues that matter now. There is none if the cursors do not account for what is there. */
  async mirror(stateNow: () => Promise<State>): Promise<Mirror | undefined> {
    while (this.#isOfUse) {
      const state = await stateNow();
      const mirror = this.#partial(state);
      if (!mirror || !holdsTogether(mirror, this.#asked)) break;
      const needed = [...this.#updated.flat(), ...dueNumbers(mirror, this.#underReview)];
      const due = needed.filter((number) => !this.#asked.has(number));
      if (due.length === 0) return mirror;
      await this.#read(state.workspace, due);
    }
    this.#isOfUse = false;
    return undefined;
  }

  #partial(state: State): Mirror | undefined {
    const changes = this.#tracked(state.workspace)?.map(({ plan, cursor }) => {
      const prints = state.prints?.get(plan.name);
      return prints?.outline === cursor.outline && changedSteps(plan, prints, cursor);
    });
    if (!changes || changes.includes(false)) return undefined;
    const changed = new Set(changes.flatMap((steps) => steps || []));
    const isCursorOld = this.#updated.some(({ length }) => length > THRESHOLDS.overlap);
    return mirrorOf({ ...state, partial: { parents: this.#parents, changed, isCursorOld } });
  }

  #tracked({ plans, invalid }: Workspace): Tracked[] | undefined {
    const issues = this.#finder.found();
    const tracked = plans.flatMap((plan) => {
      const issue = trackingOf(issues, plan);
      const cursor = issue?.marker.cursor;
      return cursor ? { plan, number: issue.number, cursor } : [];
    });
    const isComplete = plans.every(
      (plan) => plan.steps.length === 0 || tracked.some((each) => each.plan === plan),
    );
    return tracked.length > 0 && isComplete && invalid.length === 0 ? tracked : undefined;
  }

  #read(workspace: Workspace, numbers: number[]): Promise<void> {
    for (const number of numbers) this.#asked.add(number);
    return this.#finder.read(workspace, numbers);
  }
}

/** Whether every step has its issue where the lists say, and no other issue claims to be one of ours. */
function holdsTogether(
  { roots, steps, issues, features, partial }: Mirror,
  asked: ReadonlySet<number>,
): boolean {
  const nodes = roots.flatMap(descendants);
  const isInPlace = ({ kind, id, plan, parent, issue, unread }: Node): boolean => {
    if (!issue) return unread !== undefined && !asked.has(unread.number);
    const { marker } = issue;
    const isAttached = !parent || !features.subIssues || issue.parent !== undefined;
    return (
      isLive(issue) && isAttached && marker.kind === kind && marker.id === id && marker.plan === plan.name
    );
  };
  const placed = new Set(nodes.map(({ issue }) => issue));
  // A run that failed may have linked a step as the plan had it for a while. Its blockers have not been read.
  const isAsVouched = ({ step, issue }: StepNode): boolean =>
    partial?.changed.has(step) || `${issue.marker.deps ?? []}` === `${depsRecord(step)}`;
  return (
    nodes.every(isInPlace) &&
    steps.every(isAsVouched) &&
    [...issues.values()].every((issue) => placed.has(issue) || !isLive(issue))
  );
}

const withAncestors = (node: Node | undefined): Node[] => (node ? [node, ...withAncestors(node.parent)] : []);

/** What a diff needs: each changed step with its blockers and the issues above it, and what is watched. */
function dueNumbers(mirror: Mirror, underReview: number[]): number[] {
  const { roots, byStep, byNumber, partial } = mirror;
  const changed = [...(partial?.changed ?? [])];
  const nodes = changed.flatMap((step) => [
    ...withAncestors(byStep.get(step)),
    ...step.links.flatMap((link) => (link.step && byStep.get(link.step)) ?? []),
  ]);
  const perhapsOurs = [
    ...underReview,
    ...changed.flatMap((step) => byStep.get(step)?.issue?.blockedBy.map(({ number }) => number) ?? []),
  ];
  const newGuests = (root: Node): number[] =>
    guestsOf(mirror, root).flatMap(({ number }) =>
      root.issue?.marker.guests?.includes(number) ? [] : number,
    );
  return [
    ...nodes.flatMap((node) => node.unread?.number ?? []),
    ...perhapsOurs.flatMap((number) => byNumber.get(number)?.unread?.number ?? []),
    ...roots.flatMap((root) => [...watchedBelow(mirror, root), ...newGuests(root)]),
  ];
}
