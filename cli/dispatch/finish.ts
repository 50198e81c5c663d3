import type { Report } from "../../shared/commands/command.ts";
import { stepByFullId } from "../../shared/commands/find-step.ts";
import { UsageError } from "../../shared/commands/refusal.ts";
import { set } from "../../shared/commands/set.ts";
import type { GitHub } from "../../shared/github/client.ts";
import { ignoring } from "../../shared/github/errors.ts";
import type { Write } from "../../shared/github/writes.ts";
import { observeRepository } from "../../shared/mirror/observe/repository.ts";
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
import { giveBack, type StepCommand } from "./give-back.ts";
import { MAX_TEXT, readAccount, readWork, type Work } from "./work.ts";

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
  const branch = work && push(home, work, `stepsync-agent/${issue}-${owner.replace(/^.*\//, "")}`);
  if (!branch || work.step.status !== "done") {
    const log = `${repository.url}/actions/runs/${env.GITHUB_RUN_ID}`;
    const wasSkipped = env.AGENT_OUTCOME === "skipped";
    const dispatches = marker?.dispatch?.times ?? 1;
    const commands = giveBack({ owner, wasSkipped, dispatches, account, work, branch, log });
    const lines = await runAll(commands, name, terminal);
    return {
      ...reportOf([...lines, ["The log of the agent's job says why there is no pull request."]]),
      exitCode: 1,
    };
  }

  const summary = shorten(work.step.summary, MAX_TEXT);
  const text = agentPull(mirror.site, step, { ...work, issue, summary, notices: account?.notices ?? [] });
  // The checks of a pull request that the workflow's own token opens would wait for approval.
  const author = connect({ ...terminal, env: { ...env, GITHUB_TOKEN: token } }, undefined);
  await openPull(author, repository.id, { kind: "open-pull", branch, base: main.name, ...text });
  const lines = await runAll([[set, { summary }]], name, terminal);
  return reportOf([line`The pull request for ${step} is open, from ${branch}.`, ...lines]);
}

/** Returns the branch, unless the work may not be pushed or there is nothing in it to keep. */
function push(
  home: Checkout,
  { step, commit, isEmpty, changesWorkflows }: Work,
  branch: string,
): string | undefined {
  if (changesWorkflows || (isEmpty && step.status !== "done")) return undefined;
  // An earlier attempt of this job may have pushed it, and people may have added to that.
  if (!home.commitOf(`refs/remotes/origin/${branch}`))
    home.git("push", "--quiet", "origin", `${commit}:refs/heads/${branch}`);
  return branch;
}

/** A branch has one pull request at most, so after a lost reply the next try is told that it is taken. */
const openPull = (github: GitHub, repositoryId: string, pull: Write): Promise<void> =>
  persist(github, PATIENCE_MS, async () => {
    await Writer.open(github, repositoryId, openJournal(false)).send(pull).catch(ignoring("taken"));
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
