import { appendFileSync } from "node:fs";
import type { Command, Report } from "../../shared/commands/command.ts";
import { start } from "../../shared/commands/progress.ts";
import { Refusal, UsageError } from "../../shared/commands/refusal.ts";
import { agentOwner, isForAgents, withinLimits } from "../../shared/plan/claims.ts";
import type { StepView } from "../../shared/plan/state.ts";
import { line } from "../../shared/render/text.ts";
import { runRemote } from "../remote.ts";
import type { Terminal } from "../terminal.ts";

class NotWanted extends Refusal {}

/** A dispatch can come twice or late, so the plan is asked again, in the very commit that starts the step. */
const startIfWanted: Command = {
  ...start,
  run(args, draft) {
    const step = args.step as unknown as StepView;
    if (!isForAgents(step)) throw new NotWanted(line`No agent starts: ${step} is taken, or not ready.`);
    if (withinLimits(draft.workspace, [step]).length === 0)
      throw new NotWanted(line`No agent starts on ${step}: as many as are allowed have started.`);
    return start.run(args, draft);
  },
};

/** Starts the step on GitHub for this workflow run. Only if that wins does the job get the output `owner`. */
export async function claim(step: string, terminal: Terminal): Promise<Report> {
  const { GITHUB_RUN_ID: run, GITHUB_RUN_ATTEMPT: attempt, GITHUB_OUTPUT: outputs } = terminal.env;
  if (!run || !attempt || !outputs)
    throw new UsageError("This is for the agents' workflow. To claim a step yourself, use start --remote.");
  const owner = agentOwner(`${run}.${attempt}`);
  const asOwner = { ...terminal, env: { ...terminal.env, STEPSYNC_OWNER: owner } };
  try {
    const report = await runRemote({ command: startIfWanted, words: [], options: { step, owner } }, asOwner);
    appendFileSync(outputs, `owner=${owner}\n`);
    return report;
  } catch (thrown) {
    if (!(thrown instanceof NotWanted)) throw thrown;
    return { lines: () => thrown.lines, data: () => ({ owner: null }) };
  }
}
