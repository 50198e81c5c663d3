import { findCommands, type WrittenCommand } from "../../commands/comment.ts";
import type { Target } from "../../commands/draft.ts";
import type { GitHub } from "../../github/client.ts";
import { readStateChange } from "../../github/issues.ts";
import type { Actor } from "../../github/people.ts";
import { type Comment, listRecentThreads, readThread, type Thread } from "../../github/threads.ts";
import { commentMarkerOf } from "../../render/marker.ts";
import type { Mirror } from "../diff/mirror.ts";
import { type Node, stepOf } from "../diff/tree.ts";
import { closureOf } from "../diff/wanted.ts";
import type { Observation } from "../observe/repository.ts";
import { findOurComment, isNamedBot } from "../observe/trust.ts";

/** How far back a command that nobody answered is still run. */
const HORIZON_MS = 7 * 24 * 3_600_000;

/** A comment as its event gave it, which is before any edit. */
export interface Announced {
  repositoryId: string;
  thread: number;
  comment: Comment;
}

/** Something that a person asked for, by a comment or by closing or reopening a step's issue. */
export interface Request {
  /** The id of the comment or of the event. */
  key: string;
  at: number;
  author: Actor;
  thread: Thread;
  commands: WrittenCommand[];
  /** The step whose issue was closed or reopened. */
  node?: Node;
  /** It came with a merge to the default branch, which took write permission. */
  byMerge?: boolean;
}

/** The threads in which a command may be waiting. A `thorough` look reaches back to the horizon. */
export async function readThreads(
  github: GitHub,
  announced: Announced[],
  thorough: boolean,
): Promise<Thread[]> {
  const since = github.now() - HORIZON_MS;
  const [recent, ...named] = await Promise.all([
    listRecentThreads(github, thorough ? since : undefined),
    ...announced.map(({ thread, comment }) => readThread(github, thread, Math.min(since, comment.createdAt))),
  ]);
  return [
    ...new Map(
      [...recent, ...named].flatMap((thread) => (thread ? [[thread.number, thread] as const] : [])),
    ).values(),
  ];
}

/** Steps whose issue is open or closed against both what we last wrote and what the plan says. */
export const changedByHand = ({ nodes }: Mirror): Node[] =>
  nodes.filter((node) => {
    const [step, issue] = [stepOf(node), node.issue];
    if (!step || !issue || issue.marker.retired) return false;
    const closed = issue.closure !== undefined;
    return closed !== (issue.marker.closed ?? false) && closed !== (closureOf(step) !== undefined);
  });

/** Oldest first. */
export async function findRequests(
  github: GitHub,
  seen: Observation,
  threads: Thread[],
  announced: Announced[],
): Promise<Request[]> {
  const { mirror } = seen;
  const { workspace } = mirror;
  // Before stepsync came, `/project` may have meant something else here.
  const arrival = [...mirror.issues.values()].reduce(
    (earliest, { createdAt }) => Math.min(earliest, createdAt),
    workspace.planFiles.length > 0 ? seen.committedAt : Number.POSITIVE_INFINITY,
  );
  const since = Math.max(github.now() - HORIZON_MS, arrival);

  const fromComments = threads.flatMap((thread) => {
    // A node's id has more than one spelling, and a request must have one key whoever finds it.
    const own = announced
      .filter((each) => each.thread === thread.number)
      .map(({ comment }) => ({
        ...comment,
        id: thread.comments.find(({ number }) => number === comment.number)?.id ?? comment.id,
      }));
    // An edit runs nothing; and a locked thread can hold no reply to show what was answered.
    const found = thread.comments.filter(
      ({ createdAt, edited }) => createdAt >= since && !edited && !thread.locked,
    );
    const comments = new Map([...found, ...own].map((comment) => [comment.id, comment]));
    return [...comments.values()].flatMap(({ id, createdAt, author, body }): Request[] => {
      const heard = !commentMarkerOf(body) && (!author.isBot || isNamedBot(workspace.settings, author));
      const commands = heard ? findCommands(body) : [];
      return commands.length > 0 ? [{ key: id, at: createdAt, author, thread, commands }] : [];
    });
  });
  const fromClosings = await Promise.all(changedByHand(mirror).map((node) => closingRequest(github, node)));

  const requests = [...fromComments, ...fromClosings.flat()].sort(
    (a, b) => a.at - b.at || commentOrder(a) - commentOrder(b),
  );
  const answers = await Promise.all(
    requests.map(({ thread, key }) => findOurComment(github, thread.comments, key)),
  );
  return requests.filter((_, index) => !answers[index]);
}

/** Times stop at whole seconds, but comments are numbered in order. A closing follows the comment that came with it. */
const commentOrder = ({ thread, key }: Request): number =>
  thread.comments.find(({ id }) => id === key)?.number ?? Number.MAX_SAFE_INTEGER;

async function closingRequest(github: GitHub, node: Node): Promise<Request[]> {
  const { issue } = node;
  if (!issue) return [];
  const [event, thread] = await Promise.all([
    readStateChange(github, issue),
    readThread(github, issue.number, github.now()),
  ]);
  if (!event || !thread) return [];
  const text = issue.closure === undefined ? "reopen" : issue.closure === "completed" ? "complete" : "cancel";
  return [
    {
      key: event.id,
      at: event.at,
      author: event.actor,
      thread,
      commands: [{ text, below: [] }],
      node,
      byMerge: event.byMerge,
    },
  ];
}

/** By number: the plan or step that each of our issues is about. */
export function targetsOf({ nodes, issues }: Mirror): Map<number, Target> {
  const targets = new Map<number, Target>(
    [...issues].map(([number, { marker }]) => [
      number,
      { plan: marker.plan, ...(marker.kind === "step" && !marker.retired && { step: marker.id }) },
    ]),
  );
  for (const { issue, kind, id, plan } of nodes)
    if (issue) targets.set(issue.number, { plan: plan.name, step: kind === "step" ? id : undefined });
  return targets;
}
