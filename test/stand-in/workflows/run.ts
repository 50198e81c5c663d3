import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Body } from "../http/messages.ts";
import type { StandIn } from "../index.ts";
import { Unimplemented } from "../model/refusal.ts";
import { ACTIONS } from "./actions.ts";
import { holds, interpolate } from "./expressions.ts";
import type { WorkflowRun } from "./jobs.ts";

/** What the runs of one repository share. */
export interface Runners {
  github: StandIn;
  /** The repository on disk. */
  origin: string;
  /** For the runners' files. */
  folder: string;
  env: NodeJS.ProcessEnv;
  secrets: Record<string, string>;
  vars: Record<string, string>;
}

export interface JobEnding {
  result: "success" | "failure" | "skipped";
  outputs: Body;
  log: string;
}

/**
 * Runs a workflow's jobs in the file's order, each in a fresh folder. It keeps no `concurrency` and no time limit.
 * `isLost` can end the run before a job, as an outage would.
 */
export async function runWorkflow(
  runners: Runners,
  run: WorkflowRun,
  id: number,
  isLost = (_ended: Record<string, JobEnding>) => false,
): Promise<Record<string, JobEnding>> {
  const ended: Record<string, JobEnding> = {};
  for (const [name, job] of Object.entries<Body>(run.workflow.jobs)) {
    if (isLost(ended)) break;
    const needs = Object.fromEntries([job.needs ?? []].flat().map((each) => [each, ended[each]]));
    const succeeded = Object.values<JobEnding>(needs).every(({ result }) => result === "success");
    ended[name] = isDue(job.if, succeeded, { github: run.github, needs, vars: runners.vars })
      ? await runJob(runners, run, id, name, needs)
      : { result: "skipped", outputs: {}, log: "" };
  }
  return ended;
}

/** Unless it says `always()`, a condition also asks that nothing before it has failed. */
const isDue = (condition: string | undefined, succeeded: boolean, contexts: object): boolean =>
  (succeeded || /always\(\)/.test(condition ?? "")) && holds(condition ?? true, contexts);

async function runJob(
  runners: Runners,
  run: WorkflowRun,
  id: number,
  name: string,
  needs: Body,
): Promise<JobEnding> {
  const { github, origin, secrets, vars } = runners;
  const job = run.workflow.jobs[name];
  const folder = join(runners.folder, `${id}`);
  const [workspace, temp] = [join(folder, name, "workspace"), join(folder, name, "temp")];
  for (const each of [workspace, temp]) mkdirSync(each, { recursive: true });
  const writes = ["contents", "issues", "pull-requests"].every(
    (scope) => job.permissions?.[scope] === "write",
  );
  const token = writes ? "actions" : "actions-read";
  const steps: Body = {};
  const contexts = { github: { ...run.github, token }, needs, secrets, vars, steps, runner: { temp } };
  const filled = (map: Body = {}) =>
    Object.fromEntries(Object.entries(map).map(([key, text]) => [key, interpolate(String(text), contexts)]));

  let [log, succeeded] = ["", true];
  for (const step of job.steps) {
    const env = {
      ...runners.env,
      ...github.env,
      GITHUB_REPOSITORY: run.github.repository,
      GITHUB_RUN_ID: `${id}`,
      GITHUB_RUN_ATTEMPT: "1",
      GITHUB_OUTPUT: join(temp, "output"),
      RUNNER_TEMP: temp,
      ...filled({ ...run.workflow.env, ...job.env, ...step.env }),
    };
    let ending: Body = { outcome: "skipped", outputs: {}, log: "" };
    if (isDue(step.if, succeeded, contexts)) {
      const artifacts = join(folder, "artifacts");
      ending = step.uses
        ? useAction(step.uses, filled(step.with), {
            github,
            origin,
            sha: run.sha,
            workspace,
            artifacts,
            token,
            env,
          })
        : await runScript(interpolate(step.run, contexts), workspace, env);
    }
    log += ending.log;
    // A script that is killed stands for a runner that is lost, with all that it had to tell.
    if (ending.killed) return { result: "failure", outputs: {}, log };
    succeeded &&= ending.outcome !== "failure";
    if (step.id) steps[step.id] = ending;
  }
  return { result: succeeded ? "success" : "failure", outputs: filled(job.outputs), log };
}

function useAction(uses: string, inputs: Body, place: Parameters<(typeof ACTIONS)[string]>[1]): Body {
  const action = ACTIONS[uses.replace(/@.*/, "")];
  if (!action) throw new Unimplemented(`the action ${uses}`);
  try {
    return { outcome: "success", outputs: action(inputs, place), log: "" };
  } catch (thrown) {
    return { outcome: "failure", outputs: {}, log: `${thrown}\n` };
  }
}

/** `$RUNNER_GROUP` is the script's own process group, for a test that has it die. */
async function runScript(
  script: string,
  cwd: string,
  env: NodeJS.ProcessEnv & { GITHUB_OUTPUT: string },
): Promise<Body> {
  writeFileSync(env.GITHUB_OUTPUT, "");
  const child = spawn("bash", ["-ec", `export RUNNER_GROUP=$$\n${script}`], {
    cwd,
    env,
    detached: true,
    stdio: ["ignore", "pipe", "pipe"],
  });
  let log = "";
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding("utf8").on("data", (text) => (log += text));
  const [code, signal] = await once(child, "close");
  const written = readFileSync(env.GITHUB_OUTPUT, "utf8").matchAll(/^(\w+)=(.*)$/gm);
  const outputs = Object.fromEntries([...written].map(([, key, value]) => [key, value]));
  return { outcome: code === 0 ? "success" : "failure", outputs, log, killed: signal !== null };
}
