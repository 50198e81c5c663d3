import { closeIssue, editIssue } from "../model/issues.ts";
import { mergePull, openPull, reopenPull } from "../model/pulls.ts";
import { commitOnBranch, createRef, deleteRef, mergeBranch, updateRef } from "../model/refs.ts";
import { unprocessable } from "../model/refusal.ts";
import { findRepo } from "../model/repositories.ts";
import type { Caller, PullRequest, Repo } from "../model/types.ts";
import type { Mutations } from "./inputs.ts";
import { type Arguments, gitNode, lookUp, type RefNode, refNode, rejectOthers } from "./resolvers.ts";

const repoAt = (caller: Caller, id: string) => lookUp<Repo>(caller, id, "Repository");
const pullAt = (caller: Caller, id: string) => lookUp<PullRequest>(caller, id, "PullRequest");

function committableBranch(caller: Caller, { id, repositoryNameWithOwner, branchName }: Arguments) {
  if (!id && !(repositoryNameWithOwner && branchName)) {
    throw unprocessable("Either id, or both repositoryNameWithOwner and branchName, must be given");
  }
  const { repo, name } = id
    ? lookUp<RefNode>(caller, id, "Ref")
    : { repo: findRepo(caller, repositoryNameWithOwner), name: String(branchName) };
  return { repo, branch: name.replace(/^refs\/heads\//, "") };
}

export const gitMutations: Mutations = {
  createCommitOnBranch(caller, { branch: target, expectedHeadOid, message, fileChanges }) {
    const { repo, branch } = committableBranch(caller, target);
    const changes: Arguments[] = [...(fileChanges?.additions ?? []), ...(fileChanges?.deletions ?? [])];
    const files = Object.fromEntries(
      changes.map(({ path, contents }) => [
        path,
        contents === undefined ? null : Buffer.from(contents, "base64"),
      ]),
    );
    if (Object.keys(files).length < changes.length)
      throw unprocessable("Paths in fileChanges must be unique");
    const text = [message.headline, message.body].filter(Boolean).join("\n\n");
    const oid = commitOnBranch(caller, repo, branch, { message: text, files, expectedHead: expectedHeadOid });
    return { commit: gitNode(repo, oid), ref: refNode(repo, `refs/heads/${branch}`) };
  },
  createRef(caller, { repositoryId, name, oid }) {
    const repo = repoAt(caller, repositoryId);
    createRef(caller, repo, name, oid);
    return { ref: refNode(repo, name) };
  },
  updateRef(caller, { refId, oid, force }) {
    const ref = lookUp<RefNode>(caller, refId, "Ref");
    updateRef(caller, ref.repo, ref.name, oid, force);
    return { ref };
  },
  deleteRef(caller, { refId }) {
    const { repo, name } = lookUp<RefNode>(caller, refId, "Ref");
    deleteRef(caller, repo, name);
    return {};
  },
  mergeBranch(caller, { repositoryId, base, head, commitMessage }) {
    const repo = repoAt(caller, repositoryId);
    return { mergeCommit: gitNode(repo, mergeBranch(caller, repo, base, head, commitMessage)) };
  },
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
  closePullRequest(caller, { pullRequestId }) {
    const pullRequest = pullAt(caller, pullRequestId);
    closeIssue(caller, pullRequest);
    return { pullRequest };
  },
  mergePullRequest(caller, { pullRequestId, mergeMethod, commitHeadline, commitBody, expectedHeadOid }) {
    const pullRequest = pullAt(caller, pullRequestId);
    const method = mergeMethod?.toLowerCase();
    mergePull(caller, pullRequest, {
      method,
      title: commitHeadline,
      message: commitBody,
      expectedHead: expectedHeadOid,
    });
    return { pullRequest, actor: caller.account };
  },
};
