import { listBranches, listHeads } from "../../github/branches.ts";
import type { GitHub } from "../../github/client.ts";
import { listTracking, numbersChangedLast, numbersLabelled } from "../../github/issues.ts";
import { listNewestLabels, readLabel } from "../../github/labels.ts";
import { type Repository, readRepository } from "../../github/repository.ts";
import { BRANCH_FOLDER, SCRATCH_FOLDER } from "../../pending/branch-name.ts";
import { ADOPTED, AWAITED, isOurs, labelKey, PLAN, TRACKING } from "../../render/labels.ts";
import { printsOf } from "../diff/cursor.ts";
import { type Mirror, mirrorOf, missingNodes } from "../diff/mirror.ts";
import { roomFor, type State } from "../diff/state.ts";
import type { Node } from "../diff/tree.ts";
import { childKey } from "../diff/wanted.ts";
import { awaitingByPlan, type Pending } from "../pending/pending.ts";
import { type Lease, readLease } from "../write/lease.ts";
import { loadApps } from "./apps.ts";
import { ChangeFinder, THRESHOLDS, type Thresholds } from "./changes.ts";
import { IssueFinder } from "./find-issues.ts";
import { OutsideFinder } from "./outside.ts";
import { withOverwrittenEdits } from "./overwritten.ts";
import { observePending } from "./pending.ts";
import { type Branch, loadOutputs, openBranch } from "./snapshot.ts";

const CLOCK_ERROR_MS = 60_000;

/** A repository at one moment. */
export interface Observation {
  github: GitHub;
  repository: Repository;
  main: Branch;
  committedAt: number;
  /** When we made the first of our labels for plans and tracking issues. Infinity if that is not known. */
  labelledAt: number;
  lease: Lease | undefined;
  pending: Pending;
  /** The plans that people see, which have the pending progress, beside their issues. */
  mirror: Mirror;
  /** It remembers the issues that have been read, for when a command changes the plans. */
  finder: IssueFinder;
  changes: ChangeFinder;
  outside: OutsideFinder;
  thresholds: Thresholds;
}

export interface Look {
  /** Also look at other repositories' issues, and for unanswered commands in every thread of the last week. */
  thorough?: boolean;
  /** Read every issue, whatever the cursors say. A thorough look always does. */
  whole?: boolean;
  /** Issues that events have told of, which lists may not show as changed yet. */
  named?: number[] | undefined;
  /** The simulation lowers these, so that short plans have cursors. */
  thresholds?: Thresholds | undefined;
}

/**
 * Which absent issues to search for beyond the usual places. Before an issue is made, `all` must be.
 * To learn whether there is work, `plans` will do, since an absent step is work either way.
 */
export type Search = "none" | "plans" | "all";

/** There is nothing that stepsync can do in this repository. Its message says why. */
export class Unavailable extends Error {}

/** Two requests if the plans are short or have cursors, and one more for each that is too long for a query. */
export async function observeRepository(
  github: GitHub,
  search: Search,
  { thorough = false, whole = thorough, named = [], thresholds = THRESHOLDS }: Look = {},
  /** Adds reads to the second request. */
  alongside?: (head: string) => Promise<unknown>,
): Promise<Observation> {
  const [repository, lease, label, tracking, tips, scraps, planLabels, adopted, awaited, changedLast] =
    await Promise.all([
      readRepository(github),
      readLease(github),
      readLabel(github, TRACKING.name),
      listTracking(github, TRACKING.name),
      listBranches(github, BRANCH_FOLDER),
      listHeads(github, SCRATCH_FOLDER),
      listNewestLabels(github, PLAN),
      numbersLabelled(github, ADOPTED.name, { most: 100 }),
      numbersLabelled(github, AWAITED.name),
      whole ? [] : numbersChangedLast(github, thresholds.overlap),
      loadApps(github),
    ]);
  if (!repository.defaultBranch) throw new Unavailable(`${repository.name} has no commits yet.`);
  const { name, target } = repository.defaultBranch;
  const inUse = planLabels.filter(isOurs).filter(({ isInUse }) => isInUse);
  const finder = new IssueFinder(github, repository.id, target.oid, { adopted, planLabels: inUse });
  const changes = new ChangeFinder(github, finder);
  const outside = new OutsideFinder(github, repository, awaited, thorough);
  const [main] = await Promise.all([
    openBranch(github, repository.name, name, target),
    finder.takeTracking(tracking),
  ]);
  const readIssues = async (): Promise<unknown> =>
    (!whole && (await changes.begin(main.workspace, [...named, ...changedLast]))) ||
    finder.readAll(main.workspace);
  const readPending = async (): Promise<Pending> => ({
    ...(await observePending(github, main, tips, recordedPulls(finder))),
    scraps,
  });
  const pullsKnown = recordedPulls(finder).size;
  const [pending] = await Promise.all([
    readPending(),
    loadOutputs(main.workspace),
    readIssues(),
    outside.readHere(main.workspace),
    alongside?.(target.oid),
  ]);
  const committedAt = Date.parse(target.committedDate);
  const labelledAt = Math.min(
    ...[label, ...planLabels].flatMap((each) =>
      each?.createdAt && isOurs(each) ? Date.parse(each.createdAt) : [],
    ),
  );
  const found = { github, repository, main, lease, finder, changes, outside, thresholds };
  let seen = await withIssues({ ...found, committedAt, labelledAt, pending }, search);
  // A tracking issue that its label did not lead to may know of a pull request whose branch has gone.
  if (recordedPulls(finder).size > pullsKnown)
    seen = await withIssues({ ...seen, pending: await readPending() }, search);
  takeOverBudget(github, seen.mirror);
  return seen;
}

