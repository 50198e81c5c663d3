import { type GitHub, nodesOf } from "./client.ts";

export interface Pull {
  number: number;
  isOpen: boolean;
  fromFork: boolean;
  headOid: string;
  baseOid: string;
  /** The issues that merging it will close. */
  closes: { number: number; body: string }[];
}

interface RawPull {
  state: string;
  isCrossRepository: boolean;
  headRefOid: string;
  headRef: { target: { oid: string } } | null;
  baseRefOid: string;
  baseRef: { target: { oid: string } } | null;
  closingIssuesReferences: { nodes: (Pull["closes"][number] | null)[] } | null;
}

export async function readPull(github: GitHub, number: number): Promise<Pull | undefined> {
  const raw = await github.read<RawPull | null>(
    `pullRequest(number: ${number}) { state isCrossRepository headRefOid headRef { target { oid } } baseRefOid baseRef { target { oid } }
      closingIssuesReferences(first: 20) { nodes { number body } } }`,
    5,
  );
  if (!raw) return undefined;
  // A pull request's own record of its two ends trails the branches.
  return {
    number,
    isOpen: raw.state === "OPEN",
    fromFork: raw.isCrossRepository,
    headOid: (!raw.isCrossRepository && raw.headRef?.target.oid) || raw.headRefOid,
    baseOid: raw.baseRef?.target.oid ?? raw.baseRefOid,
    closes: nodesOf(raw.closingIssuesReferences),
  };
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
