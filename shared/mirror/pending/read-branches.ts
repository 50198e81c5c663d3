import {
  type BranchCommit,
  readCommitsAhead,
  readPullCommits,
  type SignedCommit,
} from "../../github/branch-commits.ts";
import { type BranchTip, readHistory } from "../../github/branches.ts";
import type { GitHub } from "../../github/client.ts";
import { filesAt, type RawCommit, readCommit, settle } from "../../github/commit-files.ts";
import { GitHubError } from "../../github/errors.ts";
import { type Entry, entriesIn, isAmong } from "../../pending/entry.ts";
import { commandsBetween } from "../../pending/from-diff.ts";
import { likenessOf } from "../../pending/renamed-plan.ts";
import { dayOf } from "../../plan/dates.ts";
import type { Files } from "../../plan/files.ts";
import { requestOfCommit } from "../../render/commit-message.ts";
import { type Branch, readPlans } from "../observe/snapshot.ts";
import { hasRights } from "../observe/trust.ts";
import { type CommandBranch, isBranchOf } from "./pending.ts";

/** A branch of pending commands, as it was found. */
export interface FoundBranch extends Omit<CommandBranch, "holds"> {
  /** The entries on it that have not been merged. */
  entries: Entry[];
  /** Those of them that were in a pull request which was closed. */
  closed: PullEntries | undefined;
  /** How many commits it has, if each is one that this version would write and none has been merged. */
  ownCommits: number | undefined;
  /** Its files, and those of the commit where it left the default branch. */
  files: { tip: Files; start: Files } | undefined;
}

/** The commands in a pull request of ours. */
export interface PullEntries {
  pull: number;
  entries: Entry[];
}

export async function readCommandBranch(
  github: GitHub,
  main: Branch,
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
  const endedEntries = endedCommits.flatMap(({ message }) => entriesIn(message));
  const hasEnded = (entry: Entry): boolean => isAmong(endedEntries, entry);

  const readOne = async (commit: BranchCommit) => {
    const isFresh = !endedOids.has(commit.oid);
    const [recorded, converted] = await Promise.all([
      entriesOf(github, commit),
      isFresh ? convert(github, commit) : [],
    ]);
    const entries = [...recorded, ...converted];
    return {
      entries,
      isOwn: recorded.length > 0,
      isForeign: isFresh && commit.parents.length === 1 && entries.length === 0,
    };
  };
  const [taken, read] = await Promise.all([
    start ? entriesTaken(github, main, name, start) : [],
    Promise.all(commits.map(readOne)),
  ]);
  const entries = read.flatMap((each) => each.entries);
  const merged = new Set(
    [...taken, ...(ended?.state === "MERGED" ? endedEntries : [])].map(({ key }) => key),
  );
  const unmerged = entries.filter(({ key }) => !merged.has(key));
  const hasForeignWork = read.some(({ isForeign }) => isForeign);
  return {
    name,
    oid,
    pull: pulls.find(({ state }) => state === "OPEN"),
    entries: unmerged,
    closed:
      ended?.state === "CLOSED" ? { pull: ended.number, entries: unmerged.filter(hasEnded) } : undefined,
    ownCommits:
      read.every(({ isOwn }) => isOwn) && unmerged.length === entries.length ? commits.length : undefined,
    hasForeignWork,
    isForeign: hasForeignWork && entries.length === 0,
    files: start && { tip: filesAt(github, tip), start: filesAt(github, start) },
  };
}

/** People often delete the branch as they close a pull request, and then only its number leads to the commands. */
export async function readPullEntries(github: GitHub, pull: number): Promise<PullEntries> {
  const commits = await readPullCommits(github, pull);
  return { pull, entries: (await Promise.all(commits.map((commit) => entriesOf(github, commit)))).flat() };
}

/**
 * The commands that the default branch has taken since this branch left it. A squash or
 * a rebase leaves them on the branch, and the pull request that did it may be anyone's.
 */
async function entriesTaken(github: GitHub, main: Branch, name: string, start: RawCommit): Promise<Entry[]> {
  const own = main.workspace.planFiles.find((file) => isBranchOf({ name }, file.name));
  const files = filesAt(github, start);
  if (start.oid === main.oid || (own && (await settle(() => files.read(own.path))) === own.text)) return [];
  const history = await readHistory(github, main.oid, Date.parse(start.committedDate));
  return history.flatMap(({ message }) => entriesIn(message));
}

const isByHost = async (github: GitHub, { author }: SignedCommit): Promise<boolean> =>
  author !== undefined && hasRights(github, author);

async function entriesOf(github: GitHub, commit: SignedCommit): Promise<Entry[]> {
  const entries = entriesIn(commit.message);
  return entries.length > 0 && (await isByHost(github, commit)) ? entries : [];
}

/** The entry for a commit that version 0.1.0 made. */
async function convert(github: GitHub, commit: BranchCommit): Promise<Entry[]> {
  const { message, author, committedAt: at, parents, oid } = commit;
  const request = entriesIn(message).length === 0 && requestOfCommit(message);
  if (!request || !author || !(await isByHost(github, commit))) return [];
  const [before, after] = await Promise.all([readPlans(github, parents[0] ?? oid), readPlans(github, oid)]);
  const commands = before && after ? commandsBetween(before, after) : [];
  const [first] = commands;
  if (!before || !first) return [];
  const plan = first.subject?.plan ?? String(first.options.plan ?? first.options.name);
  // A command that builds on a waiting one must wait too, and only progress on a known step cannot.
  const waits = commands.some(({ subject }) => !subject);
  return [
    {
      ...request,
      at,
      plan,
      likeness: likenessOf(before, plan),
      waits,
      commands,
      by: author,
      today: dayOf(at),
    },
  ];
}
