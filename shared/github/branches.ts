import { type GitHub, literal, type Nodes, nodesOf, PAGE_INFO, type Page } from "./client.ts";
import { GitHubError } from "./errors.ts";
import { readNewest } from "./issues.ts";
import { untilFound } from "./new-objects.ts";

export interface BranchPull {
  id: string;
  number: number;
  state: "OPEN" | "CLOSED" | "MERGED";
  branch: string;
  autoMerge: boolean;
  /** A rule wants its branch up to date with the base, and it is not. */
  isBehind: boolean;
}

export interface BranchHead {
  name: string;
  oid: string;
}

export interface BranchTip extends BranchHead {
  /** The pull requests from this branch, newest first. */
  pulls: BranchPull[];
}

interface RawPull extends Pick<BranchPull, "id" | "number" | "state"> {
  headRefName: string;
  isCrossRepository: boolean;
  autoMergeRequest: object | null;
  mergeStateStatus: string;
}

interface RawRef {
  name: string;
  target: { oid: string };
  associatedPullRequests?: Nodes<RawPull>;
}

const PULL = "id number state headRefName isCrossRepository mergeStateStatus autoMergeRequest { enabledAt }";
const HEAD = "name target { oid }";
const REF = `${HEAD}
  associatedPullRequests(first: 3, orderBy: { field: CREATED_AT, direction: DESC }) { nodes { ${PULL} } }`;

const toPull = ({
  id,
  number,
  state,
  headRefName,
  autoMergeRequest,
  mergeStateStatus,
}: RawPull): BranchPull => ({
  id,
  number,
  state,
  branch: headRefName,
  autoMerge: autoMergeRequest !== null,
  isBehind: mergeStateStatus === "BEHIND",
});

// In a fork, a branch's pull requests include those that it sends upstream, under the other repository's numbers.
const toTip = ({ name, target, associatedPullRequests }: RawRef): BranchTip => ({
  name,
  oid: target.oid,
  pulls: nodesOf(associatedPullRequests)
    .filter(({ isCrossRepository }) => !isCrossRepository)
    .map(toPull),
});

/** A read by number does not lag for minutes, as a branch's list can. */
export async function readBranchPull(github: GitHub, number: number): Promise<BranchPull[]> {
  const raw = await github.read<RawPull | null>(`pullRequest(number: ${number}) { ${PULL} }`);
  return raw && !raw.isCrossRepository ? [toPull(raw)] : [];
}

/** A branch's pull request that is too new to be listed, and so has a number near the newest that is. */
export async function readUnlistedPull(github: GitHub, branch: string): Promise<BranchPull | undefined> {
  const first = Math.max(1, (await readNewest(github)).listedUpTo - 50);
  const pulls = await Promise.all(Array.from({ length: 100 }, (_, at) => readBranchPull(github, first + at)));
  return pulls.flat().findLast((pull) => pull.branch === branch);
}

export async function readBranch(github: GitHub, name: string): Promise<BranchTip | undefined> {
  const raw = await github.read<RawRef | null>(
    `ref(qualifiedName: ${literal(`refs/heads/${name}`)}) { ${REF} }`,
  );
  return raw ? toTip(raw) : undefined;
}

/** Only a plan that has commands pending has a branch. */
const USUAL_BRANCHES = 15;

/** The branches whose names start with `folder`, which ends in a slash. */
export const listBranches = (github: GitHub, folder: string): Promise<BranchTip[]> =>
  listRefs(github, folder, REF, USUAL_BRANCHES);

/** The same without their pull requests, which cost. */
export const listHeads = (github: GitHub, folder: string): Promise<BranchHead[]> =>
  listRefs(github, folder, HEAD, 100);

async function listRefs(
  github: GitHub,
  folder: string,
  fields: string,
  firstPage: number,
): Promise<BranchTip[]> {
  const page = (after: string, read: number): Promise<Page<RawRef>> =>
    github.read(
      `refs(refPrefix: "refs/heads/", query: ${literal(folder)}, first: ${read > 0 ? 100 : firstPage}, ${after}) { ${PAGE_INFO} nodes { ${fields} } }`,
    );
  return (await github.readAll(page)).filter(({ name }) => name.startsWith(folder)).map(toTip);
}

export interface PastCommit {
  oid: string;
  url: string;
  message: string;
}

export function readHistory(github: GitHub, oid: string, sinceMs: number): Promise<PastCommit[]> {
  const since = literal(new Date(sinceMs).toISOString());
  return github.readAll(async (after) => {
    const field = `object(oid: ${literal(oid)}) { ... on Commit { history(first: 100, since: ${since}, ${after}) { ${PAGE_INFO} nodes { oid url message } } } }`;
    const commit = await untilFound(github, () =>
      github.read<{ history: Page<PastCommit> } | null>(field, 5),
    );
    // An empty history would have a command that is in it run again.
    if (!commit) throw new GitHubError("uncertain", `GitHub does not have the commit ${oid}.`);
    return commit.history;
  });
}

/** Whether any commit up to that time had touched the path. */
export async function wasTouchedBy(
  github: GitHub,
  oid: string,
  path: string,
  time: string,
): Promise<boolean> {
  const history = `history(first: 1, path: ${literal(path)}, until: ${literal(time)}) { nodes { oid } }`;
  const commit = await github.read<{ history: Page<object> } | null>(
    `object(oid: ${literal(oid)}) { ... on Commit { ${history} } }`,
    5,
  );
  return nodesOf(commit?.history).length > 0;
}

export interface Divergence {
  mergeBase: string;
  /** Absent if more files changed than GitHub lists. */
  paths: string[] | undefined;
}

const MAX_COMPARED_FILES = 300;

export function readDivergence(github: GitHub, base: string, head: string): Promise<Divergence> {
  return github.remember(`${base}...${head}`, async () => {
    const { data } = await github.octokit.rest.repos.compareCommitsWithBasehead({
      ...github.at,
      basehead: `${base}...${head}`,
      per_page: 1,
    });
    const { merge_base_commit, files = [] } = data;
    const paths = files.flatMap(({ filename, previous_filename }) => [
      filename,
      previous_filename ?? filename,
    ]);
    return { mergeBase: merge_base_commit.sha, paths: files.length < MAX_COMPARED_FILES ? paths : undefined };
  });
}
