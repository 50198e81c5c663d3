import { structuredPatch } from "diff";
import { timestamp } from "../clock.ts";
import { isBinary, type Signature } from "../git/objects.ts";
import { readBlob, readCommit } from "../git/store.ts";
import type { FileChange } from "../git/trees.ts";
import { commitPage, gitNodeId, repoApi, repoPage } from "../model/addresses.ts";
import { signer } from "../model/commits.ts";
import type { Repo } from "../model/types.ts";
import type { World } from "../model/world.ts";
import { userJson } from "./accounts.ts";

export const encodePath = (path: string): string => path.split("/").map(encodeURIComponent).join("/");

export const changeStatus = ({ before, after }: FileChange): "added" | "removed" | "modified" =>
  before ? (after ? "modified" : "removed") : "added";

/** As on GitHub, a binary file or a very large change has no patch. */
export function describeChange({ git }: Repo, { path, before, after }: FileChange) {
  const [from, to] = [readBlob(git, before?.oid), readBlob(git, after?.oid)];
  const options = { context: 3, maxEditLength: 3000 };
  const isText = !isBinary(from) && !isBinary(to);
  const hunks = (isText && structuredPatch(path, path, `${from}`, `${to}`, "", "", options)?.hunks) || [];
  const lines = hunks.flatMap((hunk) => [
    `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
    ...hunk.lines,
  ]);
  const count = (sign: string) => lines.filter((line) => line.startsWith(sign)).length;
  return { additions: count("+"), deletions: count("-"), patch: lines.join("\n") || undefined };
}

export function fileChangeJson(world: World, repo: Repo, commit: string, change: FileChange) {
  const described = describeChange(repo, change);
  const path = encodePath(change.path);
  return {
    filename: change.path,
    sha: (change.after ?? change.before)?.oid,
    status: changeStatus(change),
    ...described,
    changes: described.additions + described.deletions,
    blob_url: `${repoPage(world, repo)}/blob/${commit}/${path}`,
    raw_url: `${repoPage(world, repo)}/raw/${commit}/${path}`,
    contents_url: `${repoApi(world, repo)}/contents/${path}?ref=${commit}`,
  };
}

export function commitJson(world: World, repo: Repo, sha: string) {
  const { author, committer, message, tree, parents } = readCommit(repo.git, sha);
  const api = repoApi(world, repo);
  const signature = ({ name, email, at }: Signature) => ({ name, email, date: timestamp(at) });
  const user = (by: Signature) => {
    const account = signer(world, by);
    return account ? userJson(world, account) : null;
  };
  return {
    sha,
    node_id: gitNodeId("C", repo, sha),
    url: `${api}/commits/${sha}`,
    html_url: commitPage(world, repo, sha),
    comments_url: `${api}/commits/${sha}/comments`,
    commit: {
      url: `${api}/git/commits/${sha}`,
      author: signature(author),
      committer: signature(committer),
      message,
      comment_count: 0,
      verification: verificationJson(world, sha, committer),
      tree: { sha: tree, url: `${api}/git/trees/${tree}` },
    },
    author: user(author),
    committer: user(committer),
    parents: parents.map((parent) => ({ sha: parent, url: `${api}/commits/${parent}` })),
  };
}

function verificationJson(world: World, oid: string, { at }: Signature) {
  return world.signedCommits.has(oid)
    ? { verified: true, reason: "valid", signature: "", payload: "", verified_at: timestamp(at) }
    : { verified: false, reason: "unsigned", signature: null, payload: null, verified_at: null };
}

/** As the routes under `git/` give it. */
export function gitCommitJson(world: World, repo: Repo, sha: string) {
  const { commit, node_id, html_url, parents } = commitJson(world, repo, sha);
  const linked = parents.map((parent) => ({ ...parent, html_url: commitPage(world, repo, parent.sha) }));
  return { ...commit, sha, node_id, html_url, parents: linked };
}

export function briefCommitJson(repo: Repo, id: string) {
  const { tree, message, author, committer } = readCommit(repo.git, id);
  return {
    id,
    tree_id: tree,
    message,
    timestamp: timestamp(committer.at),
    author: { name: author.name, email: author.email },
    committer: { name: committer.name, email: committer.email },
  };
}

export function refJson(world: World, repo: Repo, name: string) {
  const sha = repo.git.refs.get(name);
  return {
    ref: name,
    node_id: gitNodeId("REF", repo, name),
    url: `${repoApi(world, repo)}/git/${encodePath(name)}`,
    object: { type: "commit", sha, url: `${repoApi(world, repo)}/git/commits/${sha}` },
  };
}
