import { reaches } from "../git/history.ts";
import { closedBy } from "../text/references.ts";
import { announceIssue } from "../webhooks/payloads.ts";
import { fullName } from "./addresses.ts";
import { branchTip } from "./commits.ts";
import { changeState, touch } from "./issues.ts";
import { recordEvent } from "./timeline.ts";
import type { Caller, Issue, PullRequest, Repo, TimelineEvent } from "./types.ts";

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
  for (const issue of issuesNumbered(repo, numbers)) closeByKeyword(caller, issue, { repo, oid });
}

function closeByKeyword(caller: Caller, issue: Issue, closer: TimelineEvent["closer"]): void {
  const { faults, clock } = caller.world;
  const close = () => changeState(caller, issue, "completed", closer);
  if (faults.strike("late-closing")) void clock.sleep(faults.closingMs).then(close);
  else close();
}

const issuesNumbered = (repo: Repo, numbers: number[]): Issue[] =>
  numbers.flatMap((number) => repo.issues.get(number) ?? []).filter((issue) => !issue.pull);

export function markMerged(caller: Caller, request: PullRequest, oid: string): void {
  request.pull.merge = { oid, at: caller.world.clock.now(), by: caller.account };
  recordEvent(caller, request, "MergedEvent", { closer: { repo: request.repo, oid } });
  changeState(caller, request, "completed");
  for (const issue of closingIssues(request)) closeByKeyword(caller, issue, request);
}

export function pointAtHead({ repo, number, pull }: PullRequest, oid: string): void {
  pull.headOid = oid;
  pull.baseOid = branchTip(repo, pull.base) ?? pull.baseOid;
  repo.git.setRef(`refs/pull/${number}/head`, oid);
}

/** What a moved or deleted branch does to the open pull requests from it and into it. One left with no commits closes. */
export function followBranch(caller: Caller, repo: Repo, branch: string, tip: string | undefined): void {
  for (const request of [...openPulls(repo), ...(repo.parent ? openPulls(repo.parent) : [])]) {
    const { pull } = request;
    const isHead = pull.headRepo === repo && pull.head === branch;
    if (!isHead && !(request.repo === repo && pull.base === branch)) continue;
    if (!tip) {
      changeState(caller, request, "completed");
      if (isHead) recordEvent(caller, request, "HeadRefDeletedEvent");
    } else if (isHead) {
      const before = pull.headOid;
      pointAtHead(request, tip);
      touch(caller, request);
      announceIssue(caller, request, "synchronize", { before, after: tip });
      if (reaches(repo.git, pull.baseOid, tip)) changeState(caller, request, "completed");
    } else if (reaches(repo.git, tip, pull.headOid)) markMerged(caller, request, tip);
  }
}
