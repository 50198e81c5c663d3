import { type BranchTip, compareBranches, listBranches } from "../../github/branches.ts";
import type { GitHub } from "../../github/client.ts";
import { failedAs, GitHubError } from "../../github/errors.ts";
import type { Repository } from "../../github/repository.ts";
import { fingerprint } from "../../plan/names.ts";
import type { Workspace } from "../../plan/workspace.ts";
import { inlineCode } from "../../render/markdown.ts";
import { commandPull } from "../../render/reply.ts";
import type { Writer } from "../write/writer.ts";

const FOLDER = "stepsync-commands/";

/** Where one plan's commands gather while the default branch is protected. */
export interface CommandBranch {
  id: string;
  name: string;
  oid: string;
  /** Its open pull request. */
  pull: number | undefined;
  /** The pull request that merged or rejected all that is on it. */
  endedBy: number | undefined;
  /** Whether it holds commands that await merging. */
  waiting: boolean;
  behind: boolean;
}

export const listCommandBranches = (github: GitHub): Promise<BranchTip[]> => listBranches(github, FOLDER);

export async function inspectBranch(
  github: GitHub,
  base: string,
  { id, name, oid, pulls }: BranchTip,
): Promise<CommandBranch> {
  const pull = pulls.find(({ state }) => state === "OPEN")?.number;
  const endedBy = pull ? undefined : pulls.find(({ headRefOid }) => headRefOid === oid)?.number;
  const { aheadBy, behindBy } = endedBy
    ? { aheadBy: 0, behindBy: 0 }
    : await compareBranches(github, base, name);
  return { id, name, oid, pull, endedBy, waiting: aheadBy > 0, behind: behindBy > 0 };
}

const stemOf = (plan: string): string =>
  FOLDER + (/^[\p{L}\p{N}_-]+$/u.test(plan) ? plan : fingerprint(plan));

export const branchesOf = (branches: CommandBranch[], plan: string): CommandBranch[] =>
  branches.filter(({ name }) => name.replace(/\.\d+$/, "") === stemOf(plan));

/**
 * A branch whose pull request has ended is replaced, never reset: GitHub refuses to create a ref
 * twice, whereas a forced update could wipe out a command that another run has just committed.
 */
export async function openCommandBranch(
  writer: Writer,
  branches: CommandBranch[],
  plan: string,
  head: string,
): Promise<CommandBranch> {
  const own = branchesOf(branches, plan);
  const usable = own.find(({ endedBy }) => !endedBy);
  if (usable) return usable;
  const last = Math.max(0, ...own.map(({ endedBy }) => endedBy ?? 0));
  const name = stemOf(plan) + (last > 0 ? `.${last}` : "");
  const [made] = await writer.sendNow([
    { kind: "create-branch", branch: name, oid: head },
    ...own.map(({ id, name: branch }) => ({ kind: "delete-branch", branch, id }) as const),
  ]);
  if (failedAs(made, "taken")) throw new GitHubError("stale", made.message);
  if (!made || made instanceof GitHubError) throw made;
  return {
    id: made.id,
    name,
    oid: head,
    pull: undefined,
    endedBy: undefined,
    waiting: false,
    behind: false,
  };
}

/** Outputs land on the default branch, so commands must see it. If the merge is refused they go on without. */
export async function catchUp(writer: Writer, branch: CommandBranch, base: string): Promise<string> {
  if (!branch.behind) return branch.oid;
  try {
    return (await writer.send({ kind: "merge-branch", branch: branch.name, from: base })).oid || branch.oid;
  } catch (thrown) {
    if (!failedAs(thrown, "refused", "forbidden", "protected")) throw thrown;
    return branch.oid;
  }
}

/** The branch's pull request, or why GitHub would not open one. */
export async function ensurePull(
  writer: Writer,
  branch: CommandBranch,
  base: string,
  plan: string,
): Promise<{ pull?: number; refusal?: string }> {
  if (branch.pull) return { pull: branch.pull };
  try {
    return {
      pull: (await writer.send({ kind: "open-pull", branch: branch.name, base, ...commandPull(plan) }))
        .number,
    };
  } catch (thrown) {
    if (failedAs(thrown, "taken")) throw new GitHubError("stale", thrown.message);
    if (!failedAs(thrown, "forbidden", "refused")) throw thrown;
    return { refusal: thrown.message };
  }
}

export const compareUrl = ({ url, defaultBranch }: Repository, { name }: CommandBranch): string =>
  `${url}/compare/${encodeURI(defaultBranch?.name ?? "")}...${encodeURI(name)}?expand=1`;

export const branchLink = (repository: Repository, branch: CommandBranch): string =>
  branch.pull ? `#${branch.pull}` : `[${inlineCode(branch.name)}](${compareUrl(repository, branch)})`;

/** By plan: a link to the commands that await merging. */
export const awaitingLinks = (
  repository: Repository,
  branches: CommandBranch[],
  { plans }: Workspace,
): Map<string, string> =>
  new Map(
    plans.flatMap(({ name }) =>
      branchesOf(branches, name).flatMap((branch) =>
        branch.waiting ? [[name, branchLink(repository, branch)] as const] : [],
      ),
    ),
  );
