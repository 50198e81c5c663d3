import { compare, reaches } from "../git/history.ts";
import { authorize } from "./access.ts";
import { branchTip, findHead } from "./commits.ts";
import { openIssue, reopenIssue } from "./issues.ts";
import { openPulls, pointAtHead } from "./pull-state.ts";
import { forbidden, invalid, unprocessable } from "./refusal.ts";
import type { Caller, PullRequest, Repo } from "./types.ts";

export interface NewPull {
  title: string;
  body?: string | null;
  /** A branch, or `owner:branch` for a fork's. */
  head: string;
  base: string;
  draft?: boolean | null;
}

const withoutPrefix = (branch: string) => branch.replace(/^refs\/heads\//, "");

export function openPull(caller: Caller, repo: Repo, fields: NewPull): PullRequest {
  const { repo: headRepo, branch: head } = findHead(caller.world, repo, withoutPrefix(fields.head));
  authorize(caller, repo, headRepo === repo ? "write" : "read");
  if (caller.via === "actions" && !repo.settings.workflowsMayOpenPullRequests) {
    throw forbidden("GitHub Actions is not permitted to create or approve pull requests.");
  }
  const base = withoutPrefix(fields.base);
  const [headOid, baseOid] = [headRepo && branchTip(headRepo, head), branchTip(repo, base)];
  if (!headRepo || !headOid) throw invalid("PullRequest", "head", "Head ref must be a branch", "invalid");
  if (!baseOid) throw invalid("PullRequest", "base", "Base ref must be a branch", "invalid");
  if (
    openPulls(repo).some(({ pull }) => pull.headRepo === headRepo && pull.head === head && pull.base === base)
  ) {
    throw invalid(
      "PullRequest",
      "head",
      `A pull request already exists for ${headRepo.owner.login}:${head}.`,
    );
  }
  if (compare(repo.git, baseOid, headOid).ahead.length === 0) {
    throw invalid("PullRequest", "head", `No commits between ${base} and ${head}`);
  }
  const pull = { headRepo, head, headOid, base, baseOid, draft: fields.draft ?? false, approvedBy: [] };
  const request = openIssue(caller, repo, fields, pull) as PullRequest;
  pointAtHead(request, headOid);
  return request;
}

export function reopenPull(caller: Caller, request: PullRequest): void {
  authorize(caller, request.repo, "triage", request.author);
  const { pull } = request;
  const tip = branchTip(pull.headRepo, pull.head);
  const { git } = request.repo;
  const base = branchTip(request.repo, pull.base);
  // A branch that was force-pushed while it was closed, or that has nothing new, keeps it closed.
  if (pull.merge || !tip || !base || !reaches(git, tip, pull.headOid) || reaches(git, base, tip))
    throw invalid("PullRequest", "state", "state cannot be changed.");
  pointAtHead(request, tip);
  reopenIssue(caller, request);
}

export function approvePull(caller: Caller, { repo, pull, author }: PullRequest): void {
  authorize(caller, repo, "write");
  if (caller.account === author) throw unprocessable("Can not approve your own pull request");
  pull.approvedBy = [...new Set([...pull.approvedBy, caller.account])];
  repo.advanceMerges();
}
