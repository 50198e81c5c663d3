import { compare } from "../git/history.ts";
import { entryType } from "../git/objects.ts";
import { readCommit } from "../git/store.ts";
import { findEntry, walkTree } from "../git/trees.ts";
import { gitNodeId, repoApi, repoPage } from "../model/addresses.ts";
import { changesBetween, findCommit, findHeadCommit, treeOf } from "../model/commits.ts";
import { createRef, deleteRef, updateRef } from "../model/refs.ts";
import { found, unprocessable } from "../model/refusal.ts";
import { isTooNew } from "../model/replicas.ts";
import { commitJson, encodePath, fileChangeJson, refJson } from "../shapes/git.ts";
import { base64Lines } from "./content-routes.ts";
import { created, noContent, ok, type RestRequest, route } from "./route.ts";

const refIn = (request: RestRequest) => `refs/${request.param("ref")}`;

export function commitIn(request: RestRequest): string {
  const oid = findCommit(request.repo, request.param("ref"));
  if (!oid || isTooNew(request.caller, request.param("ref")))
    throw unprocessable(`No commit found for SHA: ${request.param("ref")}`);
  return oid;
}

function filesJson({ world, repo }: RestRequest, from: string | undefined, to: string) {
  const changes = changesBetween(repo, from, to).slice(0, world.limits.compareFiles);
  return changes.map((change) => fileChangeJson(world, repo, to, change));
}

export function treeJson(request: RestRequest, expression = request.param("tree_sha")) {
  const { world, repo } = request;
  const [revision = "", ...path] = expression.split(":");
  found(!isTooNew(request.caller, revision) || null);
  const commit = findCommit(repo, revision);
  const { oid } = found(findEntry(repo.git, treeOf(repo, commit) ?? revision, path.join(":")));
  found(repo.git.read(oid)?.type === "tree" || null);

  const api = `${repoApi(world, repo)}/git`;
  const tree: object[] = [];
  let bytes = 0;
  let truncated = false;
  // Any value of `recursive` switches it on, even "false".
  for (const entry of walkTree(repo.git, oid, request.query("recursive") !== undefined)) {
    const type = entryType(entry);
    const size = type === "blob" ? repo.git.blobSize(entry.oid) : undefined;
    const url = type === "commit" ? undefined : `${api}/${type}s/${entry.oid}`;
    // GitHub does not say what its 7 MB measure. This is the length of the entry's line in `git ls-tree`.
    bytes += 54 + entry.path.length;
    truncated = tree.length >= world.limits.treeEntries || bytes > world.limits.treeBytes;
    if (truncated) break;
    tree.push({ path: entry.path, mode: entry.mode.padStart(6, "0"), type, sha: entry.oid, size, url });
  }
  const sha = path.length > 0 ? oid : (commit ?? oid);
  return { sha, url: `${api}/trees/${sha}`, tree, truncated };
}

function comparisonJson(request: RestRequest) {
  const { world, repo } = request;
  const range = request.param("basehead");
  const [base, head] = range
    .split("...")
    .map((end) => (isTooNew(request.caller, end) ? undefined : findHeadCommit(world, repo, end)));
  const { ahead, behindBy, mergeBase, status } = compare(repo.git, found(base), found(head));
  const page = `${repoPage(world, repo)}/compare/${encodePath(range)}`;
  const shape = (oid: string) => commitJson(world, repo, oid);
  const isPaged = request.query("per_page") ?? request.query("page");
  return {
    url: `${repoApi(world, repo)}/compare/${encodePath(range)}`,
    ...{ html_url: page, permalink_url: page, diff_url: `${page}.diff`, patch_url: `${page}.patch` },
    base_commit: shape(found(base)),
    merge_base_commit: shape(found(mergeBase)),
    status,
    ahead_by: ahead.length,
    behind_by: behindBy,
    total_commits: ahead.length,
    commits: isPaged ? request.page(ahead, (_, oid) => shape(oid)).body : ahead.slice(-250).map(shape),
    files: Number(request.query("page")) > 1 ? [] : filesJson(request, mergeBase, found(head)),
  };
}

export const gitRoutes = [
  route("git/get-tree", "GET ~/git/trees/{tree_sha}", (request) => ok(treeJson(request))),
  route("git/get-blob", "GET ~/git/blobs/{file_sha}", (request) => {
    const { world, repo } = request;
    const sha = request.param("file_sha");
    const object = repo.git.read(sha);
    const { bytes } = found(object?.type === "blob" ? object : null);
    if (request.wantsRaw) return ok(bytes);
    const [node_id, url] = [gitNodeId("B", repo, sha), `${repoApi(world, repo)}/git/blobs/${sha}`];
    return ok({ sha, node_id, url, size: bytes.length, encoding: "base64", content: base64Lines(bytes) });
  }),
  route("git/get-ref", "GET ~/git/ref/{ref}", (request) => {
    found(request.repo.git.refs.get(refIn(request)));
    return ok(refJson(request.world, request.repo, refIn(request)));
  }),
  route("git/list-matching-refs", "GET ~/git/matching-refs/{ref}", (request) => {
    const names = [...request.repo.git.refs.keys()].filter((name) => name.startsWith(refIn(request)));
    return ok(names.sort().map((name) => refJson(request.world, request.repo, name)));
  }),
  route("git/create-ref", "POST ~/git/refs", ({ caller, world, repo, body }) => {
    createRef(caller, repo, body.ref, body.sha);
    return created(refJson(world, repo, body.ref));
  }),
  route("git/update-ref", "PATCH ~/git/refs/{ref}", (request) => {
    const { caller, world, repo, body } = request;
    updateRef(caller, repo, refIn(request), body.sha, body.force);
    return ok(refJson(world, repo, refIn(request)));
  }),
  route("git/delete-ref", "DELETE ~/git/refs/{ref}", (request) => {
    deleteRef(request.caller, request.repo, refIn(request));
    return noContent;
  }),
  route("repos/compare-commits-with-basehead", "GET ~/compare/{basehead}", (request) =>
    ok(comparisonJson(request)),
  ),
  route("repos/get-commit", "GET ~/commits/{ref}", (request) => {
    const { world, repo } = request;
    const oid = commitIn(request);
    return ok({
      ...commitJson(world, repo, oid),
      files: filesJson(request, readCommit(repo.git, oid).parents[0], oid),
    });
  }),
];
