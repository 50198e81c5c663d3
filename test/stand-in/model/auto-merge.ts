import { announceIssue } from "../webhooks/payloads.ts";
import { authorize } from "./access.ts";
import { branchTip } from "./commits.ts";
import { addToQueue, advanceQueue } from "./merge-queue.ts";
import { checkHead, landMerge, type MergeOptions, mergeState, writeMerge } from "./merges.ts";
import { openPulls } from "./pull-state.ts";
import { unprocessable } from "./refusal.ts";
import type { Caller, PullRequest, Repo } from "./types.ts";

/** The repositories whose merges are being advanced, since each merge is a push that would start it again. */
const advancing = new WeakSet<Repo>();

export function enableAutoMerge(caller: Caller, request: PullRequest, options: MergeOptions = {}): void {
  const { repo, pull } = request;
  authorize(caller, repo, "write");
  checkHead(request, options.expectedHead);
  const rules = repo.protections.get(pull.base);
  const refuse = (why: string) => unprocessable(`Pull request ${why}`);
  if (!repo.settings.allowAutoMerge) throw refuse("Auto merge is not allowed for this repository");
  if (request.state !== "open") throw refuse("Pull request is closed");
  if (!rules) throw refuse("Protected branch rules not configured for this branch");
  if (!rules.mergeQueue && mergeState(request) === "clean") throw refuse("Pull request is in clean status");
  pull.autoMerge = { by: caller, method: options.method ?? "merge", at: caller.world.clock.now() };
  announceIssue(caller, request, "auto_merge_enabled");
  advanceMerges(repo);
}

export function disableAutoMerge(caller: Caller, request: PullRequest): void {
  authorize(caller, request.repo, "write", request.author);
  request.pull.autoMerge = undefined;
}

/** Does what GitHub does unasked after a check, a review or a push. */
export function advanceMerges(repo: Repo): void {
  if (repo.protections.size === 0 || advancing.has(repo)) return;
  advancing.add(repo);
  try {
    while (advanceQueue(repo) || openPulls(repo).some(autoMerge));
  } finally {
    advancing.delete(repo);
  }
}

/** The merge is the doing of whoever enabled it, so one that a workflow's token enabled starts no workflow. */
function autoMerge(request: PullRequest): boolean {
  const { repo, pull } = request;
  if (!pull.autoMerge || mergeState(request) !== "clean") return false;
  const { by, method } = pull.autoMerge;
  pull.autoMerge = undefined;
  if (repo.protections.get(pull.base)?.mergeQueue) {
    addToQueue(by, request);
    return true;
  }
  const oid = writeMerge(by, request, branchTip(repo, pull.base) ?? "", { method });
  if (oid) landMerge(by, request, oid);
  return true;
}
