import { commitOnBranch, createRef, deleteRef, mergeBranch, updateRef, updateRefs } from "../model/refs.ts";
import { unprocessable } from "../model/refusal.ts";
import { findRepo } from "../model/repositories.ts";
import type { Caller } from "../model/types.ts";
import { type Mutations, repoAt } from "./inputs.ts";
import { type Arguments, gitNode, lookUp, type RefNode, refNode } from "./resolvers.ts";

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
    const oid = commitOnBranch(caller, repo, branch, {
      message: text,
      files,
      expectedHead: expectedHeadOid,
      byGitHub: true,
    });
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
  updateRefs(caller, { repositoryId, refUpdates }) {
    updateRefs(caller, repoAt(caller, repositoryId), refUpdates);
    return {};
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
};
