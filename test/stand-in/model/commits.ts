import { wholeSeconds } from "../clock.ts";
import { resolveRevision } from "../git/history.ts";
import { entryType, FILE_MODE, type Signature } from "../git/objects.ts";
import { readCommit } from "../git/store.ts";
import { diffTrees, editTree, type FileChange, findEntry, type TreeEdits } from "../git/trees.ts";
import type { Files } from "../options.ts";
import { unprocessable } from "./refusal.ts";
import type { Account, Caller, Repo } from "./types.ts";
import type { World } from "./world.ts";

const GITHUB = { name: "GitHub", email: "noreply@github.com" };

export const branchTip = (repo: Repo, branch: string): string | undefined =>
  repo.git.refs.get(`refs/heads/${branch}`);

export function findCommit(repo: Repo, revision: string): string | undefined {
  const oid = resolveRevision(repo.git, revision, repo.defaultBranch);
  return oid && repo.git.read(oid)?.type === "commit" ? oid : undefined;
}

/** Also takes `owner:branch`, for a branch of a fork. */
export function findHead(world: World, repo: Repo, head: string): { repo?: Repo; branch: string } {
  const [branch = "", ...rest] = head.split(":").reverse();
  const owner = rest.at(-1)?.toLowerCase() ?? repo.owner.login.toLowerCase();
  const network = [repo, ...world.repos.filter(({ parent }) => parent === repo)];
  return { repo: network.find((member) => member.owner.login.toLowerCase() === owner), branch };
}

export function findHeadCommit(world: World, base: Repo, head: string): string | undefined {
  const { repo, branch } = findHead(world, base, head);
  return repo && findCommit(repo, branch);
}

export const treeOf = (repo: Repo, commit: string | undefined): string | undefined =>
  commit && readCommit(repo.git, commit).tree;

export const changesBetween = (repo: Repo, from: string | undefined, to: string): FileChange[] =>
  diffTrees(repo.git, treeOf(repo, from), treeOf(repo, to));

/** The tree of `parent` with these files changed. */
export function writeFiles(repo: Repo, parent: string | undefined, files: Files): string {
  const { git } = repo;
  const tree = treeOf(repo, parent);
  const edits: TreeEdits = new Map();
  for (const [path, content] of Object.entries(files)) {
    if (path.split("/").some((name) => ["", ".", "..", ".git"].includes(name.toLowerCase()))) {
      throw unprocessable(`The path \`${path}\` contains a malformed path component`);
    }
    const old = tree === undefined ? undefined : findEntry(git, tree, path);
    if (content === null) {
      if (!old)
        throw unprocessable(
          `A path was requested for deletion which does not exist as of commit oid \`${parent}\``,
        );
      edits.set(path, undefined);
    } else {
      const mode = old && entryType(old) === "blob" ? old.mode : FILE_MODE;
      edits.set(path, { mode, oid: git.write({ type: "blob", bytes: Buffer.from(content) }) });
    }
  }
  return editTree(git, tree, edits);
}

export const identityOf = ({ world, account }: Pick<Caller, "world" | "account">): Signature => ({
  name: account.login,
  email: `${account.login}@users.noreply.example.com`,
  at: wholeSeconds(world.clock.now()),
});

export interface Authorship {
  /** Default: the caller. */
  author?: Signature;
  committer?: Signature;
  /** GitHub is the committer, and signs it. */
  byGitHub?: boolean;
}

export function writeCommit(
  caller: Pick<Caller, "world" | "account">,
  repo: Repo,
  tree: string,
  parents: string[],
  message: string,
  authorship: Authorship = {},
): string {
  const own = identityOf(caller);
  const { byGitHub, author = own, committer = byGitHub ? { ...own, ...GITHUB } : own } = authorship;
  const oid = repo.git.write({
    type: "commit",
    tree,
    parents,
    author,
    committer,
    message: message.trimEnd(),
  });
  if (byGitHub) caller.world.signedCommits.add(oid);
  caller.world.noteBirth("Commit", oid);
  return oid;
}

/** The account that a commit names. Whoever makes a commit can name anyone. */
export const signer = (world: World, { name }: Signature): Account | undefined =>
  world.accounts.get(name.toLowerCase());
