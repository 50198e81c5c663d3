import { type Invocation, mayWrite, type Report } from "../../commands/command.ts";
import { type Context, Draft } from "../../commands/draft.ts";
import { Refusal } from "../../commands/refusal.ts";
import { runCommand } from "../../commands/run.ts";
import { type PastCommit, readBranch, readHistory } from "../../github/branches.ts";
import type { GitHub } from "../../github/client.ts";
import { settle } from "../../github/commit-files.ts";
import { failedAs, GitHubError } from "../../github/errors.ts";
import { throughLinks } from "../../plan/files.ts";
import { formatProblem } from "../../plan/problem.ts";
import { foreignId } from "../../plan/state.ts";
import { sameName, type Workspace } from "../../plan/workspace.ts";
import { type Awaiting, commitMessage, linesOfCommit } from "../../render/reply.ts";
import type { Line } from "../../render/text.ts";
import { WORKFLOW_BOT } from "../observe/apps.ts";
import type { Branch, Observation } from "../observe/repository.ts";
import { readSnapshot } from "../observe/snapshot.ts";
import type { Writer } from "../write/writer.ts";
import {
  branchesOf,
  branchLink,
  type CommandBranch,
  catchUp,
  ensurePull,
  openCommandBranch,
} from "./command-branch.ts";

const HOUR_MS = 3_600_000;

/** Commands that take effect together, in one commit, once. */
export interface Order {
  /** Goes into the commit, by which a later run knows that the order was carried out. */
  key: string;
  givenAt: number;
  invocations: Invocation[];
  context: Context;
}

export interface Outcome {
  lines: Line[];
  /** The last command's, unless the order had been carried out before. */
  data: object | undefined;
  exitCode: Report["exitCode"];
  /** The branch that it ran on, as it is afterwards. */
  branch: Branch;
  commit: Pick<PastCommit, "oid" | "url"> | undefined;
  awaiting?: Awaiting & { branch: CommandBranch };
}

/** The commits that could have been made for an order given at that time. */
export function recentCommits(github: GitHub, head: string, givenAt: number): Promise<PastCommit[]> {
  const since = (Math.floor(givenAt / HOUR_MS) - 1) * HOUR_MS;
  return github.remember(`history ${head} ${since}`, () => readHistory(github, head, since));
}

/**
 * Runs an order on the default branch or, if that is protected, on the plan's branch of commands.
 * A commit names the head that it was worked out from, so a lost race throws "stale".
 */
export async function commitOrder(
  github: GitHub,
  writer: Writer,
  seen: Observation,
  order: Order,
): Promise<Outcome & { seen: Observation }> {
  const { repository, main, commandBranches } = seen;
  const plan = planOf(order, main.workspace);
  const waiting =
    order.invocations.some(mayWrite) && branchesOf(commandBranches, plan).find((each) => each.waiting);
  try {
    const direct = waiting ? await recover(github, main, order) : await runOn(github, writer, main, order);
    if (direct) return { ...direct, seen: { ...seen, main: direct.branch } };
  } catch (thrown) {
    if (!failedAs(thrown, "protected")) throw thrown;
  }

  const before = waiting || (await openCommandBranch(writer, commandBranches, plan, main.oid));
  const tip = await openBranch(github, main.repo, before.name, await catchUp(writer, before, main.name));
  const outcome = await runOn(github, writer, tip, order);
  const isWaiting = before.waiting || outcome.commit !== undefined;
  const { pull, refusal } = isWaiting ? await ensurePull(writer, before, main.name, plan) : {};
  const branch = { ...before, oid: outcome.branch.oid, behind: false, waiting: isWaiting, pull };
  const awaiting = {
    link: branchLink(repository, branch),
    refusal,
    byWorkflow: github.viewer === WORKFLOW_BOT,
    branch,
  };
  return {
    ...outcome,
    ...(isWaiting && { awaiting }),
    seen: { ...seen, commandBranches: [...commandBranches.filter((each) => each !== before), branch] },
  };
}

/** Runs an order on a pull request's branch. */
export async function commitOnBranch(
  github: GitHub,
  writer: Writer,
  { repo, name }: Pick<Branch, "repo" | "name">,
  order: Order,
): Promise<Outcome> {
  const tip = await readBranch(github, name);
  if (!tip) throw new Refusal(`The branch ${name} is gone.`);
  return runOn(github, writer, await openBranch(github, repo, name, tip.oid), order);
}

async function openBranch(github: GitHub, repo: string, name: string, oid: string): Promise<Branch> {
  const snapshot = await readSnapshot(github, oid);
  if (!snapshot) throw new GitHubError("stale", `GitHub does not have the head of ${name} yet.`);
  return { ...snapshot, repo, name, seenOid: oid };
}

/** The outcome of an order that an earlier run committed, and then failed to answer. */
async function recover(
  github: GitHub,
  branch: Branch,
  { key, givenAt, invocations }: Order,
): Promise<Outcome | undefined> {
  if (!invocations.some(mayWrite)) return undefined;
  for (const commit of await recentCommits(github, branch.seenOid, givenAt)) {
    const lines = linesOfCommit(commit.message, key);
    if (lines) return { lines, data: undefined, exitCode: undefined, branch, commit };
  }
  return undefined;
}

async function runOn(github: GitHub, writer: Writer, branch: Branch, order: Order): Promise<Outcome> {
  const earlier = await recover(github, branch, order);
  if (earlier) return earlier;
  if (branch.settingsProblems.length > 0)
    throw new Refusal("The settings are invalid:", ...branch.settingsProblems.map(formatProblem));
  const { draft, ...told } = await settle(() => {
    const draft = new Draft(branch.workspace, order.context);
    const reports = order.invocations.map((invocation) => runCommand(draft, invocation));
    const last = reports.at(-1);
    const data = order.context.prefix === "stepsync" ? last?.data() : undefined;
    return { draft, lines: reports.flatMap((report) => report.lines()), data, exitCode: last?.exitCode };
  });
  const files = await settle(() => throughLinks(draft.files, changedFiles(branch.workspace, draft)));
  if (files.length === 0) return { ...told, branch, commit: undefined };

  const message = commitMessage(told.lines, order.context.actor(), order.key);
  const target = { repo: branch.repo, branch: branch.name, head: branch.oid };
  const commit = await writer.send({ kind: "commit", ...target, files, ...message });
  return {
    ...told,
    commit,
    branch: { ...branch, oid: commit.oid || branch.oid, workspace: draft.workspace },
  };
}

/** Commands can undo each other, and GitHub refuses to delete a file that is not there. */
function changedFiles({ planFiles, archive }: Workspace, draft: Draft): Draft["changes"] {
  const texts = new Map(planFiles.map(({ path, text }) => [path, text]));
  const archived = new Set([...archive.values()].map(({ path }) => path));
  return draft.changes.filter(({ path, text }) => text !== texts.get(path) || archived.has(path));
}

/** The plan that an order is about, as far as can be told before it is run. */
function planOf({ invocations: [first], context }: Order, { planFiles }: Workspace): string {
  const word = first?.words[0]?.normalize("NFKC") ?? "";
  const byIssue = /^#\d+$/.test(word) ? context.issue?.(Number(word.slice(1)))?.plan : undefined;
  const byName = first?.command.namesPlan ? word : undefined;
  const guesses = [first?.options.plan, byIssue, foreignId(word)?.plan, byName, context.here?.plan];
  const known = guesses.flatMap(
    (guess) => planFiles.find(({ name }) => sameName(name, String(guess ?? ""))) ?? [],
  );
  return (known[0] ?? planFiles[0])?.name ?? "plans";
}
