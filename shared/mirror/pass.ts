import type { Pace } from "../github/budget.ts";
import { backlog } from "./diff/diff.ts";
import { registerApp } from "./observe/apps.ts";
import type { Run } from "./run.ts";
import { work } from "./work.ts";
import { Busy, isHeld, isLeaseWrite, type Lease, takeLease } from "./write/lease.ts";
import { bulkPace, LEAST_USEFUL } from "./write/limits.ts";
import { Writer } from "./write/writer.ts";

/** So many reactions go out with the lease. The rest come with their replies. */
const EARLY_REACTIONS = 3;

export interface PassResult {
  /** Set if there is more to do, and says at what pace. */
  unfinished?: Pace | undefined;
  refusals: Writer["refusals"];
}

/** Takes the lease only if a look shows work that the budget can cover. Throws `Busy` if another run is at it. */
export async function passIfNeeded(run: Run): Promise<PassResult> {
  const { github, holder, journal } = run;
  if (journal.dryRun) return pass(run, "");
  const { seen, mirror, requests } = await run.look("not held");
  // A holder may be about to write an older plan's state, so a look taken meanwhile proves nothing.
  if (isHeld(seen.lease, holder, github.now())) throw new Busy();
  if (requests.length === 0 && !seen.lease && backlog(mirror) === 0) return { refusals: [] };
  const { settings } = seen.main.workspace;
  const pace = requests.length > 0 ? settings : bulkPace(settings);
  if (github.budget.left(github.now(), pace) < LEAST_USEFUL) return { unfinished: pace, refusals: [] };
  return pass(run, seen.repository.id, seen.lease);
}

/** Takes the lease, looks, does as much as the budget allows, and lets go. Throws `Busy` if another run is at it. */
export async function pass(run: Run, repositoryId: string, dead?: Lease): Promise<PassResult> {
  const { github, holder, journal } = run;
  const writer = new Writer(github, repositoryId, github.budget.pace, journal);
  const reactions = run.expected
    .slice(0, EARLY_REACTIONS)
    .flatMap(({ comment }) => run.acknowledge(comment.id));
  const release = await takeLease(github, writer, holder, dead, reactions);
  let released = false;
  try {
    const look = await run.look("held");
    await registerApp(github, writer);
    const unfinished = await work(run, writer, look);
    writer.add(release, () => {
      released = true;
    });
    await writer.flush();
    const refusals = writer.refusals.filter(({ write }) => !isLeaseWrite(write) && write.kind !== "react");
    return { unfinished, refusals };
  } finally {
    // If this fails too, the lease runs out by itself.
    if (!released) await writer.sendNow([release]).catch(() => {});
  }
}
