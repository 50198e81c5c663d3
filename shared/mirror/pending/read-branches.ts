import { type BranchCommit, readCommitsAhead, readPullCommits } from "../../github/branch-commits.ts";
import type { BranchPull, BranchTip } from "../../github/branches.ts";
import type { GitHub } from "../../github/client.ts";
import { CommitFiles, readCommit } from "../../github/commit-files.ts";
import { GitHubError } from "../../github/errors.ts";
import { readPullState } from "../../github/pulls.ts";
import { type Entry, entriesIn } from "../../pending/entry.ts";
import { commandsBetween } from "../../pending/from-diff.ts";
import type { Files } from "../../plan/files.ts";
import { requestOfCommit } from "../../render/commit-message.ts";
import { readSnapshot } from "../observe/snapshot.ts";
import { hasRights } from "../observe/trust.ts";

/** A branch of pending commands, as it was found. */
export interface FoundBranch {
  name: string;
  oid: string;
  /** Its open pull request. */
  pull: BranchPull | undefined;
  /** The entries on it that no pull request has merged. */
  entries: Entry[];
  /** Those of them that were in a pull request which was closed. */
  closed: Closed | undefined;
  /** How many commits it has, if each is one that this version would write and none has been merged. */
  ownCommits: number | undefined;
  /** Someone has pushed work of their own to it. */
  hasForeignWork: boolean;
  /** Its files, and those of the commit where it left the default branch. */
  files: { tip: Files; start: Files } | undefined;
}

/** A pull request of ours that was closed unmerged. */
export interface Closed {
  pull: number;
  entries: Entry[];
}

export async function readCommandBranch(
  github: GitHub,
  main: { name: string; oid: string },
  { name, oid, pulls }: BranchTip,
): Promise<FoundBranch> {
  const ended = pulls.find(({ state }) => state !== "OPEN");
  const [{ commits, start }, tip, endedCommits] = await Promise.all([
    readCommitsAhead(github, main, oid),
    readCommit(github, oid),
    ended ? readPullCommits(github, ended.number) : [],
  ]);
  if (!tip) throw new GitHubError("uncertain", `GitHub does not have the head of ${name} yet.`);
  const endedOids = new Set(endedCommits.map((commit) => commit.oid));
  const endedKeys = new Set(endedCommits.flatMap(({ message }) => entriesIn(message).map(({ key }) => key)));
  const hasEnded = ({ key }: Entry): boolean => endedKeys.has(key);

  const fresh = commits.filter((commit) => !endedOids.has(commit.oid));
  const [recorded, converted] = await Promise.all([
    Promise.all(commits.map((commit) => entriesOf(github, commit))),
    Promise.all(commits.map((commit) => (fresh.includes(commit) ? convert(github, commit) : []))),
  ]);
  const entries = commits.flatMap((_, index) => [...(recorded[index] ?? []), ...(converted[index] ?? [])]);
  const unmerged = ended?.state === "MERGED" ? entries.filter((entry) => !hasEnded(entry)) : entries;
  const isForeign = (commit: BranchCommit, index: number): boolean =>
    fresh.includes(commit) &&
    commit.parents.length === 1 &&
    !recorded[index]?.length &&
    !converted[index]?.length;
  return {
    name,
    oid,
    pull: pulls.find(({ state }) => state === "OPEN"),
    entries: unmerged,
    closed: ended?.state === "CLOSED" ? { pull: ended.number, entries: entries.filter(hasEnded) } : undefined,
    ownCommits:
      recorded.every(({ length }) => length > 0) && unmerged.length === entries.length
        ? commits.length
        : undefined,
    hasForeignWork: commits.some(isForeign),
    files: start && { tip: new CommitFiles(github, tip), start: new CommitFiles(github, start) },
  };
}

/** People often delete the branch as they close a pull request, and then only its number leads to the commands. */
export async function readIfClosed(github: GitHub, pull: number): Promise<Closed[]> {
  if ((await readPullState(github, pull)) !== "CLOSED") return [];
  const entries = await Promise.all(
    (await readPullCommits(github, pull)).map((commit) => entriesOf(github, commit)),
  );
  return [{ pull, entries: entries.flat() }];
}

const isByHost = async (github: GitHub, { author }: BranchCommit): Promise<boolean> =>
  author !== undefined && hasRights(github, author);

async function entriesOf(github: GitHub, commit: BranchCommit): Promise<Entry[]> {
  const entries = entriesIn(commit.message);
  return entries.length > 0 && (await isByHost(github, commit)) ? entries : [];
}

/** The entry for a commit that version 0.1.0 made. */
async function convert(github: GitHub, commit: BranchCommit): Promise<Entry[]> {
  const { message, author, committedAt: at, parents, oid } = commit;
  const request = entriesIn(message).length === 0 && requestOfCommit(message);
  if (!request || !author || !(await isByHost(github, commit))) return [];
  const [before, after] = await Promise.all(
    [parents[0] ?? oid, oid].map((each) => readSnapshot(github, each)),
  );
  const commands = before && after ? commandsBetween(before.workspace, after.workspace) : [];
  const [first] = commands;
  if (!first) return [];
  const plan = first.subject?.plan ?? String(first.options.plan ?? first.options.name);
  // A command that builds on a waiting one must wait too, and only progress on a known step cannot.
  const waits = commands.some(({ subject }) => !subject);
  return [
    { ...request, at, plan, waits, commands, by: author, today: new Date(at).toISOString().slice(0, 10) },
  ];
}
