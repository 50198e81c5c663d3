import { error, type Problem } from "../plan/problem.ts";
import type { StepView } from "../plan/state.ts";
import { placeOf } from "../plan/validate.ts";
import { verifyScripts } from "../plan/verify-commands.ts";
import { runCheck, type Shell } from "./shell.ts";

/** How each failing step's `verify` ended. A command that several share runs once. */
export async function failedVerifies(steps: StepView[], shell: Shell): Promise<Map<StepView, string>> {
  const endings = new Map<string, string | undefined>();
  const failures = new Map<StepView, string>();
  for (const step of steps) {
    for (const script of verifyScripts(step)) {
      if (!endings.has(script)) endings.set(script, await runCheck(script, shell));
      const failure = endings.get(script);
      if (!failure) continue;
      failures.set(step, step.verify.length > 1 ? `\`${script}\` ${failure}` : failure);
      break;
    }
  }
  return failures;
}

export const isVerifiable = ({ status, verify }: StepView): boolean => status === "done" && verify.length > 0;

/** Verifies the done steps among `steps`. */
export async function verifySteps(steps: StepView[], shell: Shell): Promise<Problem[]> {
  const done = steps.filter(isVerifiable);
  return [...(await failedVerifies(done, shell))].map(([step, failure]) =>
    error(
      placeOf(step, "verify"),
      `"${step.id}" is marked done, but its verify command ${failure}`,
      "Make it pass, or reopen the step.",
    ),
  );
}
