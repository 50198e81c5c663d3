import type { Report } from "../../shared/commands/command.ts";
import { stepByFullId } from "../../shared/commands/find-step.ts";
import { Refusal, UsageError } from "../../shared/commands/refusal.ts";
import { set } from "../../shared/commands/set.ts";
import type { GitHub } from "../../shared/github/client.ts";
import { failedAs, ignoring } from "../../shared/github/errors.ts";
import type { Write } from "../../shared/github/writes.ts";
import { observeRepository } from "../../shared/mirror/observe/repository.ts";
import { addressOf } from "../../shared/mirror/pending/pending.ts";
import { PATIENCE_MS } from "../../shared/mirror/write/limits.ts";
import { persist } from "../../shared/mirror/write/retry.ts";
import { openJournal, Writer } from "../../shared/mirror/write/writer.ts";
import { isClaimed } from "../../shared/plan/claims.ts";
import { agentPull } from "../../shared/render/agents.ts";
import { type Line, line, shorten } from "../../shared/render/text.ts";
import { connect } from "../connect.ts";
import { runRemote } from "../remote.ts";
import { Checkout } from "../run/git/checkout.ts";
import type { Terminal } from "../terminal.ts";
import { findRoot } from "../work-tree.ts";
import { giveBack, type StepCommand, type Unfinished } from "./give-back.ts";
import { MAX_TEXT, readAccount, readWork } from "./work.ts";

const SEE_AGENT = "The log of the agent's job says why there is no pull request.";

/** Opens the pull request for an agent's finished work, or else gives the step back. Safe to repeat. */
export async function finish(name: string, folder: string, terminal: Terminal): Promise<Report> {
  const { env } = terminal;
  const { STEPSYNC_OWNER: owner, PULL_REQUEST_TOKEN: token } = env;
  if (!owner || !token) throw new UsageError("This is for the agents' workflow, which sets its variables.");
  const github = connect(terminal, undefined);
  const { repository, main, mirror } = await persist(github, PATIENCE_MS, () =>
    observeRepository(github, "all"),
  );
  const step = stepByFullId(mirror.workspace, name);
  const { number: issue, marker } = (step && mirror.byStep.get(step)?.issue) ?? {};
  if (!step || !issue || !isClaimed(step) || step.owner !== owner)
    return reportOf([[`The claim of ${owner} has ended meanwhile, so its work is not used.`]]);

  const home = new Checkout(findRoot(terminal.cwd), env);
  const [account, work] = [readAccount(folder), await readWork(home, folder, step)];
  const head = `stepsync-agent/${issue}-${owner.replace(/^.*\//, "")}`;
  const log = `${repository.url}/actions/runs/${env.GITHUB_RUN_ID}`;
  const giveUp = async (why: string, outcome: Pick<Unfinished, "branch" | "obstacle">): Promise<Report> => {
    const wasSkipped = env.AGENT_OUTCOME === "skipped";
    const dispatches = marker?.dispatch?.times ?? 1;
    const commands = giveBack({ owner, wasSkipped, dispatches, account, work, log, ...outcome });
    return { ...reportOf([...(await runAll(commands, name, terminal)), [why]]), exitCode: 1 };
  };

  const isDone = work?.step.status === "done";
  if (!work || work.changesWorkflows || (work.isEmpty && !isDone)) return giveUp(SEE_AGENT, {});
  const rejection = push(home, work.commit, head);
  if (rejection) {
    const obstacle = `GitHub refused the agent's branch. The reason is in the log, and the work in the artifact, of ${log}`;
    return giveUp(rejection, { obstacle });
  }
  if (!isDone) return giveUp(SEE_AGENT, { branch: head });

  const summary = shorten(work.step.summary, MAX_TEXT);
  const text = agentPull(mirror.site, step, { ...work, issue, summary, notices: account?.notices ?? [] });
  // The checks of a pull request that the workflow's own token opens would wait for approval.
  const author = connect({ ...terminal, env: { ...env, GITHUB_TOKEN: token } }, undefined);
  const refusal = await openPull(author, repository.id, {
    kind: "open-pull",
    branch: head,
    base: main.name,
    ...text,
  });
  if (refusal) {
    const page = addressOf(repository, { name: head, oid: work.commit, pull: undefined, holds: undefined });
    const obstacle = `The agent has finished, but GitHub refused its pull request. Open one that closes this step's issue, and then release the step: ${page}`;
    return giveUp(refusal, { branch: head, obstacle });
  }
  const lines = await runAll([[set, { summary }]], name, terminal);
  return reportOf([line`The pull request for ${step} is open, from ${head}.`, ...lines]);
}

/** Returns GitHub's refusal, as for a rule or a secret in the work. Throws a failure that may pass. */
function push(home: Checkout, commit: string, branch: string): string | undefined {
  // An earlier attempt of this job may have pushed it, and people may have added to that.
  if (home.commitOf(`refs/remotes/origin/${branch}`)) return undefined;
  try {
    home.git("push", "--quiet", "origin", `${commit}:refs/heads/${branch}`);
    return undefined;
  } catch (thrown) {
    if (thrown instanceof Refusal && /\[remote rejected\]|error: 403/.test(thrown.message))
      return thrown.message;
    throw thrown;
  }
}

/** Returns GitHub's refusal, if there is one. */
const openPull = (github: GitHub, repositoryId: string, pull: Write): Promise<string | undefined> =>
  persist(github, PATIENCE_MS, async () => {
    // A branch has one pull request at most, so after a lost reply the next try is told that it is taken.
    await Writer.open(github, repositoryId, openJournal(false)).send(pull).catch(ignoring("taken"));
    return undefined;
  }).catch((thrown: unknown) => {
    if (failedAs(thrown, "forbidden", "refused")) return thrown.message;
    throw thrown;
  });

async function runAll(commands: StepCommand[], step: string, terminal: Terminal): Promise<Line[]> {
  const lines: Line[] = [];
  for (const [command, options] of commands) {
    const report = await runRemote({ command, words: [], options: { step, ...options } }, terminal);
    lines.push(...report.lines());
  }
  return lines;
}

const reportOf = (lines: Line[]): Report => ({ lines: () => lines, data: () => ({}) });
