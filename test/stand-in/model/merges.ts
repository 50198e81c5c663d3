import { compare } from "../git/history.ts";
import { mergeTrees } from "../git/merge.ts";
import { readCommit } from "../git/store.ts";
import { authorize } from "./access.ts";
import { branchTip, identityOf, writeCommit } from "./commits.ts";
import { protectionFor, refuseViolations, unmetRules } from "./protection.ts";
import { markMerged } from "./pull-state.ts";
import { moveRef } from "./refs.ts";
import { Refusal } from "./refusal.ts";
import type { Caller, MergeMethod, PullRequest } from "./types.ts";

export interface MergeOptions {
  method?: MergeMethod;
  title?: string;
  message?: string;
  expectedHead?: string;
}

function hasConflict({ repo, pull }: PullRequest): boolean {
  const base = branchTip(repo, pull.base);
  return !base || !mergeTrees(repo.git, base, pull.headOid);
}

/** Undefined while GitHub is still working it out. */
export const mergeable = (caller: Caller, request: PullRequest): boolean | undefined =>
  request.state !== "open" || caller.world.faults.strike("mergeable-unknown", caller.request)
    ? undefined
    : !hasConflict(request);

export function mergeState(request: PullRequest): "dirty" | "blocked" | "clean" {
  if (hasConflict(request)) return "dirty";
  return request.pull.draft || unmetRules(request).length > 0 ? "blocked" : "clean";
}

export function checkHead({ pull }: PullRequest, expectedHead: string | null | undefined): void {
  if ((expectedHead ?? pull.headOid) !== pull.headOid)
    throw new Refusal(409, "UNPROCESSABLE", "Head branch was modified. Review and try the merge again.");
}

export function mergePull(caller: Caller, request: PullRequest, options: MergeOptions = {}): string {
  const { repo, pull } = request;
  authorize(caller, repo, "write");
  checkHead(request, options.expectedHead);
  const base = branchTip(repo, pull.base);
  const oid = base && request.state === "open" && !pull.draft && writeMerge(caller, request, base, options);
  if (!oid) throw new Refusal(405, "UNPROCESSABLE", "Pull Request is not mergeable");
  const rules = protectionFor(caller, repo, pull.base);
  const queue = rules?.mergeQueue ? ["Changes must be made through the merge queue"] : [];
  if (rules) refuseViolations(rules, pull.base, [...unmetRules(request), ...queue], 405);
  landMerge(caller, request, oid);
  return oid;
}

export function landMerge(caller: Caller, request: PullRequest, oid: string): void {
  const { repo, pull } = request;
  markMerged(caller, request, oid);
  moveRef(caller, repo, `refs/heads/${pull.base}`, oid);
  if (repo.settings.deleteBranchOnMerge && pull.headRepo === repo && !repo.protections.has(pull.head))
    moveRef(caller, repo, `refs/heads/${pull.head}`, undefined);
}

/** Writes the commits that put the pull request on `base`, and gives the last, or nothing if they conflict. */
export function writeMerge(
  caller: Caller,
  request: PullRequest,
  base: string,
  { method = "merge", ...given }: MergeOptions,
): string | undefined {
  const { repo, pull, number } = request;
  const own = compare(repo.git, base, pull.headOid).ahead.filter(
    (oid) => readCommit(repo.git, oid).parents.length === 1,
  );
  if (method === "rebase") return rebase(caller, request, base, own);
  const tree = mergeTrees(repo.git, base, pull.headOid);
  if (!tree) return undefined;

  const squash = method === "squash";
  const [title, body] = squash
    ? squashMessage(request, own)
    : [`Merge pull request #${number} from ${pull.headRepo.owner.login}/${pull.head}`, request.title];
  const message = `${given.title ?? title}\n\n${given.message ?? body}`;
  const author = identityOf({ world: caller.world, account: squash ? request.author : caller.account });
  const parents = squash ? [base] : [base, pull.headOid];
  return writeCommit(caller, repo, tree, parents, message, { author, byGitHub: true });
}

/** GitHub's default: a single commit keeps its message, and several are listed under the title. */
function squashMessage({ repo, title, number }: PullRequest, oids: string[]): [string, string] {
  const messages = oids.map((oid) => readCommit(repo.git, oid).message);
  if (messages.length !== 1)
    return [`${title} (#${number})`, messages.map((text) => `* ${text}`).join("\n\n")];
  const [headline, ...rest] = messages.join().split("\n");
  return [`${headline} (#${number})`, rest.join("\n").trim()];
}

/** Each commit keeps its author and message, gets a new committer and loses its signature. Empty ones go. */
function rebase(caller: Caller, { repo }: PullRequest, base: string, oids: string[]): string | undefined {
  let tip = base;
  for (const oid of oids) {
    const { parents, message, author } = readCommit(repo.git, oid);
    const tree = mergeTrees(repo.git, tip, oid, parents[0]);
    if (!tree) return undefined;
    if (tree === readCommit(repo.git, tip).tree) continue;
    tip = writeCommit(caller, repo, tree, [tip], message, { author });
    // GitHub never reuses a commit, and here only its time could tell the two apart.
    const committer = { ...identityOf(caller), at: identityOf(caller).at + 1000 };
    if (tip === oid) tip = writeCommit(caller, repo, tree, parents, message, { author, committer });
  }
  return tip;
}
