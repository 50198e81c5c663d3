import { timestamp } from "../clock.ts";
import { ancestry, compare, pathHistory } from "../git/history.ts";
import { entryType, isBinary, type Signature } from "../git/objects.ts";
import { readBlob, readCommit } from "../git/store.ts";
import { findEntry, type PathEntry, walkTree } from "../git/trees.ts";
import { commitPage, gitNodeId } from "../model/addresses.ts";
import { findHeadCommit, signer } from "../model/commits.ts";
import { found } from "../model/refusal.ts";
import { isTooNew } from "../model/replicas.ts";
import type { Repo } from "../model/types.ts";
import type { World } from "../model/world.ts";
import { checkSuites } from "./check-fields.ts";
import { connection } from "./connections.ts";
import { pullConnection } from "./listings.ts";
import {
  type Arguments,
  type GitNode,
  gitNode,
  type RefNode,
  type Resolvers,
  rejectOthers,
} from "./resolvers.ts";
import { ruleFields } from "./rule-fields.ts";

/** In a list of refs, the name is what follows the prefix that was asked for. */
const prefixOf = ({ name, prefix }: RefNode & { prefix?: string }) =>
  prefix ?? `${name.split("/", 2).join("/")}/`;

const commits = (repo: Repo, oids: string[], page: Arguments) =>
  connection(
    oids.map((oid) => gitNode(repo, oid)),
    page,
  );

const Ref: Resolvers<RefNode> = {
  ...ruleFields,
  id: ({ repo, name }) => gitNodeId("REF", repo, name),
  prefix: prefixOf,
  name: (ref) => ref.name.slice(prefixOf(ref).length),
  repository: ({ repo }) => repo,
  target: ({ repo, name }) => gitNode(repo, repo.git.refs.get(name)),
  associatedPullRequests: ({ repo, name }, args, caller) =>
    pullConnection(caller, repo.parent ?? repo, {
      ...args,
      headRepo: repo,
      headRefName: name.replace("refs/heads/", ""),
    }),
  compare({ repo, name }, { headRef }, caller) {
    const oid = isTooNew(caller, headRef) ? undefined : findHeadCommit(caller.world, repo, headRef);
    const head = found(oid, `Could not resolve head ref '${headRef}'.`);
    const base = repo.git.refs.get(name);
    const { ahead, behindBy, status } = compare(repo.git, base, head);
    return {
      aheadBy: ahead.length,
      behindBy,
      status: status.toUpperCase(),
      baseTarget: gitNode(repo, base),
      headTarget: gitNode(repo, head),
      commits: (page: Arguments) => commits(repo, ahead, page),
    };
  },
};

const objectFields = (prefix: "C" | "T" | "B"): Resolvers<GitNode> => ({
  id: ({ repo, oid }) => gitNodeId(prefix, repo, oid),
  oid: ({ oid }) => oid,
  abbreviatedOid: ({ oid }) => oid.slice(0, 7),
  repository: ({ repo }) => repo,
});

const commitOf = ({ repo, oid }: GitNode) => readCommit(repo.git, oid);

const gitActor = (world: World, by: Signature) => ({
  ...by,
  date: timestamp(by.at),
  user: signer(world, by),
});

/** The pull request that merged the commit, and the open ones that hold it. */
const pullsWith = (repo: Repo, oid: string) =>
  repo.pulls.filter(
    ({ pull, state }) =>
      pull.merge?.oid === oid ||
      ((pull.merge || state === "open") && compare(repo.git, pull.baseOid, pull.headOid).ahead.includes(oid)),
  );

const Commit: Resolvers<GitNode> = {
  ...objectFields("C"),
  url: ({ repo, oid }, _, { world }) => commitPage(world, repo, oid),
  message: (node) => commitOf(node).message,
  messageHeadline: (node) => commitOf(node).message.split("\n", 1)[0],
  messageBody: (node) => commitOf(node).message.replace(/^.*\n*/, ""),
  authoredDate: (node) => timestamp(commitOf(node).author.at),
  committedDate: (node) => timestamp(commitOf(node).committer.at),
  author: (node, _, { world }) => gitActor(world, commitOf(node).author),
  committer: (node, _, { world }) => gitActor(world, commitOf(node).committer),
  signature: (node, _, { world }) =>
    world.signedCommits.has(node.oid)
      ? {
          kind: "GpgSignature",
          isValid: true,
          state: "VALID",
          wasSignedByGitHub: true,
          email: commitOf(node).committer.email,
          signer: world.account("web-flow"),
        }
      : null,
  committedViaWeb: ({ oid }, _, { world }) => world.signedCommits.has(oid),
  associatedPullRequests: ({ repo, oid }, { orderBy, ...page }) => {
    rejectOthers("Commit.associatedPullRequests", { orderBy: orderBy?.direction === "DESC" });
    return connection(pullsWith(repo, oid), page);
  },
  tree: (node) => gitNode(node.repo, commitOf(node).tree),
  parents: (node, page) => commits(node.repo, commitOf(node).parents, page),
  checkSuites,
  file(node, { path }) {
    const entry = findEntry(node.repo.git, commitOf(node).tree, path);
    return { ...found(entry, `Could not resolve file for path '${path}'.`), repo: node.repo };
  },
  history({ repo, oid }, { path, since, until, author, ...page }) {
    rejectOthers("Commit.history", { author });
    const inTime = (path ? pathHistory(repo.git, oid, path) : ancestry(repo.git, oid)).filter((id) => {
      const { at } = readCommit(repo.git, id).committer;
      return !(at < Date.parse(since)) && !(at > Date.parse(until));
    });
    return commits(repo, inTime, page);
  },
};

const Tree: Resolvers<GitNode> = {
  ...objectFields("T"),
  entries: ({ repo, oid, path }) =>
    [...walkTree(repo.git, oid, false, path)].map((entry) => ({ ...entry, repo })),
};

const TreeEntry: Resolvers<PathEntry & { repo: Repo }> = {
  name: ({ name }) => name,
  path: ({ path }) => path,
  oid: ({ oid }) => oid,
  type: entryType,
  mode: ({ mode }) => Number.parseInt(mode, 8),
  size: (entry) => (entryType(entry) === "blob" ? entry.repo.git.blobSize(entry.oid) : 0),
  repository: ({ repo }) => repo,
  // A blob is not read until one of its fields needs it.
  object: ({ repo, oid, path, ...entry }) =>
    entryType({ ...entry, oid }) === "blob" ? { kind: "Blob", repo, oid, path } : gitNode(repo, oid, path),
};

const bytesOf = ({ repo, oid }: GitNode) => readBlob(repo.git, oid);

const Blob: Resolvers<GitNode> = {
  ...objectFields("B"),
  byteSize: ({ repo, oid }) => repo.git.blobSize(oid),
  isBinary: (node) => isBinary(bytesOf(node)),
  isTruncated: (node, _, { world }) => bytesOf(node).length > world.limits.blobTextBytes,
  text: (node, _, { world }) =>
    isBinary(bytesOf(node)) ? null : bytesOf(node).toString("utf8", 0, world.limits.blobTextBytes),
};

export const gitTypes = { Ref, Commit, Tree, TreeEntry, Blob };
