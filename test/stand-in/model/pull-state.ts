import { reaches } from "../git/history.ts";
import { closedBy } from "../text/references.ts";
import { announceIssue } from "../webhooks/payloads.ts";
import { fullName } from "./addresses.ts";
import { branchTip } from "./commits.ts";
import { changeState, touch } from "./issues.ts";
import type { Caller, Issue, PullRequest, Repo } from "./types.ts";

export const isPull = (issue: Issue): issue is PullRequest => issue.pull !== undefined;

export const openPulls = (repo: Repo): PullRequest[] => repo.pulls.filter(({ state }) => state === "open");

export const pullState = ({ pull, state }: PullRequest): string => (pull.merge ? "merged" : state);

/** Closing keywords count only in a pull request into the default branch. */
export function closingIssues({ repo, pull, body }: PullRequest): Issue[] {
  return pull.base === repo.defaultBranch
    ? issuesNumbered(repo, closedBy(body, "markdown", fullName(repo)))
    : [];
}

export function closeIssuesNumbered(caller: Caller, repo: Repo, numbers: number[], oid: string): void {
  for (const issue of issuesNumbered(repo, numbers)) changeState(caller, issue, "completed", { repo, oid });
}

const issuesNumbered = (repo: Repo, numbers: number[]): Issue[] =>
  numbers.flatMap((number) => repo.issues.get(number) ?? []).filter((issue) => !issue.pull);

export function markMerged(caller: Caller, request: PullRequest, oid: string): void {
  request.pull.merge = { oid, at: caller.world.clock.now(), by: caller.account };
  changeState(caller, request, "completed");
  for (const issue of closingIssues(request)) changeState(caller, issue, "completed", request);
}

export function pointAtHead({ repo, number, pull }: PullRequest, oid: string): void {
  pull.headOid = oid;
  pull.baseOid = branchTip(repo, pull.base) ?? pull.baseOid;
  repo.git.setRef(`refs/pull/${number}/head`, oid);
}

/** What a moved or deleted branch does to the open pull requests from it and into it. */
export function followBranch(caller: Caller, repo: Repo, branch: string, tip: string | undefined): void {
  for (const request of [...openPulls(repo), ...(repo.parent ? openPulls(repo.parent) : [])]) {
    const { pull } = request;
    const isHead = pull.headRepo === repo && pull.head === branch;
    if (!isHead && !(request.repo === repo && pull.base === branch)) continue;
    if (!tip) changeState(caller, request, "completed");
    else if (isHead) {
      const before = pull.headOid;
      pointAtHead(request, tip);
      touch(caller, request);
      announceIssue(caller, request, "synchronize", { before, after: tip });
    } else if (reaches(repo.git, tip, pull.headOid)) markMerged(caller, request, tip);
  }
}