const recordedPulls = (finder: IssueFinder): Map<string, number> =>
  new Map(
    [...finder.found().values()].flatMap(({ marker }) =>
      marker.pull && !marker.retired ? [[marker.plan, marker.pull]] : [],
    ),
  );

/** Matches the plans with their issues, reading only what has not been read. */
export async function withIssues(seen: Omit<Observation, "mirror">, search: Search): Promise<Observation> {
  const mirror = await findMirror(seen, search);
  if (search === "none") return { ...seen, mirror };
  const outside = await seen.outside.observe(mirror);
  return {
    ...seen,
    mirror: { ...mirror, ...outside, site: { ...mirror.site, standings: outside.standings } },
  };
}

async function findMirror(seen: Omit<Observation, "mirror">, search: Search): Promise<Mirror> {
  const workspace = seen.pending.accepted;
  await loadOutputs(workspace);
  const steps = workspace.plans.reduce((sum, plan) => sum + plan.steps.length, 0);
  const prints = steps > seen.thresholds.fewSteps ? printsOf(stateOf(seen, new Map())) : undefined;
  const stateNow = async (): Promise<State> => ({
    ...stateOf(seen, await withOverwrittenEdits(seen.github, seen.finder.found())),
    prints,
  });
  const partial = await seen.changes.mirror(stateNow);
  if (partial) return partial;

  await seen.finder.readAll(workspace);
  const mirror = mirrorOf(await stateNow());
  if (search === "none") return mirror;
  const absent = missingNodes(mirror);
  // Issues are found through their parents, so where one of those is lost they could be anywhere.
  const lostParent = absent.some(isLostParent) || mirror.notices.some(({ issue }) => !issue);
  if (!lostParent && (search === "plans" || absent.length === 0)) return mirror;
  const names = [...absent.map(({ plan }) => plan.name), ...mirror.notices.map(({ plan }) => plan)];
  await seen.finder.search(names, workspace, lostParent);
  return mirrorOf(await stateNow());
}

/** A tracking issue that may have been there before, or a group or parent step that is still listed above. */
const isLostParent = (node: Node): boolean =>
  node.kind === "plan" ||
  (node.children.length > 0 && childKey(node) in (node.parent?.issue?.marker.children ?? {}));

function stateOf(
  { github, repository, main, finder, pending }: Omit<Observation, "mirror">,
  issues: State["issues"],
): State {
  const carried = [...issues.values()].flatMap(({ labels }) => labels);
  return {
    workspace: pending.accepted,
    proposed: pending.proposed,
    settingsProblems: main.settingsProblems,
    awaiting: awaitingByPlan(repository, pending),
    issues,
    unadoptable: new Map(finder.adopted.obstacles),
    standings: new Map(),
    awaited: new Map(),
    unanswered: new Set(),
    asked: [],
    users: new Map(),
    labels: new Map(carried.map((label) => [labelKey(label), label])),
    spentLabels: new Set(),
    postedNotes: new Set(),
    labelsSingly: false,
    repositoryUrl: repository.url,
    features: { ...github.features },
    viewer: github.viewer,
    now: github.now(),
    room: roomFor(0),
    spending: undefined,
    ledger: {},
  };
}

/** Earlier runs leave their count of writes in the tracking issues, and the settings give the pace. */
function takeOverBudget(github: GitHub, { issues, workspace }: Mirror): void {
  for (const { marker } of issues.values()) {
    const bursts = new Map(Object.entries(marker.spent ?? {})).get(github.viewer) ?? [];
    // A count dated in the future would stop all writing until then.
    github.budget.record(...bursts.filter(([, end]) => end <= github.now() + CLOCK_ERROR_MS));
  }
  github.budget.pace = workspace.settings;
}
