import type { Issue } from "./types.ts";

const openCount = (issues: Issue[]) => issues.filter(({ state }) => state === "open").length;

export function subIssuesSummary({ subIssues }: Issue) {
  const total = subIssues.length;
  const completed = total - openCount(subIssues);
  return { total, completed, percentCompleted: total && Math.floor((100 * completed) / total) };
}

export const dependenciesSummary = ({ blockedBy, blocking }: Issue) => ({
  blockedBy: openCount(blockedBy),
  blocking: openCount(blocking),
  totalBlockedBy: blockedBy.length,
  totalBlocking: blocking.length,
});
