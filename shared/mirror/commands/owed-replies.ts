import { filterTogether } from "../../github/filter-together.ts";
import { readThread } from "../../github/threads.ts";
import type { Write } from "../../github/writes.ts";
import type { RunContext } from "../context.ts";
import { findOurComment } from "../observe/trust.ts";
import type { Request } from "./request.ts";

// Once the plan has taken an edit or a closing, nothing on GitHub shows that it lacks its reply.
// So a run remembers such replies, in case a pass fails before it sends them.

export const unsentReplies = ({ owed, journal }: RunContext): RunContext["owed"] =>
  owed.filter(({ reply }) => !journal.written.includes(reply));

/** Those that did not land, bar the replies to `requests`, which are about to get new ones. */
export async function lostReplies(run: RunContext, requests: Request[]): Promise<Write[]> {
  const { github } = run;
  const unsent = unsentReplies(run).filter(({ request }) => !requests.some(({ key }) => key === request.key));
  run.owed = await filterTogether(unsent, async ({ request }) => {
    const thread = await readThread(github, request.thread.number, request.at);
    return !!thread && !thread.locked && !(await findOurComment(github, thread.comments, request.key));
  });
  return run.owed.map(({ reply }) => reply);
}
