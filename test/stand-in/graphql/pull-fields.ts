import { timestamp, timestampOrNull } from "../clock.ts";
import { queueEntryOf } from "../model/merge-queue.ts";
import { mergeable, mergeState } from "../model/merges.ts";
import { closingIssues, pullState } from "../model/pull-state.ts";
import type { PullRequest } from "../model/types.ts";
import { changeStatus, describeChange } from "../shapes/git.ts";
import { pullChanges } from "../shapes/pulls.ts";
import { connection } from "./connections.ts";
import { threadFields } from "./issue-fields.ts";
import { gitNode, type Resolvers, refNode, rejectOthers } from "./resolvers.ts";

const changeTypes = { added: "ADDED", removed: "DELETED", modified: "MODIFIED" };

export function queueEntryNode(request: PullRequest) {
  const { repo, pull } = request;
  const entry = queueEntryOf(request);
  const queue = repo.queue.filter((other) => other.request.pull.base === pull.base);
  return (
    entry && {
      pullRequest: request,
      position: queue.indexOf(entry) + 1,
      baseCommit: gitNode(repo, entry.group?.baseOid),
      headCommit: gitNode(repo, entry.group?.headOid),
    }
  );
}

const PullRequestFields: Resolvers<PullRequest> = {
  ...threadFields,
  state: (request) => pullState(request).toUpperCase(),
  isDraft: ({ pull }) => pull.draft,
  merged: ({ pull }) => pull.merge !== undefined,
  mergedAt: ({ pull }) => timestampOrNull(pull.merge?.at),
  mergedBy: ({ pull }) => pull.merge?.by,
  mergeCommit: ({ repo, pull }) => gitNode(repo, pull.merge?.oid),
  mergeable(request, _, caller) {
    const known = mergeable(caller, request);
    return known === undefined ? "UNKNOWN" : known ? "MERGEABLE" : "CONFLICTING";
  },
  mergeStateStatus: (request) => mergeState(request).toUpperCase(),
  autoMergeRequest: ({ pull: { autoMerge } }) =>
    autoMerge && {
      enabledAt: timestamp(autoMerge.at),
      enabledBy: autoMerge.by.account,
      mergeMethod: autoMerge.method.toUpperCase(),
    },
  isMergeQueueEnabled: ({ repo, pull }) => repo.protections.get(pull.base)?.mergeQueue !== undefined,
  isInMergeQueue: (request) => queueEntryOf(request) !== undefined,
  mergeQueueEntry: queueEntryNode,
  isCrossRepository: ({ repo, pull }) => pull.headRepo !== repo,
  headRefName: ({ pull }) => pull.head,
  headRefOid: ({ pull }) => pull.headOid,
  headRef: ({ pull }) => refNode(pull.headRepo, `refs/heads/${pull.head}`),
  headRepository: ({ pull }) => pull.headRepo,
  headRepositoryOwner: ({ pull }) => pull.headRepo.owner,
  baseRefName: ({ pull }) => pull.base,
  baseRefOid: ({ pull }) => pull.baseOid,
  baseRef: ({ repo, pull }) => refNode(repo, `refs/heads/${pull.base}`),
  baseRepository: ({ repo }) => repo,
  closingIssuesReferences(request, { userLinkedOnly, orderBy, ...page }) {
    rejectOthers("closingIssuesReferences", { userLinkedOnly, orderBy });
    return connection(closingIssues(request), page);
  },
  changedFiles: ({ repo, pull }) => pullChanges(repo, pull).files.length,
  files({ repo, pull }, page, { world }) {
    const files = pullChanges(repo, pull).files.map((change) => ({
      path: change.path,
      changeType: changeTypes[changeStatus(change)],
      additions: () => describeChange(repo, change).additions,
      deletions: () => describeChange(repo, change).deletions,
    }));
    return connection(files.slice(0, world.limits.pullFiles), page);
  },
  commits({ repo, pull }, page) {
    const commits = pullChanges(repo, pull).commits.map((oid) => ({ commit: gitNode(repo, oid) }));
    return connection(commits, page);
  },
};

export const pullTypes = { PullRequest: PullRequestFields };
