import { compare, reaches } from "../git/history.ts";
import { mergeTrees } from "../git/merge.ts";
import { NO_COMMIT } from "../git/objects.ts";
import { type RefChange, readCommit } from "../git/store.ts";
import type { Files } from "../options.ts";
import { closedBy } from "../text/references.ts";
import { announcePush } from "../webhooks/payloads.ts";
import { authorize } from "./access.ts";
import { fullName } from "./addresses.ts";
import { branchTip, findCommit, writeCommit, writeFiles } from "./commits.ts";
import { checkPush } from "./protection.ts";
import { closeIssuesNumbered, followBranch } from "./pull-state.ts";
import { found, Refusal, UntypedRefusal, unprocessable } from "./refusal.ts";
import { maintainerOf } from "./tokens.ts";
import type { Caller, Repo } from "./types.ts";
import type { World } from "./world.ts";

const MALFORMED_REF = /[\p{Cc} ~^:?*[\\]|\.\.|@\{|\/[/.]|\.lock(\/|$)|[/.]$/u;

export function createRef(caller: Caller, repo: Repo, name: string, oid: string): void {
  checkCreation(caller, repo, name, oid);
  moveRef(caller, repo, name, oid);
}

export function updateRef(caller: Caller, repo: Repo, name: string, oid: string, force = false): void {
  checkChange(caller, repo, name, oid, force);
  if (oid !== repo.git.refs.get(name)) moveRef(caller, repo, name, oid);
}

export function deleteRef(caller: Caller, repo: Repo, name: string): void {
  checkChange(caller, repo, name, undefined, false);
  moveRef(caller, repo, name, undefined);
}

interface RefUpdate {
  name: string;
  beforeOid?: string | null;
  afterOid: string;
  force?: boolean | null;
}

/** All of them or none. The zero id stands for a ref that does not exist. */
export function updateRefs(caller: Caller, repo: Repo, updates: RefUpdate[]): void {
  authorize(caller, repo, "write");
  const moves = updates.map(({ name, beforeOid, afterOid, force }) => {
    const before = repo.git.refs.get(name);
    if (beforeOid && beforeOid !== (before ?? NO_COMMIT)) throw new UntypedRefusal();
    const after = afterOid === NO_COMMIT ? undefined : afterOid;
    if (after && !before) checkCreation(caller, repo, name, after);
    else checkChange(caller, repo, name, after, force ?? false);
    return { name, before, after };
  });
  for (const { name, before, after } of moves) if (after !== before) moveRef(caller, repo, name, after);
}

export function commitOnBranch(
  caller: Caller,
  repo: Repo,
  branch: string,
  change: { message: string; files: Files; expectedHead?: string; byGitHub?: boolean },
): string {
  authorize(caller, repo, "write");
  const head = found(branchTip(repo, branch), `Could not resolve to a branch named '${branch}'.`);
  if (change.expectedHead !== undefined && change.expectedHead !== head) throw staleHead(change.expectedHead);
  const oid = writeCommit(caller, repo, writeFiles(repo, head, change.files), [head], change.message, {
    byGitHub: change.byGitHub ?? caller.via !== "user",
  });
  updateRef(caller, repo, `refs/heads/${branch}`, oid);
  return oid;
}

/** The merge commit, or undefined if the base has the head already. */
export function mergeBranch(caller: Caller, repo: Repo, base: string, head: string, message?: string) {
  authorize(caller, repo, "write");
  const branch = base.replace(/^refs\/heads\//, "");
  const ours = found(branchTip(repo, branch), "No such base.");
  const theirs = found(findCommit(repo, head), "No such head.");
  if (reaches(repo.git, ours, theirs)) return undefined;
  const tree = mergeTrees(repo.git, ours, theirs);
  if (!tree)
    throw new Refusal(409, "UNPROCESSABLE", "Merge conflict", {
      graphqlMessage: 'Failed to merge: "Merge conflict"',
    });
  const oid = writeCommit(caller, repo, tree, [ours, theirs], message ?? `Merge ${head} into ${branch}`, {
    byGitHub: true,
  });
  updateRef(caller, repo, `refs/heads/${branch}`, oid);
  return oid;
}

/** Moves a ref with no question asked, and lets everything follow that a push sets off. */
export function moveRef(caller: Caller, repo: Repo, name: string, after: string | undefined): void {
  const before = repo.git.refs.get(name);
  if (!repo.git.setRef(name, after)) throw staleHead(String(before));
  afterPush(caller, repo, { name, before, after });
}

/** What plain git did to a repository on disk counts as pushes by a maintainer. */
export function noticeOutsidePushes(world: World, repo: Repo): void {
  for (const change of repo.git.refresh()) afterPush(maintainerOf(world), repo, change);
}

function afterPush(caller: Caller, repo: Repo, change: RefChange): void {
  const { name, before, after } = change;
  if (!/^refs\/(heads|tags)\//.test(name)) return;
  const isDefault = name === `refs/heads/${repo.defaultBranch}`;
  const start = before ?? (isDefault ? undefined : branchTip(repo, repo.defaultBranch));
  const pushed = after ? compare(repo.git, start, after) : undefined;
  announcePush(caller, repo, change, pushed);
  if (name.startsWith("refs/heads/")) followBranch(caller, repo, name.slice("refs/heads/".length), after);
  for (const oid of pushed?.ahead ?? []) {
    const { message, author } = readCommit(repo.git, oid);
    if (!repo.texts.some(({ where }) => where === oid)) {
      repo.texts.push({ source: "commit", where: oid, author: author.name, text: message });
    }
    if (isDefault) closeIssuesNumbered(caller, repo, closedBy(message, "plain", fullName(repo)), oid);
  }
  repo.advanceMerges();
}

const staleHead = (expected: string) =>
  new Refusal(
    409,
    "STALE_DATA",
    `Expected branch to point to "${expected}" but it did not.  Pull and try again.`,
  );

function checkTarget(repo: Repo, name: string, oid: string): void {
  if (name.startsWith("refs/pull/")) throw unprocessable("refs/pull/* is read-only.");
  if (repo.git.read(oid)?.type !== "commit") throw unprocessable("Object does not exist");
}

function checkCreation(caller: Caller, repo: Repo, name: string, oid: string): void {
  authorize(caller, repo, "write");
  if (!/^refs\/[^/]+\/./.test(name) || MALFORMED_REF.test(name)) {
    throw unprocessable(`${name} is not a valid ref name.`);
  }
  if (repo.git.refs.has(name)) {
    const graphqlMessage = `A ref named "${name}" already exists in the repository.`;
    throw unprocessable("Reference already exists", { graphqlMessage });
  }
  const clashes = (other: string) => other.startsWith(`${name}/`) || name.startsWith(`${other}/`);
  if ([...repo.git.refs.keys()].some(clashes)) throw unprocessable("Reference update failed");
  checkTarget(repo, name, oid);
}

/** With no `oid`, the change is a deletion. */
function checkChange(
  caller: Caller,
  repo: Repo,
  name: string,
  oid: string | undefined,
  force: boolean,
): void {
  authorize(caller, repo, "write");
  const before = repo.git.refs.get(name);
  if (!before) throw unprocessable("Reference does not exist");
  if (oid) checkTarget(repo, name, oid);
  const rewrites = oid !== undefined && !reaches(repo.git, oid, before);
  checkPush(caller, repo, name.replace(/^refs\/heads\//, ""), oid, rewrites && force);
  if (rewrites && !force) throw unprocessable("Update is not a fast forward");
  if (!oid && name === `refs/heads/${repo.defaultBranch}`)
    throw unprocessable("Cannot delete the default branch");
}
