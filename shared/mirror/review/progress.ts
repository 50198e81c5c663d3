import { type BranchTip, listBranches } from "../../github/branches.ts";
import type { GitHub } from "../../github/client.ts";
import { settle } from "../../github/commit-files.ts";
import { GitHubError } from "../../github/errors.ts";
import type { MergedPull } from "../../github/pulls.ts";
import { type Repository, readRepository } from "../../github/repository.ts";
import { BRANCH_FOLDER } from "../../pending/branch-name.ts";
import { type Progress, progressBetween } from "../../pending/overlay.ts";
import { replay } from "../../pending/replay.ts";
import type { Workspace } from "../../plan/workspace.ts";
import { observePending } from "../observe/pending.ts";
import { type Branch, openBranch } from "../observe/snapshot.ts";
import { inOrderGiven, type Pending } from "../pending/pending.ts";
import { readCommandBranch, readPullEntries } from "../pending/read-branches.ts";

/** What every review is set against. It travels with the review's first request. */
export interface Backdrop {
  repository: Repository;
  /** The branches of pending commands. */
  tips: BranchTip[];
}

export async function readBackdrop(github: GitHub): Promise<Backdrop> {
  const [repository, tips] = await Promise.all([readRepository(github), listBranches(github, BRANCH_FOLDER)]);
  return { repository, tips };
}

export async function openMain(github: GitHub, { repository }: Backdrop): Promise<Branch> {
  if (!repository.defaultBranch)
    throw new GitHubError("uncertain", "GitHub did not give the default branch.");
  const { name, target } = repository.defaultBranch;
  return openBranch(github, repository.name, name, target);
}

/** It costs no request unless commands are pending. */
export async function readProgress(
  github: GitHub,
  backdrop: Backdrop,
): Promise<{ pending?: Pending; progress: Progress }> {
  if (backdrop.tips.length === 0) return { progress: new Map() };
  const main = await openMain(github, backdrop);
  const pending = await observePending(github, main, backdrop.tips);
  return { pending, progress: progressBetween(main.workspace, pending.accepted) };
}

/** The progress that counted before a push to the default branch, which may have brought it into the file. */
export async function readProgressBefore(
  github: GitHub,
  backdrop: Backdrop,
  before: Workspace,
  merged: MergedPull[],
): Promise<Progress> {
  const ours = merged.filter(({ branch }) => branch.startsWith(BRANCH_FOLDER));
  const found = await Promise.all([
    ...ours.map(({ number }) => readPullEntries(github, number)),
    ...backdrop.tips.map(async (tip) => readCommandBranch(github, await openMain(github, backdrop), tip)),
  ]);
  const entries = inOrderGiven(found.flatMap((each) => each.entries));
  return settle(() => progressBetween(before, replay(before, entries).accepted));
}
