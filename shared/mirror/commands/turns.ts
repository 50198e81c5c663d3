import type { Write } from "../../github/writes.ts";
import { acknowledge, type RunContext } from "../context.ts";
import { editsOf } from "../diff/edits.ts";
import type { Mirror } from "../diff/mirror.ts";
import { wasAsked } from "../diff/state.ts";
import { type Observation, withIssues } from "../observe/repository.ts";
import { needsUpkeep } from "../pending/chores.ts";
import { keepUp } from "../pending/upkeep.ts";
import { PER_REQUEST } from "../write/limits.ts";
import type { Writer } from "../write/writer.ts";
import { answer } from "./answer.ts";
import { changedByHand } from "./closings.ts";
import { lostReplies } from "./owed-replies.ts";
import { dueOwnCommands, runOwnCommands } from "./own-commands.ts";
import type { Request } from "./request.ts";
import { recentAnswers } from "./strangers.ts";

export interface Turns {
  /** The repository after the commands. */
  seen: Observation;
  /** To be sent once the issues show the result. */
  replies: Write[];
  /** The issues that a person has closed, reopened or edited, and that have not had their turn. */
  unanswered: Set<number>;
  /** Whether every request has had its turn. */
  finished: boolean;
  /** When strangers were answered in the last hour, if this pass has answered any. */
  strangers: number[] | undefined;
}

/** Carries the requests out in order, for as long as there is room. */
export async function takeTurns(
  run: RunContext,
  writer: Writer,
  first: Observation,
  requests: Request[],
): Promise<Turns> {
  const { github } = run;
  const [waiting, replies] = [[...requests], await lostReplies(run, requests)];
  let seen = first;
  if (needsUpkeep(seen.pending, seen.mirror))
    seen = { ...seen, pending: await keepUp(writer, seen, "as room allows") };
  const isKeptUp = !needsUpkeep(seen.pending, seen.mirror);
  const hasRoom = (): boolean =>
    isKeptUp &&
    !seen.pending.branches.some(({ isMerging }) => isMerging) &&
    writer.room.updates - replies.length >= PER_REQUEST;
  while (waiting[0] && hasRoom()) {
    const request = waiting.shift() as Request;
    const result = await answer(writer, seen, request);
    const isPutBack = request.edit || (request.closing && result.seen === seen);
    seen = result.seen;
    if (request.comment && !request.thread.locked) replies.push(...acknowledge(run, request.key));
    replies.push(...result.writes);
    const reply = result.writes.find(({ kind }) => kind === "comment");
    if (reply && result.committed && !request.comment) run.owed.push({ request, reply });
    if (result.pull) run.movedPulls.add(result.pull);
    if (result.saved) break;
    // Without a commit, the reply is the only record of it. After a crash it would run again, out of turn.
    // And once an edit or a closing has been put back, nothing shows that its refusal is still owed.
    if (!result.committed && (waiting.length > 0 || isPutBack)) {
      for (const write of replies.splice(0)) await writer.add(write);
      await writer.flush();
    }
  }
  if (seen !== first) seen = await withIssues(seen, "all");
  const own = dueOwnCommands(seen);
  while (own[0] && hasRoom()) seen = await runOwnCommands(writer, seen, own.shift() ?? []);
  for (const { name, oid, pull } of seen.pending.branches) {
    const before = first.pending.branches.find((branch) => branch.name === name);
    if (pull && (oid !== before?.oid || !before.pull)) run.movedPulls.add(pull.number);
  }

  const done = requests.slice(0, requests.length - waiting.length);
  // A command can show a closing to be a person's, and then that has yet to have its turn.
  const known = new Set(changedByHand(first.mirror).map(({ number }) => number));
  for (const { closing } of waiting) known.delete(closing?.issue.number ?? 0);
  const unanswered = new Set([
    ...changedByHand(seen.mirror).flatMap(({ number }) => (known.has(number) ? [] : number)),
    ...waiting.flatMap(({ edit }) => edit?.issue.number ?? []),
    ...editedUnseen(first.mirror, seen.mirror),
  ]);
  // No runner is kept waiting for a stranger, but one who was only behind a checkpoint needs no waiting.
  const isWorthAPass = waiting.some(({ byStranger }) => !byStranger || hasRoom());
  const served = done.filter(({ byStranger }) => byStranger).map(() => github.now());
  return {
    seen,
    replies,
    unanswered: new Set([...unanswered, ...first.mirror.unanswered]),
    finished: isKeptUp && own.length === 0 && unanswered.size === 0 && !isWorthAPass,
    strangers: served.length > 0 ? [...recentAnswers(seen.mirror, github.now()), ...served] : undefined,
  };
}

/** The issues with edits that came to light only when the commands led to more being read. */
function editedUnseen(before: Mirror, after: Mirror): number[] {
  if (!before.partial || after === before) return [];
  const known = { ...before, asked: editsOf(before) };
  return editsOf(after).flatMap(({ issue, kind, subject }) =>
    wasAsked(known, issue, kind, subject) ? [] : issue.number,
  );
}
