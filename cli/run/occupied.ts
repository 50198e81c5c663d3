import { join } from "node:path";
import { Refusal } from "../../shared/commands/refusal.ts";
import { stateFolder } from "../work-tree.ts";
import { JOURNAL_FILE, readJournal } from "./journal.ts";

/**
 * While a run is open, the loop would take a person's command for its agent's and undo it, so the command is
 * refused. Between runs it takes effect.
 */
export function refuseDuringRun(root: string, env: NodeJS.ProcessEnv): void {
  const state = env.STEPSYNC_ROLE ? undefined : stateFolder(root);
  if (!state) return;
  const folder = join(state, "run");
  const journal = readJournal(folder);
  if (!journal || (journal.runs.length === 0 && journal.busySince === undefined)) return;
  throw new Refusal(
    `"stepsync run" has a run open in this work tree, and would undo this. Stop it with Ctrl-C first.`,
    `If it was killed, run it again, or delete ${join(folder, JOURNAL_FILE)} to take over by hand.`,
  );
}
