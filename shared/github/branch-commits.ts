import { type GitHub, literal, type Nodes, nodesOf, PAGE_INFO, type Page } from "./client.ts";
import { COMMIT, type RawCommit } from "./commit-files.ts";
import { GitHubError } from "./errors.ts";
import { type Actor, actorNamed } from "./people.ts";

export interface SignedCommit {
  oid: string;
  url: string;
  message: string;
  committedAt: number;
  /** Its author, if GitHub vouches for that. Whoever pushes a commit can put any name in it. */
  author: Actor | undefined;
}

export interface BranchCommit extends SignedCommit {
  parents: string[];
}

interface RawSignedCommit extends Pick<SignedCommit, "oid" | "url" | "message"> {
  committedDate: string;
  author: { name: string | null; user: { login: string } | null } | null;
  signature: { isValid: boolean; wasSignedByGitHub: boolean } | null;
}

const FIELDS =
  "oid url message committedDate author { name user { login } } signature { isValid wasSignedByGitHub }";

/** A branch of commands is written afresh at about 50 commits. */
const FIRST_PAGE = 60;

function toCommit(
  github: GitHub,
  { oid, url, message, committedDate, author, signature }: RawSignedCommit,
): SignedCommit {
  // An Enterprise Server signs commits only if its administrator has set that up.
  const vouched = github.isEnterpriseServer || (signature?.isValid && signature.wasSignedByGitHub);
  const login = author?.user?.login ?? author?.name;
  return {
    oid,
    url,
    message,
    committedAt: Date.parse(committedDate),
    author: vouched && login ? actorNamed(login) : undefined,
  };
}

interface Comparison<Commits> {
  compare: { baseTarget: { oid: string }; commits: Commits } | null;
}

/** The commits that `tip` has and the branch `base` lacks, oldest first, and the commit that they start from. */
export async function readCommitsAhead(
  github: GitHub,
  base: { name: string; oid: string },
  tip: string,
): Promise<{ commits: BranchCommit[]; start: RawCommit | undefined }> {
  const compare = async <Commits>(selection: string): Promise<Commits> => {
    const field = `ref(qualifiedName: ${literal(`refs/heads/${base.name}`)}) { compare(headRef: ${literal(tip)}) { baseTarget { oid } commits${selection} } }`;
    const found = (await github.read<Comparison<Commits> | null>(field, 10))?.compare;
    if (found?.baseTarget.oid === base.oid) return found.commits;
    throw new GitHubError("stale", `${base.name} moved while it was being read.`);
  };
  type Raw = RawSignedCommit & { parents: Nodes<{ oid: string }> };
  const [commits, first] = await github.remember(`ahead ${base.oid} ${tip}`, () =>
    Promise.all([
      github.readAll((after, read) =>
        compare<Page<Raw>>(
          `(first: ${read > 0 ? 100 : FIRST_PAGE}, ${after}) { ${PAGE_INFO} nodes { ${FIELDS} parents(first: 2) { nodes { oid } } } }`,
        ),
      ),
      compare<Page<{ parents: Page<RawCommit> }>>(
        `(first: 1) { nodes { parents(first: 1) { nodes { ${COMMIT} } } } }`,
      ),
    ]),
  );
  return {
    commits: commits.map((raw) => ({
      ...toCommit(github, raw),
      parents: nodesOf(raw.parents).map(({ oid }) => oid),
    })),
    start: nodesOf(nodesOf(first)[0]?.parents)[0],
  };
}

/** A pull request keeps its commits after its branch has moved on or gone. */
export async function readPullCommits(github: GitHub, number: number): Promise<SignedCommit[]> {
  type Commits = { commits: Page<{ commit: RawSignedCommit }> } | null;
  const page = async (after: string): Promise<Page<{ commit: RawSignedCommit }> | undefined> => {
    const field = `pullRequest(number: ${number}) { commits(first: 100, ${after}) { ${PAGE_INFO} nodes { commit { ${FIELDS} } } } }`;
    return (await github.read<Commits>(field, 10))?.commits;
  };
  return (await github.readAll(page)).map(({ commit }) => toCommit(github, commit));
}
