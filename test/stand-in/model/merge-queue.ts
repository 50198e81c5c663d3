import { announceIssue, announceMergeGroup } from "../webhooks/payloads.ts";
import { authorize } from "./access.ts";
import { branchTip } from "./commits.ts";
import { landMerge, mergeState, writeMerge } from "./merges.ts";
import { unmetChecks, unmetRules } from "./protection.ts";
import { moveRef } from "./refs.ts";
import { unprocessable } from "./refusal.ts";
import type { Caller, PullRequest, QueueEntry, Repo } from "./types.ts";

export const queueEntryOf = (request: PullRequest): QueueEntry | undefined =>
  request.repo.queue.find((entry) => entry.request === request);

export function enqueuePull(caller: Caller, request: PullRequest): void {
  const { repo, pull } = request;
  authorize(caller, repo, "write");
  if (!repo.protections.get(pull.base)?.mergeQueue)
    throw unprocessable("No merge queue found for this branch");
  if (queueEntryOf(request)) throw unprocessable("Pull request is already in the queue");
  if (request.state !== "open" || mergeState(request) !== "clean")
    throw unprocessable(`Pull request ${unmetRules(request).join(" ") || "is not mergeable"}`);
  addToQueue(caller, request);
  repo.advanceMerges();
}

/** The queue acts under its own name. For a workflow's token, what it does starts no workflow either. */
export function addToQueue(caller: Caller, request: PullRequest): void {
  const account = caller.world.account("github-merge-queue[bot]");
  request.repo.queue.push({ request, headOid: request.pull.headOid, by: { ...caller, account } });
  announceIssue(caller, request, "enqueued");
}

function dequeue(request: PullRequest, reason: "MANUAL" | "MERGE" | "MERGE_CONFLICT" | "CI_FAILURE") {
  const entry = queueEntryOf(request);
  if (!entry) return;
  request.repo.queue.splice(request.repo.queue.indexOf(entry), 1);
  destroyGroup(entry, reason === "MERGE" ? "merged" : "dequeued");
  announceIssue(entry.by, request, "dequeued", { reason });
}

/** Takes one step, and says whether there was one to take. Each entry is built on the one before it. */
export function advanceQueue(repo: Repo): boolean {
  const tips = new Map<string, string>();
  for (const entry of repo.queue) {
    const { request, group, by } = entry;
    const { base } = request.pull;
    const rules = repo.protections.get(base);
    const baseOid = tips.get(base) ?? branchTip(repo, base);
    const isStale = request.state !== "open" || request.pull.headOid !== entry.headOid;
    if (isStale || !rules || !baseOid) dequeue(request, "MANUAL");
    else if (group?.baseOid !== baseOid) buildGroup(entry, baseOid);
    else {
      const unmet = unmetChecks(repo, rules, group.headOid);
      if (unmet.some(({ failed }) => failed)) dequeue(request, "CI_FAILURE");
      else if (unmet.length === 0 && !tips.has(base)) {
        landMerge(by, request, group.headOid);
        dequeue(request, "MERGE");
      } else {
        tips.set(base, group.headOid);
        continue;
      }
    }
    return true;
  }
  return false;
}

function buildGroup(entry: QueueEntry, baseOid: string): void {
  const { request, by } = entry;
  const { repo, pull, number } = request;
  destroyGroup(entry, "invalidated");
  const headOid = writeMerge(by, request, baseOid, { method: repo.protections.get(pull.base)?.mergeQueue });
  if (headOid) {
    entry.group = {
      ref: `refs/heads/gh-readonly-queue/${pull.base}/pr-${number}-${baseOid}`,
      baseOid,
      headOid,
    };
    moveRef(by, repo, entry.group.ref, headOid);
    announceMergeGroup(by, request, entry.group);
  } else dequeue(request, "MERGE_CONFLICT");
}

function destroyGroup(entry: QueueEntry, reason: "merged" | "invalidated" | "dequeued"): void {
  const { request, group, by } = entry;
  if (!group) return;
  entry.group = undefined;
  announceMergeGroup(by, request, group, reason);
  moveRef(by, request.repo, group.ref, undefined);
}
