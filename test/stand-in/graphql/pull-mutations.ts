import { disableAutoMerge, enableAutoMerge } from "../model/auto-merge.ts";
import { closeIssue, editIssue } from "../model/issues.ts";
import { enqueuePull } from "../model/merge-queue.ts";
import { checkHead, type MergeOptions, mergePull } from "../model/merges.ts";
import { openPull, reopenPull } from "../model/pulls.ts";
import type { Caller, PullRequest } from "../model/types.ts";
import { type Mutations, repoAt } from "./inputs.ts";
import { queueEntryNode } from "./pull-fields.ts";
import { type Arguments, lookUp, rejectOthers } from "./resolvers.ts";

const pullAt = (caller: Caller, id: string) => lookUp<PullRequest>(caller, id, "PullRequest");

const mergeOptions = ({
  mergeMethod,
  commitHeadline,
  commitBody,
  expectedHeadOid,
}: Arguments): MergeOptions => ({
  method: mergeMethod?.toLowerCase(),
  title: commitHeadline,
  message: commitBody,
  expectedHead: expectedHeadOid,
});

/** A mutation that does one thing to a pull request, and gives it back. */
const onPull =
  (act: (caller: Caller, request: PullRequest, options: MergeOptions) => unknown) =>
  (caller: Caller, input: Arguments) => {
    const pullRequest = pullAt(caller, input.pullRequestId);
    act(caller, pullRequest, mergeOptions(input));
    return { pullRequest, actor: caller.account };
  };

export const pullMutations: Mutations = {
  createPullRequest(
    caller,
    { repositoryId, baseRefName: base, headRefName, headRepositoryId, title, body, draft },
  ) {
    const owner =
      headRepositoryId && !headRefName.includes(":") && repoAt(caller, headRepositoryId).owner.login;
    const head = owner ? `${owner}:${headRefName}` : headRefName;
    return {
      pullRequest: openPull(caller, repoAt(caller, repositoryId), { title, body, draft, base, head }),
    };
  },
  updatePullRequest(caller, { pullRequestId, title, body, state, ...others }) {
    rejectOthers("updatePullRequest", others);
    const pullRequest = pullAt(caller, pullRequestId);
    editIssue(caller, pullRequest, { title, body });
    if (state === "CLOSED") closeIssue(caller, pullRequest);
    if (state === "OPEN") reopenPull(caller, pullRequest);
    return { pullRequest, actor: caller.account };
  },
  closePullRequest: onPull((caller, request) => closeIssue(caller, request)),
  reopenPullRequest: onPull(reopenPull),
  mergePullRequest: onPull(mergePull),
  enablePullRequestAutoMerge: onPull(enableAutoMerge),
  disablePullRequestAutoMerge: onPull(disableAutoMerge),
  enqueuePullRequest(caller, { pullRequestId, expectedHeadOid, ...others }) {
    rejectOthers("enqueuePullRequest", others);
    const request = pullAt(caller, pullRequestId);
    checkHead(request, expectedHeadOid);
    enqueuePull(caller, request);
    return { mergeQueueEntry: queueEntryNode(request) };
  },
};
