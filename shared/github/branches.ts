import { type GitHub, literal, nodesOf, PAGE_INFO, type Page } from "./client.ts";

export interface BranchTip {
  id: string;
  name: string;
  oid: string;
  /** The pull requests from this branch, newest first. */
  pulls: {
    number: number;
    state: "OPEN" | "CLOSED" | "MERGED";
    headRefOid: string;
    isCrossRepository: boolean;
  }[];
}

interface RawRef {
  id: string;
  name: string;
  target: { oid: string };
  associatedPullRequests: { nodes: (BranchTip["pulls"][number] | null)[] };
}

const REF = `id name target { oid }
  associatedPullRequests(first: 5, orderBy: { field: CREATED_AT, direction: DESC }) { nodes { number state headRefOid isCrossRepository } }`;

// In a fork, a branch's pull requests include those that it sends upstream, under the other repository's numbers.
const toTip = ({ id, name, target, associatedPullRequests }: RawRef): BranchTip => ({
  id,
  name,
  oid: target.oid,
  pulls: nodesOf(associatedPullRequests).filter(({ isCrossRepository }) => !isCrossRepository),
});

export async function readBranch(github: GitHub, name: string): Promise<BranchTip | undefined> {
  const raw = await github.read<RawRef | null>(
    `ref(qualifiedName: ${literal(`refs/heads/${name}`)}) { ${REF} }`,
  );
  return raw ? toTip(raw) : undefined;
}

/** The branches whose names start with `folder`, which ends in a slash. */
export async function listBranches(github: GitHub, folder: string): Promise<BranchTip[]> {
  const page = (after: string): Promise<Page<RawRef>> =>
    github.read(
      `refs(refPrefix: "refs/heads/", query: ${literal(folder)}, first: 30, ${after}) { ${PAGE_INFO} nodes { ${REF} } }`,
    );
  return (await github.readAll(page)).filter(({ name }) => name.startsWith(folder)).map(toTip);
}

/** How many commits `branch` has that `base` lacks, and the other way round. */
export async function compareBranches(
  github: GitHub,
  base: string,
  branch: string,
): Promise<{ aheadBy: number; behindBy: number }> {
  const raw = await github.read<{ compare: { aheadBy: number; behindBy: number } | null } | null>(
    `ref(qualifiedName: ${literal(`refs/heads/${base}`)}) { compare(headRef: ${literal(branch)}) { aheadBy behindBy } }`,
  );
  return raw?.compare ?? { aheadBy: 0, behindBy: 0 };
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
    return (await github.read<{ history: Page<PastCommit> } | null>(field, 5))?.history;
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
