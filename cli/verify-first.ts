import type { Invocation } from "../shared/commands/command.ts";
import type { Context, Draft } from "../shared/commands/draft.ts";
import { runCommand } from "../shared/commands/run.ts";
import type { StepView } from "../shared/plan/state.ts";
import { verifyText } from "../shared/plan/verify-commands.ts";
import type { Shell } from "../shared/verify/shell.ts";

type Verifier = NonNullable<Context["verifier"]>;

/**
 * Runs the `verify` that a command asks for, before the plans are locked: it may take long. The command is
 * tried on `trial`, which is thrown away, so that nothing runs for a step that would be refused anyway.
 */
export async function verifyFirst(trial: Draft, invocation: Invocation, shell: Shell): Promise<Verifier> {
  const asked: StepView[] = [];
  trial.context.verifier = (step) => void asked.push(step);
  runCommand(trial, invocation);
  const { failedVerifies } = await import("../shared/verify/steps.ts");
  const failures = await failedVerifies(asked, shell);
  const endings = new Map(asked.map((step) => [verifyText(step), failures.get(step)]));
  return (step) =>
    endings.has(verifyText(step)) ? endings.get(verifyText(step)) : "was changed while it ran. Try again.";
}
