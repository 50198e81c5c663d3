import type { Command, Options, Report } from "../../shared/commands/command.ts";
import { stepByFullId } from "../../shared/commands/find-step.ts";
import { UsageError } from "../../shared/commands/refusal.ts";
import { save } from "../../shared/commands/save.ts";
import { set } from "../../shared/commands/set.ts";
import { hold, release } from "../../shared/commands/status-changes.ts";
import type { GitHub } from "../../shared/github/client.ts";
import { failedAs } from "../../shared/github/errors.ts";
import type { Write } from "../../shared/github/writes.ts";
import { observeRepository } from "../../shared/mirror/observe/repository.ts";
import { PATIENCE_MS } from "../../shared/mirror/write/limits.ts";
import { persist } from "../../shared/mirror/write/retry.ts";
import { openJournal, Writer } from "../../shared/mirror/write/writer.ts";
import { isClaimed } from "../../shared/plan/claims.ts";
import { agentPullBody } from "../../shared/render/agents.ts";
import { inert } from "../../shared/render/inert.ts";
import { issueTitle } from "../../shared/render/step-issue.ts";
import { type Line, line, shorten } from "../../shared/render/text.ts";
import { connect } from "../connect.ts";
import { runRemote } from "../remote.ts";
import { Checkout } from "../run/git/checkout.ts";
import type { Terminal } from "../terminal.ts";
import { findRoot } from "../work-tree.ts";
import { type Account, readAccount, readWork, type Work } from "./work.ts";

/** On a pushed branch these run with the repository's secrets, before anyone has reviewed them. */
const RUNS_IN_WORKFLOWS = /^\.github(\/(workflows|actions)(\/|$)|$)/i;
/** The loop's reasons for stopping that are no fault of the step's. */
const UNAVAILABLE = ["no-agent", "agent-unavailable"];
const MAX_TEXT = 10_000;

type PlanCommand = [command: Command, options: Options];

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
  const issue = step && mirror.byStep.get(step)?.issue;
  if (!step || !issue || !isClaimed(step) || step.owner !== owner)
    return reportOf([[`The claim of ${owner} has ended meanwhile, so its work is not used.`]]);

  const home = new Checkout(findRoot(terminal.cwd), env);
  const [account, work] = [readAccount(folder), await readWork(home, folder, step)];
  const isPushable = work && !work.paths.some((path) => RUNS_IN_WORKFLOWS.test(path));
  const isDone = isPushable && work.step.status === "done";
  const branch = `stepsync-agent/${issue.number}-${owner.replace(/^.*\//, "")}`;
  const isPushed = isDone || (isPushable && work.paths.length > 0);
  // An earlier attempt of this job may have pushed it, and people may have added to that.
  if (isPushed && !home.commitOf(`refs/remotes/origin/${branch}`))
    home.git("push", "--quiet", "origin", `${work.commit}:refs/heads/${branch}`);

  const lines: Line[] = [];
  const runAll = async (commands: PlanCommand[]): Promise<void> => {
    for (const [command, options] of commands)
      lines.push(
        ...(await runRemote({ command, words: [], options: { step: name, ...options } }, terminal)).lines(),
      );
  };
  if (!isDone) {
    const log = `${repository.url}/actions/runs/${env.GITHUB_RUN_ID}`;
    const neverStarted = env.AGENT_OUTCOME === "skipped" || (account?.runs === 0 && !work);
    const hasRun = !neverStarted && !UNAVAILABLE.includes(account?.stop ?? "");
    if (!hasRun)
      lines.push(["The agent could not run, so this is not counted as a try. Its job's log says why."]);
    await runAll(givingBack({ owner, account, work, hasRun, log, branch: isPushed ? branch : undefined }));
    return { ...reportOf(lines), exitCode: 1 };
  }

  const summary = shorten(work.step.summary, MAX_TEXT);
  const delivery = {
    issue: issue.number,
    summary,
    notices: account?.notices ?? [],
    planChanges: work.planChanges,
  };
  const [title, body] = [issueTitle(inert(step.name)), agentPullBody(mirror.site, step, delivery)];
  // GitHub starts no checks for a pull request that the workflow's own token opens.
  const author = connect({ ...terminal, env: { ...env, GITHUB_TOKEN: token } }, undefined);
  await openPull(author, repository.id, { kind: "open-pull", branch, base: main.name, title, body });
  lines.push(line`The pull request for ${step} is open, from ${branch}.`);
  await runAll([[set, { summary }]]);
  return reportOf(lines);
}

const reportOf = (lines: Line[]): Report => ({ lines: () => lines, data: () => ({}) });

/** A branch has one pull request at most, so after a lost reply the next try is told that it is taken. */
const openPull = (github: GitHub, repositoryId: string, pull: Write): Promise<void> =>
  persist(github, PATIENCE_MS, async () => {
    try {
      await Writer.open(github, repositoryId, openJournal(false)).send(pull);
    } catch (thrown) {
      if (!failedAs(thrown, "taken")) throw thrown;
    }
  });

interface Unfinished {
  owner: string;
  account: Account | undefined;
  work: Work | undefined;
  /** Whether an agent got to work on the step. If none did, that is no try. */
  hasRun: boolean;
  log: string;
  /** Where the work was pushed. */
  branch: string | undefined;
}

/** The claim ends last, since from then on the next agent can start. */
function givingBack({ owner, account, work, hasRun, log, branch }: Unfinished): PlanCommand[] {
  const commands: PlanCommand[] = [];
  const checkpoint = work?.step.checkpoint;
  if (branch || (hasRun && checkpoint)) {
    const where = branch && `The work so far is on the branch ${branch}, which is not merged.`;
    const { done = "", remaining = "", notes = "" } = checkpoint ?? {};
    const parts = { done: [where, done].filter(Boolean).join("\n"), remaining, notes };
    commands.push([
      save,
      Object.fromEntries(Object.entries(parts).map(([part, text]) => [part, shorten(text, MAX_TEXT)])),
    ]);
  }
  const forPerson = work?.paths.some((path) => RUNS_IN_WORKFLOWS.test(path))
    ? `The agent changed workflows or actions, which only a person may push. Its work is in the artifact of ${log}`
    : work?.step.hold;
  if (forPerson) commands.push([hold, { reason: shorten(forPerson, MAX_TEXT) }]);
  const how = account ? "The agent did not finish the step." : "The agent's job was cut off.";
  const failed = hasRun && !forPerson ? `${how} Its log: ${log}` : undefined;
  return [...commands, [release, { claim: owner, reason: failed }]];
}
