import { type Divergence, readBranch, readDivergence } from "../../github/branches.ts";
import type { GitHub } from "../../github/client.ts";
import { readCommit } from "../../github/commit-files.ts";
import { ignoring } from "../../github/errors.ts";
import { type QueueEntry, queueEntryOf, readQueuedPulls } from "../../github/merge-queue.ts";
import { Missing, untilFound } from "../../github/new-objects.ts";
import { findPullAt, type MergedPull, type Pull, readPull, readPullsMergedBy } from "../../github/pulls.ts";

export interface Push {
  branch: string;
  /** Absent if the push made the branch. */
  before: string | undefined;
  after: string;
  defaultBranch: string;
  /** Someone asked for the check of `after` to be run again. */
  rerun?: boolean;
}

/** A commit to judge, and what to judge it against. */
export interface Subject {
  kind: "default branch" | "branch" | "pull" | "queue";
  oid: string;
  /** The commit before it on the default branch. Elsewhere, the merge base. */
  baseOid: string | undefined;
  divergence?: Divergence | undefined;
  /** The pull requests whose work it holds. */
  pulls: Pull[];
  /** Those that a push to the default branch has merged. */
  landed?: MergedPull[];
}

/** On the default branch, against the commit before. Elsewhere, as its pull request or as one would be. */
export async function subjectOfPush(github: GitHub, push: Push): Promise<Subject | undefined> {
  const { branch, before, after: oid, defaultBranch } = push;
  const entry = queueEntryOf(branch);
  if (entry) return subjectOfQueue(github, entry, oid);
  // The event does not name a fork's pull request, and its branch could be taken for one of ours.
  const rechecked = push.rerun && (await findPullAt(github, oid));
  if (rechecked) return subjectOfPull(github, rechecked);
  if (branch === defaultBranch) {
    // The event names both commits, so they can come with the run's first request.
    const commits = [oid, before].map((each) => each && readCommit(github, each));
    const [landed] = await Promise.all([readPullsMergedBy(github, before, oid), ...commits]);
    return { kind: "default branch", oid, baseOid: before, pulls: [], landed };
  }
  const number = (await readBranch(github, branch))?.pulls.find(({ state }) => state === "OPEN")?.number;
  if (number) return subjectOfPull(github, number);
  return { kind: "branch", pulls: [], ...(await against(github, defaultBranch, oid)) };
}

/** There is none once the pull request has been closed. */
export async function subjectOfPull(github: GitHub, number: number): Promise<Subject | undefined> {
  const pull = await untilFound(github, () => readPull(github, number));
  if (!pull) throw new Missing(`the pull request #${number}`);
  if (!pull.isOpen) return undefined;
  return { kind: "pull", pulls: [pull], ...(await against(github, pull.baseOid, pull.headOid)) };
}

/** The entries ahead are judged with it, since the queue may merge them all on the strength of this one check. */
async function subjectOfQueue(github: GitHub, entry: QueueEntry, oid: string): Promise<Subject> {
  const [numbers, base] = await Promise.all([readQueuedPulls(github, entry), readBranch(github, entry.base)]);
  const [pulls, ends] = await Promise.all([
    Promise.all(numbers.map((number) => readPull(github, number))),
    against(github, base?.oid ?? entry.onto, oid),
  ]);
  return { kind: "queue", pulls: pulls.filter((pull) => pull !== undefined), ...ends };
}

async function against(
  github: GitHub,
  base: string,
  oid: string,
): Promise<Pick<Subject, "oid" | "baseOid" | "divergence">> {
  const compare = (): Promise<Divergence | undefined> =>
    readDivergence(github, base, oid).catch(ignoring("not-found"));
  // GitHub says the same of a commit that is too new as of branches that share no history.
  let divergence = await compare();
  if (!divergence && !(await readCommit(github, oid))) throw new Missing(`the commit ${oid}`);
  divergence ??= await untilFound(github, compare);
  return { oid, baseOid: divergence?.mergeBase, divergence };
}
