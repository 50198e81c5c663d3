import { randomUUID } from "node:crypto";
import type { Invocation } from "../../commands/command.ts";
import { met } from "../../commands/met.ts";
import { Refusal } from "../../commands/refusal.ts";
import { release } from "../../commands/status-changes.ts";
import { failedAs } from "../../github/errors.ts";
import { dayOf } from "../../plan/dates.ts";
import { fullId, type PlanView } from "../../plan/state.ts";
import { count } from "../../render/text.ts";
import { hasLapsed } from "../diff/claims.ts";
import { outsideWaits } from "../diff/outside.ts";
import { type Observation, withIssues } from "../observe/repository.ts";
import type { Writer } from "../write/writer.ts";
import { carryOut } from "./order.ts";

/** For each plan that has any, the commands that record a completed outside dependency or end a lapsed claim. */
export function dueOwnCommands({ mirror, pending }: Observation): Invocation[][] {
  const idle = count(mirror.workspace.settings.claimMinutes, "minute");
  const reason = `The claim lapsed, after ${idle} with no activity and no open pull request.`;
  const commandsFor = ({ steps }: PlanView): Invocation[] =>
    steps.flatMap((step) => [
      ...outsideWaits(step)
        .filter(({ id }) => mirror.standings.get(id) === "completed")
        .map(({ id }) => ({ command: met, words: [fullId(step), id], options: {} })),
      ...(hasLapsed(mirror, step)
        ? [{ command: release, words: [fullId(step)], options: { claim: step.owner, reason } }]
        : []),
    ]);
  return mirror.workspace.plans
    .filter(({ name }) => !pending.frozen.has(name))
    .map(commandsFor)
    .filter((commands) => commands.length > 0);
}

/** Nobody asked, so there is no reply: the step's issue shows the result. What is refused is tried by later runs. */
export async function runOwnCommands(
  writer: Writer,
  seen: Observation,
  invocations: Invocation[],
): Promise<Observation> {
  const { github } = seen;
  const givenAt = github.now();
  try {
    const outcome = await carryOut(writer, seen, {
      // The plan itself shows whether it has been recorded.
      key: randomUUID(),
      by: { login: github.viewer, isBot: github.viewerIsBot },
      byMerge: true,
      givenAt,
      invocations,
      context: { prefix: "/project", actor: () => github.viewer, today: dayOf(givenAt) },
    });
    return await withIssues(outcome.seen, "all");
  } catch (thrown) {
    if (thrown instanceof Refusal || failedAs(thrown, "forbidden", "protected", "refused")) return seen;
    throw thrown;
  }
}
