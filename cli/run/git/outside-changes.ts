import { Refusal } from "../../../shared/commands/refusal.ts";
import { privateByName } from "../../../shared/loop/left-out.ts";
import { foldersAbove } from "../../../shared/plan/files.ts";
import { formatProblem, isError } from "../../../shared/plan/problem.ts";
import type { Workspace } from "../../../shared/plan/workspace.ts";
import { code, line, someOf } from "../../../shared/render/text.ts";
import { secretsIn } from "../../../shared/verify/secrets.ts";
import { records } from "../../git.ts";
import type { Loop } from "../loop.ts";
import { commitPlans, land, propose } from "./branch.ts";
import { ignoredNow } from "./ignored.ts";
import { awaitGitLocks } from "./locks.ts";
import { definesPlans, withPlansOf } from "./merge.ts";
import { takeSnapshot } from "./snapshot.ts";
import { WorkingCopy } from "./working-copy.ts";

/**
 * Deals with what was done in the loop's own work tree while no agent worked there. A person's commits
 * are built on, and their uncommitted files are left alone. Their edits to the plans take effect, unless
 * agents are running in worktrees, one of which could have made them.
 */
export async function noteOutsideChanges(loop: Loop): Promise<void> {
  const { home } = loop.setup;
  const { journal } = loop;
  const { workspace } = await loop.draft();
  await awaitGitLocks(loop, home);
  keepStaged(loop);
  await followCommits(loop, workspace);
  loop.save(ignoredNow(home, journal, workspace));
  loop.noteSecrets();

  const { commit, leftOut } = takeSnapshot(loop, home);
  const changed = home.changedPaths(journal.plans, commit);
  journal.uncommitted = journal.uncommitted.filter(([path]) => leftOut.has(path));
  journal.leftOut = journal.leftOut.filter(({ path }) => leftOut.has(path));
  loop.leaveOutsideWork(workspace, [...changed, ...leftOut.keys()]);
  if (!changed.some((path) => definesPlans(workspace, path))) return;

  const edited = withPlansOf(home, workspace, commit, journal.plans);
  const copy = new WorkingCopy(loop, home, edited);
  if (journal.runs.length > 0) {
    loop.notices.add(
      `The plans were changed outside a run, and put back. The change is at ${home.keep(commit)}.`,
    );
    return copy.show(journal.plans);
  }
  const draft = await loop.draft(edited);
  const errors = draft.workspace.problems.filter(isError);
  if (!draft.workspace.plans.some(({ name }) => name === journal.plan))
    throw new Refusal(
      `An edit left the plan "${journal.plan}" missing or invalid.`,
      ...errors.map(formatProblem),
    );
  await land(
    loop,
    copy,
    await commitPlans(loop, copy, propose(loop, edited, draft, { subject: "edit the plan" })),
  );
}

/** The loop's next commit resets the index, which may hold the only copy of a version that a person staged. */
function keepStaged({ setup: { home }, notices }: Loop): void {
  const paths = home.status("-uno").flatMap((row) => (/^[AMT][MTD]/.test(row) ? row.slice(3) : []));
  const tree = paths.length > 0 && home.ask("write-tree");
  if (!tree) return;
  const ref = home.keep(home.commit(tree, home.commitOf("HEAD"), "Keep what was staged"));
  notices.add(`What was staged of ${someOf(paths)} is kept at ${ref}.`);
}

async function followCommits(loop: Loop, workspace: Workspace): Promise<void> {
  const { home } = loop.setup;
  const { tip, branch, runs } = loop.journal;
  if (home.branch !== branch)
    throw new Refusal(
      line`The work tree has left ${branch}. To go on, first ${code(`git switch ${branch}`)}.`,
    );
  const head = home.commitOf("HEAD") ?? tip;
  if (head === tip) return;
  if (runs.length === 0 || isHarmless(loop, workspace, head)) return loop.save({ tip: head, plans: head });
  loop.notices.add(
    `The branch was changed outside a run, and put back. The change is at ${home.keep(head)}.`,
  );
  await new WorkingCopy(loop).setHead(tip);
}

/** Whether the commits up to `head` only add what the loop itself would commit. */
function isHarmless(loop: Loop, workspace: Workspace, head: string): boolean {
  const { home } = loop.setup;
  const { tip, plans } = loop.journal;
  const ignored = new Set(loop.journal.ignored);
  const log = (...flags: string[]): string => home.git("log", "-m", "--format=", ...flags, `${tip}..${head}`);
  const isBarred = (path: string): boolean =>
    definesPlans(workspace, path) ||
    privateByName(path) !== undefined ||
    [...foldersAbove(path), path].some((each) => ignored.has(each));
  return (
    plans === tip &&
    home.contains(head, tip) &&
    !records(log("-z", "--name-only", "--no-renames")).some(isBarred) &&
    secretsIn(log("--patch", "--no-ext-diff", "--no-textconv"), loop.secrets).length === 0
  );
}
