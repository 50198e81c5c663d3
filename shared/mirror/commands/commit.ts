import { type Invocation, mayWrite, type Report } from "../../commands/command.ts";
import { type Context, Draft } from "../../commands/draft.ts";
import { Refusal } from "../../commands/refusal.ts";
import { runCommand } from "../../commands/run.ts";
import { undoLines } from "../../commands/undo.ts";
import { type PastCommit, readHistory } from "../../github/branches.ts";
import type { GitHub } from "../../github/client.ts";
import { readBranchHead, settle } from "../../github/commit-files.ts";
import type { Entry } from "../../pending/entry.ts";
import { progressBetween, withProgress } from "../../pending/overlay.ts";
import { throughLinks } from "../../plan/files.ts";
import { formatProblem } from "../../plan/problem.ts";
import type { Workspace } from "../../plan/workspace.ts";
import { commitMessage, linesOfCommit } from "../../render/commit-message.ts";
import type { Line } from "../../render/text.ts";
import type { Observation } from "../observe/repository.ts";
import { type Branch, openBranch } from "../observe/snapshot.ts";
import type { CommandBranch } from "../pending/pending.ts";
import type { Writer } from "../write/writer.ts";

const HOUR_MS = 3_600_000;

/** Commands that take effect together, in one commit, once. */
export interface Order extends Pick<Entry, "key" | "by" | "thread" | "byMerge" | "replaces"> {
  givenAt: number;
  invocations: Invocation[];
  context: Context;
}

export interface Outcome {
  /** The repository afterwards. */
  seen: Observation;
  lines: Line[];
  /** How to take it back. It is for the reply, and stays out of the commit. */
  undo?: Line[];
  /** The last command's, unless the order had been carried out before. */
  data?: object | undefined;
  exitCode?: Report["exitCode"];
  commit?: Pick<PastCommit, "oid" | "url"> | undefined;
  /** Where it went instead, if the default branch is protected. */
  pending?: { branch: CommandBranch; waits: boolean };
}

/** An order that has been run in memory. */
export interface Trial extends Pick<Outcome, "lines" | "undo" | "data" | "exitCode"> {
  draft: Draft;
}

/** Throws a `Refusal` if a rule forbids any of the commands. */
export const tryOrder = (workspace: Workspace, { invocations, context }: Order): Promise<Trial> =>
  settle(() => {
    const draft = new Draft(workspace, context);
    const reports = invocations.map((invocation) => runCommand(draft, invocation));
    const last = reports.at(-1);
    const data = context.prefix === "stepsync" ? last?.data() : undefined;
    const lines = reports.flatMap((report) => report.lines());
    return { draft, lines, undo: undoLines(workspace, draft), data, exitCode: last?.exitCode };
  });

/** The commit names the head that it was worked out from, so a lost race throws "stale". */
export async function commitTrial(
  writer: Writer,
  branch: Branch,
  { draft, lines }: Trial,
  order: Order,
): Promise<Outcome["commit"]> {
  // Commands can undo each other, and GitHub refuses to delete a file that is not there.
  const texts = new Map(branch.workspace.planFiles.map(({ path, text }) => [path, text]));
  const archived = new Set([...branch.workspace.archive.values()].map(({ path }) => path));
  const changes = draft.changes.filter(({ path, text }) => text !== texts.get(path) || archived.has(path));
  if (changes.length === 0) return undefined;
  const files = await settle(() => throughLinks(draft.files, changes));
  const message = commitMessage(lines, order.context.actor(), order.key);
  return writer.send({
    kind: "commit",
    repo: branch.repo,
    branch: branch.name,
    head: branch.oid,
    files,
    ...message,
  });
}

/** Runs an order on a pull request's branch, going by the progress that is pending too. */
export async function commitOnBranch(
  writer: Writer,
  seen: Observation,
  name: string,
  order: Order,
): Promise<Outcome> {
  const { github, main, pending } = seen;
  const tip = await readBranchHead(github, name);
  if (!tip) throw new Refusal(`The branch ${name} is gone.`);
  const branch = await openBranch(github, main.repo, name, tip);
  const earlier = await findCommitted(github, branch, order);
  if (earlier) return { ...earlier, seen };
  const progress = progressBetween(main.workspace, pending.accepted);
  const trial = await tryOrder(withProgress(branch.workspace, progress), order);
  return { ...trial, seen, commit: await commitTrial(writer, branch, trial, order) };
}

/** The commits that could have been made for an order given at that time. */
export function recentCommits(github: GitHub, head: string, givenAt: number): Promise<PastCommit[]> {
  const since = (Math.floor(givenAt / HOUR_MS) - 1) * HOUR_MS;
  return github.remember(`history ${head} ${since}`, () => readHistory(github, head, since));
}

/** What an earlier run committed for the order, and then failed to reply. Throws a `Refusal` if it cannot be run. */
export async function findCommitted(
  github: GitHub,
  branch: Branch,
  { key, givenAt, invocations }: Order,
): Promise<Omit<Outcome, "seen"> | undefined> {
  for (const commit of invocations.some(mayWrite)
    ? await recentCommits(github, branch.seenOid, givenAt)
    : []) {
    const lines = linesOfCommit(commit.message, key);
    if (lines) return { lines, commit };
  }
  if (branch.settingsProblems.length === 0) return undefined;
  throw new Refusal("The settings are invalid:", ...branch.settingsProblems.map(formatProblem));
}
