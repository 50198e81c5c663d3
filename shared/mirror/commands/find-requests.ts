import { findAttempts, findCommands } from "../../commands/comment.ts";
import type { GitHub } from "../../github/client.ts";
import { filterTogether } from "../../github/filter-together.ts";
import { untilFound } from "../../github/new-objects.ts";
import { type Comment, listRecentThreads, readThread, type Thread } from "../../github/threads.ts";
import { distinctBy } from "../../plan/grouped.ts";
import type { Settings } from "../../plan/settings.ts";
import { linesOfCommit } from "../../render/commit-message.ts";
import { commentMarkerOf } from "../../render/marker.ts";
import type { Observation } from "../observe/repository.ts";
import { findOurComment, hasOurVerdict, isNamedBot } from "../observe/trust.ts";
import { changedByHand, closingRequest, mergesInOrder } from "./closings.ts";
import { recentCommits } from "./commit.ts";
import type { Announced, Request } from "./request.ts";
import { answersLeft, byStrangeAuthors, LATEST_PER_THREAD, strangersAmong } from "./strangers.ts";

/** How far back a command that nobody answered is still run. */
const HORIZON_MS = 7 * 24 * 3_600_000;

/** The threads in which a command may be waiting. A `thorough` look reaches back to the horizon. */
export async function readThreads(
  github: GitHub,
  announced: Announced[],
  thorough = false,
): Promise<Thread[]> {
  const since = github.now() - HORIZON_MS;
  const earliest = Math.min(since, ...announced.map(({ comment }) => comment.createdAt));
  const [recent, ...named] = await Promise.all([
    listRecentThreads(github, thorough ? since : undefined),
    ...[...new Set(announced.map(({ thread }) => thread))].map((number) =>
      untilFound(github, () => readThread(github, number, earliest, { verdicts: true })),
    ),
  ]);
  const threads = [...recent, ...named].filter((thread) => thread !== undefined);
  return distinctBy(threads, ({ number }) => number);
}

/**
 * The requests that have no answer yet, oldest first, but with strangers' last and within their share.
 * `postponed` are the issues that a stranger closed or reopened past that share.
 */
export async function findRequests(
  seen: Observation,
  threads: Thread[],
  announced: Announced[],
  edits: Request[],
): Promise<{ requests: Request[]; postponed: Set<number> }> {
  const { github, mirror } = seen;
  const since = Math.max(github.now() - HORIZON_MS, arrivalIn(seen));
  const comments = threads.flatMap((thread) =>
    commentRequests(thread, announced, since, mirror.workspace.settings),
  );
  const closings = await Promise.all(changedByHand(mirror).map((issue) => closingRequest(github, issue)));
  const all = mergesInOrder(mirror, [...comments, ...edits, ...closings.flat()].sort(inOrder));

  const replies = new Map(
    await Promise.all(
      all.map(async (each) => [each, await findOurComment(github, each.thread.comments, each.key)] as const),
    ),
  );
  const unreplied = all.filter((request) => !replies.get(request));
  const strangers = await strangersAmong(
    github,
    unreplied.flatMap(({ comment }) => comment ?? []),
  );
  const authors = await byStrangeAuthors(github, unreplied);
  const byStranger = (request: Request): boolean =>
    request.comment ? strangers.has(request.author.login) : authors.has(request);
  const outside = all.filter((each) => each.comment && (each.comment.byOutsider || byStranger(each)));
  const latest = new Set(
    threads.flatMap((each) => outside.filter(({ thread }) => thread === each).slice(-LATEST_PER_THREAD)),
  );
  const answeredAt = outside.flatMap((request) => replies.get(request)?.createdAt ?? []);
  const share = answersLeft(mirror, github.now(), answeredAt);

  const isDue = (request: Request): boolean => !byStranger(request) || (share > 0 && latest.has(request));
  const due = await withoutVerdicts(github, unreplied.filter(isDue));
  const first = await filterTogether(
    due,
    async (each) => !byStranger(each) && !(await hasNewReply(seen, each)),
  );
  const served = [...authors, ...due.filter(byStranger)].slice(0, share);
  return {
    requests: [...first, ...served.map((request) => ({ ...request, byStranger: true }))],
    postponed: new Set([...authors].slice(share).map(({ thread }) => thread.number)),
  };
}

/** Before stepsync came, `/project` may have meant something else here. Its labels outlast any issue. */
const arrivalIn = ({ mirror: { workspace, issues }, committedAt, labelledAt }: Observation): number =>
  [...issues.values()].reduce(
    (earliest, { createdAt, adoption }) =>
      Math.min(earliest, adoption ? (adoption.since ?? earliest) : createdAt),
    Math.min(labelledAt, workspace.planFiles.length > 0 ? committedAt : Number.POSITIVE_INFINITY),
  );

/** A command that was committed has no other sign of its reply, which may be too new to be listed. */
async function hasNewReply(
  { github, main }: Observation,
  { key, at, thread, comment }: Request,
): Promise<boolean> {
  const commits = comment ? await recentCommits(github, main.seenOid, at) : [];
  if (!commits.some(({ message }) => linesOfCommit(message, key))) return false;
  return untilFound(github, async () => {
    const comments = (await readThread(github, thread.number, at))?.comments ?? [];
    return !!(await findOurComment(github, comments, key));
  });
}

function commentRequests(
  thread: Thread,
  announced: Announced[],
  since: number,
  settings: Settings,
): Request[] {
  // An edit runs nothing; and a locked thread can hold no reply to show what was answered.
  const listed = thread.comments.filter(
    ({ createdAt, edited }) => createdAt >= since && !edited && !thread.locked,
  );
  const told = announced
    .filter((each) => each.thread === thread.number)
    .map(({ comment }): Comment => {
      // A node's id has more than one spelling, and a request must have one key whoever finds it.
      const read = thread.comments.find(({ number }) => number === comment.number);
      return { ...comment, id: read?.id ?? comment.id, verdicts: read?.verdicts ?? [] };
    });
  return distinctBy([...listed, ...told], ({ id }) => id).flatMap((comment) => {
    const { id: key, createdAt: at, author, body } = comment;
    const heard = !commentMarkerOf(body) && (!author.isBot || isNamedBot(settings, author));
    // A hint is of use only at once.
    const find = told.includes(comment) ? findAttempts : findCommands;
    const commands = heard ? find(body) : [];
    return commands.length > 0 ? { key, at, author, thread, commands, comment } : [];
  });
}

/** Times stop at whole seconds, but comments are numbered in order. A closing follows the comment that came with it. */
const inOrder = (a: Request, b: Request): number =>
  a.at - b.at ||
  (a.comment?.number ?? Number.MAX_SAFE_INTEGER) - (b.comment?.number ?? Number.MAX_SAFE_INTEGER);

/** A maintainer can delete or edit our reply, but nobody can take our reaction off the command. */
async function withoutVerdicts(github: GitHub, requests: Request[]): Promise<Request[]> {
  // Lists of threads leave reactions out, since GitHub charges for each comment's.
  const unread = requests.filter(({ comment }) => comment && !comment.verdicts);
  const numbers = [...new Set(unread.map(({ thread }) => thread.number))];
  const threads = await Promise.all(
    numbers.map((number) => readThread(github, number, unread[0]?.at, { verdicts: true })),
  );
  const read = new Map(
    threads.flatMap((thread) => thread?.comments ?? []).map((comment) => [comment.id, comment]),
  );
  const answered = await Promise.all(
    requests.map(({ key, comment }) => hasOurVerdict(github, (read.get(key) ?? comment)?.verdicts ?? [])),
  );
  return requests.filter((_, index) => !answered[index]);
}
