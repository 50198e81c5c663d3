import { type Invocation, mayWrite, type Report } from "../shared/commands/command.ts";
import { type Context, Draft } from "../shared/commands/draft.ts";
import { UsageError } from "../shared/commands/refusal.ts";
import { runCommand } from "../shared/commands/run.ts";
import { undoLines } from "../shared/commands/undo.ts";
import { openWorkspace } from "../shared/formats/open-workspace.ts";
import { withProgress } from "../shared/pending/overlay.ts";
import { planName } from "../shared/plan/project-file.ts";
import { chosenPlan, keepChoice } from "./chosen-plan.ts";
import { type GivenFile, givenFile } from "./given-file.ts";
import { identity } from "./identity.ts";
import { fetchedProgress } from "./pending/fetched.ts";
import { withPendingNote } from "./pending/note.ts";
import { readPast, rememberSave } from "./recall/past.ts";
import { refuseDuringRun } from "./run/occupied.ts";
import { changedStFiles, withStLocks } from "./st-lock.ts";
import { withPlansLocked } from "./store.ts";
import { withStrayPlans } from "./stray-plans.ts";
import type { Terminal } from "./terminal.ts";
import { diskFiles, findRoot } from "./work-tree.ts";

/** What coding agents, and those who start them, set for the commands that they run. */
const AGENT_VARIABLES = ["STEPSYNC_OWNER", "STEPSYNC_ROLE", "CLAUDECODE", "CODEX_THREAD_ID", "GEMINI_CLI"];

export function localContext(root: string, { env }: Pick<Terminal, "env">): Context {
  // `run` tells its agents which plan they are on.
  const plan = env.STEPSYNC_PLAN ? planName(env.STEPSYNC_PLAN) : chosenPlan(root);
  const now = new Date();
  return {
    prefix: "stepsync",
    ...identity(root, env),
    isAgent: AGENT_VARIABLES.some((name) => env[name]),
    today: new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10),
    here: plan ? { plan } : undefined,
    past: (session) => readPast(root, env, session),
  };
}

export async function openDraft(
  root: string,
  terminal: Pick<Terminal, "env"> & { cwd?: string },
  file?: GivenFile,
): Promise<Draft> {
  const workspace = file
    ? await file.open()
    : withStrayPlans(
        withProgress(await openWorkspace(diskFiles(root)), await fetchedProgress(root)),
        root,
        terminal.cwd,
      );
  return new Draft(workspace, { ...localContext(root, terminal), options: file?.options });
}

/** Reads the plans under the lock, lets `work` change them, and saves the result unless it throws. */
export const changePlans = <T>(
  root: string,
  terminal: Pick<Terminal, "env">,
  work: (draft: Draft) => T,
  file?: GivenFile,
): Promise<T> =>
  withPlansLocked(root, async (save) => {
    if (!file) refuseDuringRun(root, terminal.env);
    const attempt = async (): Promise<{ draft: Draft; result: T }> => {
      const draft = await openDraft(root, terminal, file);
      return { draft, result: work(draft) };
    };
    const first = await attempt();
    const stFiles = changedStFiles(first.draft);
    return withStLocks(root, stFiles, async () => {
      // st may have written between the first reading and our getting its lock.
      const { draft, result } = stFiles.length > 0 ? await attempt() : first;
      save(draft.changes);
      return result;
    });
  });

/** Runs a command from the table on the work tree around `cwd`. */
export async function runLocally(
  invocation: Invocation,
  terminal: Pick<Terminal, "cwd" | "env">,
  caller: "terminal" | "mcp" = "terminal",
): Promise<{ report: Report; draft: Draft }> {
  const file = givenFile(invocation.options, terminal.cwd);
  if (file && invocation.command.namesPlan)
    throw new UsageError(`${invocation.command.name} is about the repository's plans, and takes no --file.`);
  const root = file?.root ?? findRoot(terminal.cwd);
  // The loop runs `verify` itself, once its agent has ended.
  const context: Partial<Context> = { asksToVerify: !terminal.env.STEPSYNC_ROLE };
  if (caller === "mcp") context.isAgent = true;
  else if (invocation.options.verify === true) {
    const { verifyFirst } = await import("./verify-first.ts");
    const trial = await openDraft(root, terminal, file);
    context.verifier = await verifyFirst(trial, invocation, { cwd: root, env: terminal.env });
  }
  const work = (draft: Draft): { report: Report; draft: Draft } => {
    Object.assign(draft.context, context);
    const before = draft.workspace;
    const report = runCommand(draft, invocation);
    return { report: { ...report, lines: () => [...report.lines(), ...undoLines(before, draft)] }, draft };
  };
  const outcome = mayWrite(invocation)
    ? await changePlans(root, terminal, work, file)
    : work(await openDraft(root, terminal, file));
  if (invocation.command.savesCheckpoint) rememberSave(root, outcome.draft, outcome.report);
  const { chosen, workspace } = outcome.draft;
  if (chosen && workspace.planFiles.length > 1) keepChoice(root, chosen);
  return { ...outcome, report: withPendingNote(outcome.report, workspace) };
}
