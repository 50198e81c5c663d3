import { untie } from "./adopted.ts";
import { diffDispatches } from "./dispatch.ts";
import { detachRefused } from "./guests.ts";
import { diffIssue, diffLeftover, diffNotice, withLook } from "./issue.ts";
import { deleteSpentLabels, labelsToCreate } from "./labels.ts";
import { diffLinks, diffOrder, diffParents, diffStaleLinks } from "./links.ts";
import { type Mirror, mirrorOf, missingNodes } from "./mirror.ts";
import { firstIssues, newIssues, newTrackingIssues } from "./new-issues.ts";
import { diffAwaited } from "./outside.ts";
import { type Change, roomFor, type State } from "./state.ts";
import { diffTracking } from "./tracking.ts";
import { mostUsefulFirst, type Node } from "./tree.ts";

/** So few new issues, links or moves are taken for a command's doing, and go out at its pace. */
const SHORT_BACKLOG = 10;
/** Bulk work leaves so many of each minute's writes: enough to complete a step and free two others. */
export const KEPT_FOR_COMMANDS = 18;

/**
 * Each stage needs the results of those before it. In this order, a run that dies after any write
 * leaves nothing that the next cannot find.
 */
const STAGES: ((mirror: Mirror) => Change[])[] = [
  (mirror) => newTrackingIssues(mirror).slice(0, mirror.room.updates),
  (mirror) => firstIssues(mirror).slice(0, mirror.room.updates),
  (mirror) => updates(mirror).slice(0, mirror.room.updates),
  (mirror) => newIssues(mirror, roomForBacklog(mirror, missingNodes(mirror))),
  (mirror) => affordable(mirror, [...diffLinks(mirror, stepsOf(mirror)), ...diffParents(mirror)]),
  (mirror) => affordable(mirror, [...diffNodes(mirror, groupsOf(mirror)), ...diffOrder(mirror)]),
  (mirror) => diffDispatches(mirror).slice(0, mirror.room.updates),
  (mirror) => diffTracking(mirror, canVouch(mirror)).slice(0, mirror.room.tracking),
];

/** All that can be done now to make the issues match the plans, in order. Apply it, and ask again. */
export function diff(state: State): Change[] {
  const mirror = mirrorOf(state);
  for (const stage of STAGES) {
    const changes = stage(mirror);
    const labels = labelsToCreate(mirror, changes);
    if (changes.length > 0)
      return labels.length > 0 ? labels : changes.map((change) => withLook(mirror, change));
  }
  return [];
}

/** Whether anything is left to do, whatever the budget. */
export const isBehind = (state: State): boolean =>
  diff({ ...state, room: roomFor(1), spending: undefined }).length > 0;

/** Whether the plans have cursors, and only the tracking issues are left to see to. */
const canVouch = (mirror: Mirror): boolean =>
  mirror.prints !== undefined &&
  mirror.unanswered.size === 0 &&
  STAGES.slice(0, -1).every((stage) => stage({ ...mirror, room: roomFor(1) }).length === 0);

/** Whether there is more to do than a command or a small push would bring. */
export const isFarBehind = (mirror: Mirror): boolean =>
  missingNodes(mirror).length > SHORT_BACKLOG ||
  STAGES.some((stage) => stage({ ...mirror, room: roomFor(SHORT_BACKLOG + 1) }).length > SHORT_BACKLOG);

/** Changes to the issues that there are. */
function updates(mirror: Mirror): Change[] {
  // A plan's issues are found through its tracking issue, so that takes a new name first.
  const renamedOrRestored = mirror.roots.filter(
    ({ issue, plan }) => issue && (issue.marker.plan !== plan.name || issue.marker.retired),
  );
  const spent = deleteSpentLabels(mirror);
  if (spent.length > 0) return spent;
  const ties = untie(mirror);
  if (ties.length > 0) return ties;
  return [
    ...diffStaleLinks(mirror),
    ...detachRefused(mirror),
    ...mirror.notices.flatMap((notice) => diffNotice(mirror, notice)),
    ...diffNodes(mirror, [...renamedOrRestored, ...stepsOf(mirror)]),
    ...mirror.leftovers.flatMap((leftover) => diffLeftover(mirror, leftover)),
    ...diffAwaited(mirror),
  ];
}

const roomForBacklog = ({ room }: Mirror, backlog: unknown[], kept = 0): number =>
  backlog.length > SHORT_BACKLOG ? room.backlog : Math.max(room.backlog, room.updates - kept);

/** Even a few links and moves may be the end of a long mirror, so they leave enough for the next command. */
const affordable = (mirror: Mirror, changes: Change[]): Change[] =>
  changes.slice(0, roomForBacklog(mirror, changes, KEPT_FOR_COMMANDS));

const diffNodes = (mirror: Mirror, nodes: Node[]): Change[] =>
  nodes.flatMap((node) => diffIssue(mirror, node));

const stepsOf = ({ nodes, unanswered }: Mirror): Node[] =>
  mostUsefulFirst(
    nodes.filter(({ kind, issue }) => kind === "step" && !(issue && unanswered.has(issue.number))),
  );

const groupsOf = ({ nodes }: Mirror): Node[] => nodes.filter(({ kind }) => kind === "group");
