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
import type { Branch, Observation } from "../observe/observe.ts";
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
  workspace: Workspace;
  commit: Pick<PastCommit, "oid" | "url"> | undefined;
  awaiting?: Awaiting & { pull: number | undefined; branch: CommandBranch };
}

/** The commits that could have been made for an order given at that time. */
export function recentCommits(github: GitHub, head: string, givenAt: number): Promise<PastCommit[]> {
  const since = (Math.floor(givenAt / HOUR_MS) - 1) * HOUR_MS;
  return github.remember(`history ${head} ${since}`, () => readHistory(github, head, since));
}

/** Runs commands on GitHub. A commit names the head that it was worked out from, so a lost race throws "stale". */
export class Executor {
  readonly #github: GitHub;
  readonly #writer: Writer;
  readonly #seen: Observation;

  constructor(github: GitHub, writer: Writer, seen: Observation) {
    this.#github = github;
    this.#writer = writer;
    this.#seen = seen;
  }

  /** On the default branch or, if that is protected, on the plan's branch of commands. */
  async run(order: Order): Promise<Outcome> {
    const { main, commandBranches } = this.#seen;
    const plan = planOf(order, main.workspace);
    const waiting =
      order.invocations.some(mayWrite) && branchesOf(commandBranches, plan).find((branch) => branch.waiting);
    if (waiting) return (await this.#recover(main, order)) ?? this.#runAwaiting(waiting, plan, order);
    try {
      return await this.#runOn(main, order);
    } catch (thrown) {
      if (!failedAs(thrown, "protected")) throw thrown;
      return this.#runAwaiting(
        await openCommandBranch(this.#writer, commandBranches, plan, main.oid),
        plan,
        order,
      );
    }
  }

  async runOnBranch(name: string, order: Order): Promise<Outcome> {
    if (name === this.#seen.main.name) return this.run(order);
    const tip = await readBranch(this.#github, name);
    if (!tip) throw new Refusal(`The branch ${name} is gone.`);
    return this.#runOn(await this.#open(name, tip.oid), order);
  }

  async #runAwaiting(branch: CommandBranch, plan: string, order: Order): Promise<Outcome> {
    const { repository, main } = this.#seen;
    await catchUp(this.#writer, branch, main.name);
    const opened = await this.#open(branch.name, branch.oid);
    const outcome = await this.#runOn(opened, order);
    branch.oid = opened.oid;
    branch.waiting ||= outcome.commit !== undefined;
    if (!branch.waiting) return outcome;
    const refusal = await ensurePull(this.#writer, branch, main.name, plan);
    const byWorkflow = this.#github.viewer === WORKFLOW_BOT;
    return {
      ...outcome,
      awaiting: { link: branchLink(repository, branch), refusal, byWorkflow, pull: branch.pull, branch },
    };
  }

  async #open(name: string, oid: string): Promise<Branch> {
    const snapshot = await readSnapshot(this.#github, oid);
    if (!snapshot) throw new GitHubError("stale", `GitHub does not have the head of ${name} yet.`);
    return { ...snapshot, name, seenOid: oid };
  }

  async #recover(branch: Branch, { key, givenAt, invocations }: Order): Promise<Outcome | undefined> {
    if (!invocations.some(mayWrite)) return undefined;
    for (const commit of await recentCommits(this.#github, branch.seenOid, givenAt)) {
      const lines = linesOfCommit(commit.message, key);
      if (lines) return { lines, data: undefined, exitCode: undefined, workspace: branch.workspace, commit };
    }
    return undefined;
  }

  async #runOn(branch: Branch, order: Order): Promise<Outcome> {
    const earlier = await this.#recover(branch, order);
    if (earlier) return earlier;
    if (branch.settingsProblems.length > 0) {
      throw new Refusal(
        "The settings are invalid:",
        ...branch.settingsProblems.map((problem) => formatProblem(problem)),
      );
    }
    const { draft, ...told } = await settle(() => {
      const draft = new Draft(branch.workspace, order.context);
      const reports = order.invocations.map((invocation) => runCommand(draft, invocation));
      const last = reports.at(-1);
      const data = order.context.prefix === "stepsync" ? last?.data() : undefined;
      return { draft, lines: reports.flatMap((report) => report.lines()), data, exitCode: last?.exitCode };
    });
    const files = await settle(() => throughLinks(draft.files, this.#changedFiles(branch, draft)));
    if (files.length === 0) return { ...told, workspace: branch.workspace, commit: undefined };

    const message = commitMessage(told.lines, order.context.actor(), order.key);
    const commit = await this.#writer.send({
      kind: "commit",
      repo: this.#seen.repository.name,
      branch: branch.name,
      head: branch.oid,
      files,
      ...message,
    });
    Object.assign(branch, { oid: commit.oid || branch.oid, workspace: draft.workspace });
    return { ...told, workspace: draft.workspace, commit };
  }

  /** Commands can undo each other, and GitHub refuses to delete a file that is not there. */
  #changedFiles({ workspace }: Branch, draft: Draft): Draft["changes"] {
    const texts = new Map(workspace.planFiles.map(({ path, text }) => [path, text]));
    const archived = new Set([...workspace.archive.values()].map(({ path }) => path));
    return draft.changes.filter(({ path, text }) => text !== texts.get(path) || archived.has(path));
  }
}

/** The plan that an order is about, as far as can be told before it is run. */
function planOf({ invocations: [first], context }: Order, { planFiles }: Workspace): string {
  const word = first?.words[0]?.normalize("NFKC") ?? "";
  const byIssue = /^#\d+$/.test(word) ? context.issue?.(Number(word.slice(1)))?.plan : undefined;
  const byName = first && "name" in first.command.params && first.command.name !== "add" ? word : undefined;
  const guesses = [first?.options.plan, byIssue, foreignId(word)?.plan, byName, context.here?.plan];
  const known = guesses.flatMap(
    (guess) => planFiles.find(({ name }) => sameName(name, String(guess ?? ""))) ?? [],
  );
  return (known[0] ?? planFiles[0])?.name ?? "plans";
}
