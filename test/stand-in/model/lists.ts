import { wholeSeconds } from "../clock.ts";
import { onlyReadable } from "./replicas.ts";
import type { Caller, Issue, IssueVersion, Repo } from "./types.ts";

export interface IssueQuery {
  kind?: Issue["kind"];
  states?: string[];
  /** An issue must carry one label from each group. */
  labels?: string[][];
  since?: string | null;
  creator?: string | null;
  sort?: string;
  descending?: boolean;
}

export interface Listed {
  issue: Issue;
  /** Its place in the order. */
  rank: [number, number];
}

/** A list that lags chooses and orders issues by an older version of each, but shows them as they are. */
export function listIssues(caller: Caller, repo: Repo, query: IssueQuery): Listed[] {
  const { faults, clock } = caller.world;
  const groups = (query.labels ?? []).map((names) => new Set(names.map((name) => name.toLowerCase())));
  const lags = faults.strike(groups.length > 0 ? "label-lag" : "list-lag", caller.request);
  const horizon = clock.now() - faults.lagMs;
  const since = query.since ? Date.parse(query.since) : 0;
  const sign = query.descending ? -1 : 1;

  const listed: Listed[] = [];
  for (const issue of onlyReadable(caller, repo.issues.values())) {
    const seen = lags ? issue.past.findLast(({ updatedAt }) => updatedAt <= horizon) : issue;
    if (!seen || wholeSeconds(seen.updatedAt) < since) continue;
    if ((query.kind && issue.kind !== query.kind) || !(issue.pull || repo.settings.hasIssues)) continue;
    if (query.states && !query.states.includes(seen.state)) continue;
    if (query.creator && issue.author.login.toLowerCase() !== query.creator.toLowerCase()) continue;
    if (!groups.every((names) => seen.labels.some(({ name }) => names.has(name.toLowerCase())))) continue;
    listed.push({ issue, rank: [sign * sortKey(issue, seen, query.sort), sign * issue.number] });
  }
  return listed.sort((a, b) => a.rank[0] - b.rank[0] || a.rank[1] - b.rank[1]);
}

function sortKey(issue: Issue, seen: IssueVersion, sort: string | undefined): number {
  if (sort === "comments") return issue.comments.length;
  return wholeSeconds(sort === "updated" ? seen.updatedAt : issue.createdAt);
}
