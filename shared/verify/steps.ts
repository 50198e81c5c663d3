import { execa } from "execa";
import { error, type Problem } from "../plan/problem.ts";
import type { StepView } from "../plan/state.ts";
import { placeOf } from "../plan/validate.ts";

export interface Shell {
  cwd: string;
  env: NodeJS.ProcessEnv;
}

const TIMEOUT_MS = 30 * 60_000;
const KEPT_CHARACTERS = 1500;

/** Runs a `verify` command. Returns how it failed, with the end of what it printed. */
async function runVerify(command: string, { cwd, env }: Shell): Promise<string | undefined> {
  const options = {
    cwd,
    env,
    extendEnv: false,
    shell: true,
    stdin: "ignore",
    all: true,
    reject: false,
    timeout: TIMEOUT_MS,
  } as const;
  const { failed, timedOut, exitCode, signal, all = "" } = await execa(command, options);
  if (!failed) return undefined;
  const ending = timedOut ? "ran for over 30 minutes" : `ended with ${signal ?? `exit code ${exitCode}`}`;
  return all.trim() ? `${ending}:\n${all.trim().slice(-KEPT_CHARACTERS)}\n` : `${ending}.`;
}

/** Verifies the done steps among `steps`. A command that several share runs once. */
export async function verifySteps(steps: StepView[], shell: Shell): Promise<Problem[]> {
  const failures = new Map<string, string | undefined>();
  const problems: Problem[] = [];
  for (const step of steps.filter(({ status, verify }) => status === "done" && verify)) {
    if (!failures.has(step.verify)) failures.set(step.verify, await runVerify(step.verify, shell));
    const failure = failures.get(step.verify);
    if (!failure) continue;
    const cause = `"${step.id}" is marked done, but its verify command ${failure}`;
    problems.push(error(placeOf(step, "verify"), cause, "Make it pass, or reopen the step."));
  }
  return problems;
}
