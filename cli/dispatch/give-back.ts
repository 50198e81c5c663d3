import type { Command, Options } from "../../shared/commands/command.ts";
import { save } from "../../shared/commands/save.ts";
import { hold, release } from "../../shared/commands/status-changes.ts";
import { shorten } from "../../shared/render/text.ts";
import { type Account, MAX_TEXT, type Work } from "./work.ts";

/** The loop's reasons for stopping that come before any work on the step. */
const UNAVAILABLE = ["no-agent", "agent-unavailable", "setup-failed"];

/** The repeats of so many dispatches take over seven hours, which is longer than the loop waits for an outage. */
const MOST_DISPATCHES = 6;

export type StepCommand = [command: Command, options: Options];

/** A claim that has not led to a pull request. */
export interface Unfinished {
  owner: string;
  /** The agent's job failed while it was being set up. */
  wasSkipped: boolean;
  /** How many dispatches in a row have led to no try, this one included. */
  dispatches: number;
  account: Account | undefined;
  work: Work | undefined;
  /** Where the work was pushed. */
  branch?: string;
  /** What kept the work from being handed in, and would stop the next agent's too. */
  obstacle?: string;
  /** The address of the workflow's run. */
  log: string;
}

/** Whether an agent got to work on the step. If none did, that is no try. */
function hasRun({ wasSkipped, account, work }: Unfinished): boolean {
  if (wasSkipped || UNAVAILABLE.includes(account?.stop ?? "")) return false;
  return account?.runs !== 0 || work !== undefined;
}

function reasonToHold({ dispatches, account, work, obstacle, log }: Unfinished): string | undefined {
  if (obstacle) return obstacle;
  if (work?.changesWorkflows)
    return `The agent changed workflows or actions, which only a person may push. Its work is in the artifact of ${log}`;
  // A workflow's run has one step, so no other can show whose failure a crash is. Only time can.
  if (account?.unexplained && dispatches >= MOST_DISPATCHES)
    return `After ${dispatches} dispatches the agent still fails before it does anything, and names no limit or outage. Its log: ${log}`;
  return work?.step.hold;
}

/** The commands that keep what there is and free the step. The claim ends last, since the next agent can then start. */
export function giveBack(unfinished: Unfinished): StepCommand[] {
  const { owner, account, work, branch, log } = unfinished;
  const commands: StepCommand[] = [];
  if (work && (branch || (work.step.checkpoint && hasRun(unfinished))))
    commands.push([save, checkpointOf(work, branch)]);

  const forPerson = reasonToHold(unfinished);
  if (forPerson) commands.push([hold, { reason: shorten(forPerson, MAX_TEXT) }]);

  const cause = account ? "The agent did not finish the step." : "The agent's job was cut off.";
  const failure = hasRun(unfinished) && !forPerson ? `${cause} Its log: ${log}` : undefined;
  return [...commands, [release, { claim: owner, reason: failure }]];
}

function checkpointOf({ step }: Work, branch: string | undefined): Options {
  const { done = "", remaining = "", notes = "" } = step.checkpoint ?? {};
  const where = branch ? `The work so far is on the branch ${branch}, which is not merged.\n` : "";
  return {
    done: shorten(where + done, MAX_TEXT),
    remaining: shorten(remaining, MAX_TEXT),
    notes: shorten(notes, MAX_TEXT),
  };
}
