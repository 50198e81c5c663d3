import type { Burst } from "../../github/budget.ts";
import { diffIssue } from "./issue.ts";
import type { Mirror } from "./mirror.ts";
import type { Change } from "./state.ts";

/** A marker has room for so many bursts of this account's, and a third as many for each of two others. */
export const MAX_BURSTS = 60;

/** The tracking issues, which also hand the count of writes on to later runs whenever they change. */
export function diffTracking(mirror: Mirror): Change[] {
  const { roots, spending, viewer } = mirror;
  return roots.flatMap((root, index) => {
    const ledger = index === 0 ? mirror.ledger : {};
    const changes = diffIssue(mirror, root, ledger);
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
    return diffIssue(mirror, root, { ...ledger, spent });
  });
}

const since = (timeMs: number, bursts: Burst[]): Burst[] => bursts.filter(([, end]) => end > timeMs);
