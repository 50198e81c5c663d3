import { type BranchHead, listHeads } from "./branches.ts";
import type { GitHub } from "./client.ts";

const FOLDER = "gh-readonly-queue/";

/** A pull request in a merge queue. Its branch holds what the merge will give. */
export interface QueueEntry {
  /** The branch that it will be merged into. */
  base: string;
  pull: number;
  /** The commit that it is built on: the base's head, or that of the entry ahead. */
  onto: string;
}

export function queueEntryOf(branch: string): QueueEntry | undefined {
  const [, base, pull, onto] = new RegExp(`^${FOLDER}(.+)/pr-(\\d+)-(\\w+)$`).exec(branch) ?? [];
  return base && onto ? { base, pull: Number(pull), onto } : undefined;
}

export const listQueueBranches = (github: GitHub): Promise<BranchHead[]> => listHeads(github, FOLDER);

/** The pull requests that an entry's commit holds, with its own first. */
export async function readQueuedPulls(github: GitHub, entry: QueueEntry): Promise<number[]> {
  const byOid = new Map((await listQueueBranches(github)).map(({ name, oid }) => [oid, queueEntryOf(name)]));
  const pulls = new Set<number>();
  for (let each: QueueEntry | undefined = entry; each && !pulls.has(each.pull); each = byOid.get(each.onto))
    pulls.add(each.pull);
  return [...pulls];
}
