import type { Pace } from "../github/budget.ts";
import type { Write } from "../github/writes.ts";
import { Applier } from "./apply/apply.ts";
import { answer } from "./commands/answer.ts";
import { Executor } from "./commands/commit.ts";
import { changedByHand, type Request } from "./commands/requests.ts";
import type { Mirror } from "./diff/mirror.ts";
import type { Node } from "./diff/tree.ts";
import type { Look, Run } from "./run.ts";
import { bulkPace, PER_REQUEST } from "./write/limits.ts";
import type { Writer } from "./write/writer.ts";

/** Room is kept for so many tracking issues at the end of a pass. Any others wait for the next. */
const SUMMED_UP = 3;

/**
 * What the holder of the lease does: it answers requests, mirrors, and then replies. It leaves its
 * last writes queued, to share a request with the release, and returns a pace if there is more to do.
 */
export async function work(run: Run, writer: Writer, look: Look): Promise<Pace | undefined> {
  const { seen, requests } = look;
  const { settings } = seen.main.workspace;
  writer.pace = settings;
  const { replies, waiting } = await answerInTurn(run, writer, look);

  const mirror = requests.length > 0 ? await run.relocate(seen) : look.mirror;
  const unanswered = unansweredClosings(look.mirror, mirror, waiting);
  const afterTracking = replies.length + 1;
  const bulk = bulkPace(settings);
  writer.pace = requests.length > 0 ? settings : bulk;
  writer.keepBack(Math.min(mirror.roots.length, SUMMED_UP) + afterTracking);
  const applier = new Applier(run.github, writer, mirror);
  const mirrored = await applier.apply(unanswered);

  writer.pace = settings;
  writer.windUp();
  await applier.sumUp(afterTracking);
  for (const write of replies) writer.add(write);
  if (waiting.length > 0 || unanswered.size > 0) return settings;
  return mirrored ? undefined : bulk;
}

/** Carries requests out, oldest first, for as long as there is room. Returns the replies still to be sent. */
async function answerInTurn(
  run: Run,
  writer: Writer,
  { seen, mirror, requests }: Look,
): Promise<{ replies: Write[]; waiting: Request[] }> {
  const { github, journal } = run;
  const desk = { github, seen, mirror, executor: new Executor(github, writer, seen) };
  const replies: Write[] = [];
  let answered = 0;
  for (const request of requests) {
    if (writer.room - replies.length < PER_REQUEST) break;
    const written = journal.written.length;
    const { writes, pull, saved } = await answer(desk, request);
    answered++;
    if (!request.node && !request.thread.locked) replies.push(...run.acknowledge(request.key));
    replies.push(...writes);
    if (pull) run.pulls.add(pull);
    if (saved) break;

    // With no commit, its reply is the only record of it. After a crash it would run again, out of turn.
    const committed = journal.written.slice(written).some(({ kind }) => kind === "commit");
    if (committed || answered === requests.length) continue;
    for (const write of replies.splice(0)) writer.add(write);
    await writer.flush();
  }
  return { replies, waiting: requests.slice(answered) };
}

/** Steps whose issues a person has closed or reopened, and which must stay so until that has had its turn. */
function unansweredClosings(before: Mirror, now: Mirror, waiting: Request[]): Set<Node> {
  const answered = new Set(changedByHand(before).map(({ issue }) => issue));
  for (const { node } of waiting) answered.delete(node?.issue);
  return new Set(changedByHand(now).filter(({ issue }) => !answered.has(issue)));
}
