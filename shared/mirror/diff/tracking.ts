import type { Burst } from "../../github/budget.ts";
import { cursorFor } from "./cursor.ts";
import { diffIssue } from "./issue.ts";
import type { Mirror } from "./mirror.ts";
import type { Change } from "./state.ts";

/** A marker has room for so many bursts of this account's, and a third as many for each of two others. */
export const MAX_BURSTS = 60;

/**
 * The tracking issues. Whenever they change they also hand the count of writes on to later runs, and
 * if this one `isFinished` they move their cursors to now.
 */
export function diffTracking(mirror: Mirror, isFinished: boolean): Change[] {
  const { roots, spending, viewer, partial, now } = mirror;
  return roots.flatMap((root, index) => {
    const ledger = index === 0 ? mirror.ledger : {};
    const cursor = isFinished ? cursorFor(mirror, root, spending?.bursts.at(-1)?.[1] ?? now) : undefined;
    const atMs = Math.max(root.issue?.marker.cursor?.atMs ?? 0, partial?.isCursorOld ? now : 0);
    const changes = diffIssue(mirror, root, { ...ledger, cursor: cursor && { ...cursor, atMs } });
    if (!spending) return changes;
    const recorded = Object.entries(root.issue?.marker.spent ?? {});
    const isRecorded = recorded.some(
      ([account, bursts]) => account === viewer && bursts.at(-1)?.[0] === spending.bursts.at(-1)?.[0],
    );
    if (changes.length === 0 && (isRecorded || index > 0 || !spending.worthRecording)) return [];
    const others = recorded
      .filter(([account]) => account !== viewer)
      .map(([account, bursts]) => [account, since(spending.sinceMs, bursts).slice(-MAX_BURSTS / 3)] as const)
      .filter(([, bursts]) => bursts.length > 0);
    const spent = Object.fromEntries([[viewer, spending.bursts.slice(-MAX_BURSTS)], ...others.slice(0, 2)]);
    return diffIssue(mirror, root, { ...ledger, spent, cursor });
  });
}

const since = (timeMs: number, bursts: Burst[]): Burst[] => bursts.filter(([, end]) => end > timeMs);
