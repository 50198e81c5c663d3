import { type CheckedCommit, type CheckRun, checkField, latestCheck } from "./checks.ts";
import { type GitHub, literal, nodesOf, PAGE_INFO, type Page } from "./client.ts";
import type { Issue } from "./issues.ts";
import { LABEL, type Label } from "./labels.ts";
import { untilFound } from "./new-objects.ts";
import { ACTOR, type RawActor, toActor } from "./people.ts";

export interface Pull {
  number: number;
  isOpen: boolean;
  fromFork: boolean;
  headOid: string;
  baseOid: string;
  /** This repository's open issues that merging it will close. */
  closes: Pick<Issue, "number" | "body" | "author" | "labels">[];
}

interface RawClosing extends Pick<Issue, "number" | "body"> {
  state: string;
  repository: { id: string };
  author: RawActor;
  labels: Page<Label>;
}

interface RawHead {
  isCrossRepository: boolean;
  headRefOid: string;
  headRef: { target: { oid: string } } | null;
}

interface RawPull extends RawHead {
  state: string;
  baseRefOid: string;
  baseRef: { target: { oid: string } } | null;
  closingIssuesReferences: Page<RawClosing> | null;
  repository: { id: string };
}

const HEAD = "isCrossRepository headRefOid headRef { target { oid } }";

// A pull request's own record of its two ends trails the branches.
const headOf = (raw: RawHead): string =>
  (!raw.isCrossRepository && raw.headRef?.target.oid) || raw.headRefOid;

export async function readPullHead(github: GitHub, number: number): Promise<string | undefined> {
  const raw = await github.read<RawHead | null>(`pullRequest(number: ${number}) { ${HEAD} }`);
  return raw ? headOf(raw) : undefined;
}

export async function readPull(github: GitHub, number: number): Promise<Pull | undefined> {
  const raw = await github.read<RawPull | null>(
    `pullRequest(number: ${number}) { state ${HEAD} baseRefOid baseRef { target { oid } }
      repository { id } closingIssuesReferences(first: 100) {
        nodes { number body state repository { id } author ${ACTOR} labels(first: 30) { nodes { ${LABEL} } } } } }`,
    5,
  );
  if (!raw) return undefined;
  return {
    number,
    isOpen: raw.state === "OPEN",
    fromFork: raw.isCrossRepository,
    headOid: headOf(raw),
    baseOid: raw.baseRef?.target.oid ?? raw.baseRefOid,
    closes: nodesOf(raw.closingIssuesReferences)
      .filter(({ state, repository }) => state === "OPEN" && repository.id === raw.repository.id)
      .map(({ number, body, author, labels }) => ({
        number,
        body,
        author: toActor(author),
        labels: nodesOf(labels),
      })),
  };
}

const OPEN = "states: OPEN, orderBy: { field: UPDATED_AT, direction: DESC }";

export interface OpenPull {
  number: number;
  updatedAt: number;
  closesIssues: boolean;
  /** Our latest check run on its head, if that was asked for. */
  check: Pick<CheckRun, "passed"> | undefined;
}

/** The 30 that changed last. */
export async function listOpenPulls(github: GitHub, withChecks: boolean): Promise<OpenPull[]> {
  interface Raw {
    number: number;
    updatedAt: string;
    closingIssuesReferences: { totalCount: number } | null;
    commits?: Page<{ commit: CheckedCommit }>;
  }
  const checks = withChecks ? `commits(last: 1) { nodes { commit { ${checkField(github)} } } }` : "";
  const page = await github.read<Page<Raw>>(
    `pullRequests(first: ${github.pageSize(30)}, ${OPEN}) { nodes { number updatedAt closingIssuesReferences(first: 1) { totalCount } ${checks} } }`,
    10,
  );
  return nodesOf(page).map(({ number, updatedAt, closingIssuesReferences, commits }) => ({
    number,
    updatedAt: Date.parse(updatedAt),
    closesIssues: Boolean(closingIssuesReferences?.totalCount),
    check: latestCheck(nodesOf(commits)[0]?.commit),
  }));
}

/** The open pull request whose head is this commit. */
export async function findPullAt(github: GitHub, oid: string): Promise<number | undefined> {
  type Head = { number: number; headRefOid: string };
  const isAt = ({ headRefOid }: Head): boolean => headRefOid === oid;
  const pulls = await github.readAll<Head>(
    (after) =>
      github.read(
        `pullRequests(first: 100, ${after}, ${OPEN}) { ${PAGE_INFO} nodes { number headRefOid } }`,
        5,
      ),
    (read) => read.some(isAt),
  );
  return pulls.find(isAt)?.number;
}

export interface MergedPull {
  number: number;
  branch: string;
}

/** The pull requests from this repository's branches that a push merged, as far as its last 20 commits tell. */
export async function readPullsMergedBy(
  github: GitHub,
  before: string | undefined,
  after: string,
): Promise<MergedPull[]> {
  type Raw = MergedPull & { state: string; isCrossRepository: boolean };
  type History = { history: Page<{ oid: string; associatedPullRequests: Page<Raw> | null }> } | null;
  const pulls =
    "associatedPullRequests(first: 2) { nodes { number branch: headRefName state isCrossRepository } }";
  const field = `object(oid: ${literal(after)}) { ... on Commit { history(first: 20) { nodes { oid ${pulls} } } } }`;
  const commits = nodesOf((await untilFound(github, () => github.read<History>(field, 5)))?.history);
  const end = commits.findIndex(({ oid }) => oid === before);
  const merged = commits
    .slice(0, end < 0 ? undefined : end)
    .flatMap(({ associatedPullRequests }) => nodesOf(associatedPullRequests))
    .filter(({ state, isCrossRepository }) => state === "MERGED" && !isCrossRepository);
  return [...new Map(merged.map((pull) => [pull.number, pull])).values()];
}

export type MergeMethod = "SQUASH" | "MERGE" | "REBASE";

/** The first that the repository allows, starting with the one that leaves the fewest commits. */
export async function readMergeMethod(github: GitHub): Promise<MergeMethod> {
  const [squash, merge] = await Promise.all(
    ["squashMergeAllowed", "mergeCommitAllowed"].map((field) => github.read<boolean>(field, 0)),
  );
  if (squash) return "SQUASH";
  return merge ? "MERGE" : "REBASE";
}

/** The numbers of the issues that the open pull requests which changed last will close, in whatever repository. */
export async function numbersClosedByPulls(github: GitHub): Promise<number[]> {
  const page = await github.read<Page<{ closingIssuesReferences: Page<{ number: number }> | null }>>(
    `pullRequests(first: ${github.pageSize(30)}, ${OPEN}) { nodes { closingIssuesReferences(first: 100) { nodes { number } } } }`,
    10,
  );
  return nodesOf(page).flatMap((pull) => nodesOf(pull.closingIssuesReferences).map(({ number }) => number));
}
