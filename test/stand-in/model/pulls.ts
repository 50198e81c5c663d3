import { compare } from "../git/history.ts";
import { mergeTrees } from "../git/merge.ts";
import { readCommit } from "../git/store.ts";
import { authorize } from "./access.ts";
import { branchTip, findHead, writeCommit } from "./commits.ts";
import { openIssue, reopenIssue } from "./issues.ts";
import { markMerged, openPulls, pointAtHead } from "./pull-state.ts";
import { moveRef } from "./refs.ts";
import { forbidden, invalid, Refusal, Unimplemented } from "./refusal.ts";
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
  const pull = { headRepo, head, headOid, base, baseOid, draft: fields.draft ?? false };
  const request = openIssue(caller, repo, fields, pull) as PullRequest;
  pointAtHead(request, headOid);
  return request;
}

export function reopenPull(caller: Caller, request: PullRequest): void {
  authorize(caller, request.repo, "triage", request.author);
  const { pull } = request;
  const tip = branchTip(pull.headRepo, pull.head);
  if (pull.merge || !tip) throw invalid("PullRequest", "state", "state cannot be changed.");
  pointAtHead(request, tip);
  reopenIssue(caller, request);
}

export interface MergeOptions {
  method?: string;
  title?: string;
  message?: string;
  expectedHead?: string;
}

export function mergePull(caller: Caller, request: PullRequest, options: MergeOptions = {}): string {
  const { repo, pull, number } = request;
  authorize(caller, repo, "write");
  if (options.method === "rebase") throw new Unimplemented("merging by rebase");
  if ((options.expectedHead ?? pull.headOid) !== pull.headOid) {
    throw new Refusal(409, "UNPROCESSABLE", "Head branch was modified. Review and try the merge again.");
  }
  const base = branchTip(repo, pull.base);
  const tree = base && request.state === "open" && !pull.draft && mergeTrees(repo.git, base, pull.headOid);
  if (!tree) throw new Refusal(405, "UNPROCESSABLE", "Pull Request is not mergeable");

  const squash = options.method === "squash";
  const commits = compare(repo.git, base, pull.headOid).ahead.map((oid) => readCommit(repo.git, oid));
  const [title, body] = squash
    ? [`${request.title} (#${number})`, commits.map(({ message }) => `* ${message}`).join("\n\n")]
    : [`Merge pull request #${number} from ${pull.headRepo.owner.login}/${pull.head}`, request.title];
  const message = `${options.title ?? title}\n\n${options.message ?? body}`;
  const oid = writeCommit(caller, repo, tree, squash ? [base] : [base, pull.headOid], message);
  markMerged(caller, request, oid);
  moveRef(caller, repo, `refs/heads/${pull.base}`, oid);
  return oid;
}
