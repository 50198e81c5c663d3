import type { Context } from "../../commands/draft.ts";
import type { BranchHead, BranchPull } from "../../github/branches.ts";
import type { Repository } from "../../github/repository.ts";
import { branchFor } from "../../pending/branch-name.ts";
import type { Entry } from "../../pending/entry.ts";
import type { Applied, Replay, Withdrawn } from "../../pending/replay.ts";
import type { FileChange } from "../../plan/files.ts";
import { distinctBy } from "../../plan/grouped.ts";
import { inlineCode } from "../../render/markdown.ts";
import type { Awaiting } from "../diff/state.ts";

/** A branch on which a plan's commands wait for the default branch. */
export interface CommandBranch {
  name: string;
  oid: string;
  pull: BranchPull | undefined;
  /** Why GitHub would not open a pull request, if it was asked to in this pass. */
  refusal?: string;
  /** This pass has asked for the pull request to be merged at once, so it can take no more commands. */
  isMerging?: boolean;
  /** The keys of the entries on it, and the files that they give. Absent if it must be written afresh. */
  holds: { keys: string[]; texts: FileChange[] } | undefined;
  /** Someone has pushed commits of their own to it. */
  hasForeignWork?: boolean;
  /** It has no commands at all, merged or not, so it is left alone unless its name is needed. */
  isForeign?: boolean;
}

/** The commands that a protected default branch has not taken yet, and what has become of them. */
export interface Pending extends Replay {
  branches: CommandBranch[];
  /** Plans that cannot be read in full for now, with the entries that fail meanwhile. Their commands are left as they are. */
  frozen: Map<string, Entry[]>;
  /** The plans whose pull requests have been closed unmerged. */
  closed: Set<string>;
  /** What was withdrawn and has been told so, in this pass. */
  told: Withdrawn[];
  /** The new tips that runs were preparing when they were cut short. */
  scraps?: BranchHead[];
  /** Why GitHub would not let this pass bring a branch up to date. */
  stuck?: string;
}

/** Each once, since a branch and a pull request can both hold it. */
export const inOrderGiven = (entries: Entry[]): Entry[] =>
  distinctBy(entries, ({ key }) => key).sort((a, b) => a.at - b.at);

export const entriesOf = ({ applied }: Replay): Entry[] => inOrderGiven(applied.map(({ entry }) => entry));

export const appliedTo = ({ applied }: Replay, plan: string): Applied[] =>
  applied.filter((each) => each.plan === plan);

/** Version 0.1.0 gave a later branch of the same plan a number. */
export const isBranchOf = ({ name }: { name: string }, plan: string): boolean =>
  name.replace(/\.\d+$/, "") === branchFor(plan);

export function branchOf({ branches }: Pick<Pending, "branches">, plan: string): CommandBranch | undefined {
  const own = branches.filter((branch) => isBranchOf(branch, plan));
  return own.find(({ pull }) => pull) ?? own[0];
}

/** The branch's pull request, or else the page that opens one. */
export const addressOf = ({ url, defaultBranch }: Repository, { name, pull }: CommandBranch): string =>
  pull
    ? `${url}/pull/${pull.number}`
    : `${url}/compare/${encodeURI(defaultBranch?.name ?? "")}...${encodeURI(name)}?expand=1`;

export const linkTo = (repository: Repository, branch: CommandBranch): string =>
  branch.pull ? `#${branch.pull.number}` : `[${inlineCode(branch.name)}](${addressOf(repository, branch)})`;

/** The plans that have commands which count only once they are merged. */
export const waitingPlans = ({ applied }: Replay): string[] => [
  ...new Set(applied.flatMap(({ plan, waits }) => (waits ? plan : []))),
];

/** Where those commands are, as plain text: the pull request of the plan at hand, or else each that has any. */
export function awaitedIn(
  { repository, pending }: { repository: Repository; pending: Pending },
  { prefix, here }: Pick<Context, "prefix" | "here">,
): string {
  const plans = waitingPlans(pending);
  const places = (here && plans.includes(here.plan) ? [here.plan] : plans)
    .flatMap((plan) => branchOf(pending, plan) ?? [])
    .map((branch) =>
      branch.pull && prefix === "/project" ? `#${branch.pull.number}` : addressOf(repository, branch),
    );
  return places.join(" and ") || "a pull request";
}

/** What the tracking issues should say and record. Merging a pull request that holds only progress changes neither. */
export function awaitingByPlan(repository: Repository, pending: Pending): Map<string, Awaiting> {
  const awaiting = new Map<string, Awaiting>([...pending.closed].map((plan) => [plan, {}]));
  for (const plan of new Set(pending.applied.map((each) => each.plan))) {
    const branch = branchOf(pending, plan);
    const waits = appliedTo(pending, plan).some((each) => each.waits);
    if (branch) {
      const note = waits || !branch.pull ? { link: linkTo(repository, branch), waits } : undefined;
      awaiting.set(plan, { pull: branch.pull?.number ?? 0, note });
    }
  }
  return awaiting;
}
