import { wholeSeconds } from "../clock.ts";
import type { Signature } from "../git/objects.ts";
import { editTree, findEntry, type TreeEdits } from "../git/trees.ts";
import type { Body } from "../http/messages.ts";
import { authorize } from "../model/access.ts";
import { repoApi } from "../model/addresses.ts";
import { treeOf, writeCommit } from "../model/commits.ts";
import { found, unprocessable } from "../model/refusal.ts";
import { isTooNew } from "../model/replicas.ts";
import type { Repo } from "../model/types.ts";
import { gitCommitJson } from "../shapes/git.ts";
import { treeJson } from "./git-routes.ts";
import { created, ok, route } from "./route.ts";

function existing({ git }: Repo, oid: string, type: string): string {
  if (git.read(oid)?.type !== type) throw unprocessable(`${oid} is not a valid ${type}`);
  return oid;
}

function treeEdits(repo: Repo, base: string | undefined, entries: Body[]): TreeEdits {
  const edit = ({ path, mode, type = "blob", sha, content }: Body) => {
    if ((sha === undefined) === (content === undefined))
      throw unprocessable("Must supply either tree.sha or tree.content.");
    if (sha === null && !(base && findEntry(repo.git, base, path)))
      throw unprocessable("GitRPC::BadObjectState");
    if (sha === null) return undefined;
    const oid = sha ?? repo.git.write({ type: "blob", bytes: Buffer.from(content) });
    // A submodule's commit is in another repository.
    return { mode: mode.replace(/^0/, ""), oid: type === "commit" ? oid : existing(repo, oid, type) };
  };
  return new Map(entries.map((entry) => [entry.path, edit(entry)]));
}

export const gitObjectRoutes = [
  route("git/create-blob", "POST ~/git/blobs", ({ caller, world, repo, body }) => {
    authorize(caller, repo, "write");
    const bytes = Buffer.from(body.content, body.encoding === "base64" ? "base64" : "utf8");
    const sha = repo.git.write({ type: "blob", bytes });
    return created({ sha, url: `${repoApi(world, repo)}/git/blobs/${sha}` });
  }),
  route("git/create-tree", "POST ~/git/trees", (request) => {
    const { caller, repo, body } = request;
    authorize(caller, repo, "write");
    const given = body.base_tree;
    const base =
      given && existing(repo, repo.git.read(given)?.type === "commit" ? treeOf(repo, given) : given, "tree");
    return created(treeJson(request, editTree(repo.git, base, treeEdits(repo, base, body.tree))));
  }),
  // GitHub signs a bot's commit that names no author or committer.
  route("git/create-commit", "POST ~/git/commits", ({ caller, world, repo, body }) => {
    authorize(caller, repo, "write");
    const identity = (given?: Body): Signature | undefined =>
      given && {
        name: given.name,
        email: given.email,
        at: wholeSeconds(Date.parse(given.date) || world.clock.now()),
      };
    const [author, committer] = [identity(body.author), identity(body.committer ?? body.author)];
    const parents = (body.parents ?? []).map((oid: string) => existing(repo, oid, "commit"));
    const byGitHub = caller.via !== "user" && !committer && !body.signature;
    const tree = existing(repo, body.tree, "tree");
    const oid = writeCommit(caller, repo, tree, parents, body.message, { author, committer, byGitHub });
    return created(gitCommitJson(world, repo, oid));
  }),
  route("git/get-commit", "GET ~/git/commits/{commit_sha}", (request) => {
    const { caller, world, repo } = request;
    const oid = request.param("commit_sha");
    found((repo.git.read(oid)?.type === "commit" && !isTooNew(caller, oid)) || null);
    return ok(gitCommitJson(world, repo, oid));
  }),
];
