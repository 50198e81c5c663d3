import type { Write } from "../../github/writes.ts";
import { acknowledge, type RunContext } from "../context.ts";
import { type Observation, withIssues } from "../observe/repository.ts";
import { PER_REQUEST } from "../write/limits.ts";
import type { Writer } from "../write/writer.ts";
import { answer } from "./answer.ts";
import { changedByHand, type Request } from "./requests.ts";

export interface Turns {
  /** The repository after the commands. */
  seen: Observation;
  /** To be sent once the issues show the result. */
  replies: Write[];
  /** The issues that a person has closed or reopened, and that have not had their turn. */
  unanswered: Set<number>;
  /** Whether every request has had its turn. */
  finished: boolean;
}

/** Carries the requests out in order, for as long as there is room. */
export async function takeTurns(
  run: RunContext,
  writer: Writer,
  first: Observation,
  requests: Request[],
): Promise<Turns> {
  const { github } = run;
  const [waiting, replies] = [[...requests], [] as Write[]];
  let seen = first;
  while (waiting[0] && writer.room.updates - replies.length >= PER_REQUEST) {
    const request = waiting.shift() as Request;
    const result = await answer(github, writer, seen, request);
    seen = result.seen;
    if (!request.node && !request.thread.locked) replies.push(...acknowledge(run, request.key));
    replies.push(...result.writes);
    if (result.pull) run.movedPulls.add(result.pull);
    if (result.saved) break;
    // Without a commit, the reply is the only record of it. After a crash it would run again, out of turn.
    if (!result.committed && waiting.length > 0) {
      for (const write of replies.splice(0)) await writer.add(write);
      await writer.flush();
    }
  }
  if (seen !== first) seen = await withIssues(github, seen, "all");

  const numbers = (nodes: (Request["node"] | undefined)[]): number[] =>
    nodes.flatMap((node) => node?.issue?.number ?? []);
  const answered = new Set(numbers(changedByHand(first.mirror)));
  for (const number of numbers(waiting.map(({ node }) => node))) answered.delete(number);
  const unanswered = new Set(numbers(changedByHand(seen.mirror)).filter((number) => !answered.has(number)));
  return { seen, replies, unanswered, finished: waiting.length === 0 && unanswered.size === 0 };
}
