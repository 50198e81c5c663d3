import { entryType } from "../git/objects.ts";
import { readBlob } from "../git/store.ts";
import { findEntry, type PathEntry, walkTree } from "../git/trees.ts";
import { authorize } from "../model/access.ts";
import { repoApi, repoPage } from "../model/addresses.ts";
import { findCommit, treeOf } from "../model/commits.ts";
import { commitOnBranch } from "../model/refs.ts";
import { found, Refusal, unprocessable } from "../model/refusal.ts";
import { isTooNew } from "../model/replicas.ts";
import { commitJson, encodePath } from "../shapes/git.ts";
import { created, ok, type RestRequest, route } from "./route.ts";

const contentTypes = { blob: "file", tree: "dir", commit: "submodule" };

function entryAt(request: RestRequest, revision: string): PathEntry | undefined {
  const { repo } = request;
  const tree = treeOf(repo, findCommit(repo, revision));
  if (!tree) throw new Refusal(404, "NOT_FOUND", `No commit found for the ref ${revision}`);
  return findEntry(repo.git, tree, request.param("path"));
}

function entryJson({ world, repo }: RestRequest, revision: string, entry: PathEntry) {
  const type = entryType(entry);
  const [ref, path] = [encodePath(revision), encodePath(entry.path)];
  const self = `${repoApi(world, repo)}/contents/${path}?ref=${ref}`;
  const git = `${repoApi(world, repo)}/git/${type}s/${entry.oid}`;
  const html = `${repoPage(world, repo)}/${type}/${ref}/${path}`;
  return {
    type: contentTypes[type],
    name: entry.name,
    path: entry.path,
    sha: entry.oid,
    size: type === "blob" ? repo.git.blobSize(entry.oid) : 0,
    url: self,
    git_url: git,
    html_url: html,
    download_url: type === "blob" ? `${repoPage(world, repo)}/raw/${ref}/${path}` : null,
    _links: { self, git, html },
  };
}

/** GitHub breaks base64 into lines. */
export const base64Lines = (bytes: Buffer): string => bytes.toString("base64").replace(/.{1,60}/g, "$&\n");

function commitFile(request: RestRequest, content: Buffer | null) {
  const { caller, world, repo, body } = request;
  authorize(caller, repo, "write");
  const [branch, path] = [body.branch ?? repo.defaultBranch, request.param("path")];
  const old = content ? entryAt(request, branch) : found(entryAt(request, branch));
  if (old && !body.sha) throw unprocessable('Invalid request.\n\n"sha" wasn\'t supplied.');
  if (old && old.oid !== body.sha) throw new Refusal(409, "STALE_DATA", `${path} does not match ${body.sha}`);
  try {
    const sha = commitOnBranch(caller, repo, branch, { message: body.message, files: { [path]: content } });
    const entry = entryAt(request, sha);
    const { commit, html_url, parents } = commitJson(world, repo, sha);
    const reply = {
      content: entry ? entryJson(request, branch, entry) : null,
      commit: { sha, html_url, parents, ...commit },
    };
    return old ? ok(reply) : created(reply);
  } catch (error) {
    const breaksRule = error instanceof Refusal && error.type.endsWith("RULE_VIOLATION");
    throw breaksRule ? new Refusal(409, error.type, error.message) : error;
  }
}

export const contentRoutes = [
  route("repos/get-content", "GET ~/contents/{path}", (request) => {
    const { world, repo } = request;
    const revision = request.query("ref") ?? repo.defaultBranch;
    const entry = found(isTooNew(request.caller, revision) ? null : entryAt(request, revision));
    if (entryType(entry) === "tree") {
      const children = [...walkTree(repo.git, entry.oid, false, entry.path)].slice(
        0,
        world.limits.folderEntries,
      );
      return ok(children.map((child) => entryJson(request, revision, child)));
    }
    const bytes = readBlob(repo.git, entry.oid);
    if (request.wantsRaw) return ok(bytes);
    const isInline = bytes.length <= world.limits.inlineContentBytes;
    const content = isInline
      ? { encoding: "base64", content: base64Lines(bytes) }
      : { encoding: "none", content: "" };
    return ok({ ...entryJson(request, revision, entry), ...content });
  }),
  route("repos/create-or-update-file-contents", "PUT ~/contents/{path}", (request) =>
    commitFile(request, Buffer.from(request.body.content, "base64")),
  ),
  route("repos/delete-file", "DELETE ~/contents/{path}", (request) => commitFile(request, null)),
];
