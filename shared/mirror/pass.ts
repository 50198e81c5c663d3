import type { Pace } from "../github/budget.ts";
import type { GitHub } from "../github/client.ts";
import type { Write } from "../github/writes.ts";
import { DEFAULT_SETTINGS } from "../plan/settings.ts";
import { answer } from "./answer.ts";
import { Applier } from "./apply.ts";
import { backlog, missingNodes } from "./diff.ts";
import { Executor, recentCommits } from "./execute.ts";
import { Busy, isHeld, type Lease, takeLease } from "./lease.ts";
import type { Mirror } from "./mirror.ts";
import { locate, type Observation, observe, Unavailable } from "./observe.ts";
import { type Announced, changedByHand, findRequests, type Request, readThreads } from "./requests.ts";
import type { Node } from "./tree.ts";
import { type Journal, OutOfRoom, Writer } from "./writer.ts";

/** Fewer writes than this would all go on the lease. */
export const LEAST_USEFUL = 10;
/** The most that one request can take: a commit, a branch, a pull request and the reply. */
const PER_REQUEST = 8;

/** What the passes of one run share. */
export interface Run {
  github: GitHub;
  /** Names this run in the lease. */
  holder: string;
  announced: Announced[];
  thorough: boolean;
  journal: Journal;
  /** Comments that have had their reaction. */
  acknowledged: Set<string>;
  /** Pull requests whose branches commands have moved. */
  pulls: Set<number>;
  /** The first and the latest look. */
  first?: Mirror;
  latest?: { seen: Observation; mirror: Mirror };
}

export interface PassResult {
  /** Set if there is more to do, and says at what pace. */
  unfinished?: Pace;
  refusals: Writer["refusals"];
}

interface Look {
  seen: Observation;
  mirror: Mirror;
  requests: Request[];
}

/** Mirroring in bulk leaves a little of the budget, so that commands are still answered. */
const sparing = ({ writesPerMinute, writesPerHour }: Pace): Pace => ({
  writesPerMinute: writesPerMinute - 2,
  writesPerHour: Math.floor(writesPerHour * 0.9),
});

async function look(run: Run, leased: boolean): Promise<Look> {
  const { github, announced } = run;
  const [seen, threads] = await Promise.all([
    observe(github, (head) =>
      Promise.all(announced.map(({ comment }) => recentCommits(github, head, comment.createdAt))),
    ),
    readThreads(github, announced, run.thorough),
  ]);
  const { name, isArchived, hasIssues } = seen.repository;
  if (isArchived || !hasIssues)
    throw new Unavailable(
      `${name} ${isArchived ? "is archived" : "has its issues turned off"}, so nothing is mirrored.`,
    );
  // Without the lease a search only settles whether there is work, and an absent step is work already.
  const mirror = await locate(github, seen, (kind) => leased || kind === "plan");
  run.first ??= mirror;
  run.latest = { seen, mirror };
  return { seen, mirror, requests: await findRequests(github, seen, mirror, threads, announced) };
}

/**
 * Looks, and if there is work takes the lease, looks again and does as much as the budget allows.
 * Given `repositoryId`, work is expected and the first look is skipped. Throws `Busy` if another run is at it.
 */
export async function pass(run: Run, repositoryId: string | undefined): Promise<PassResult> {
  const { github, holder, journal } = run;
  let dead: Lease | undefined;
  if (repositoryId === undefined && !journal.dryRun) {
    const { seen, mirror, requests } = await look(run, false);
    // A holder may be about to write an older plan's state, so a look taken meanwhile proves nothing.
    if (isHeld(seen.lease, holder, github.now())) throw new Busy();
    if (requests.length === 0 && !seen.lease && backlog(mirror) === 0) return { refusals: [] };
    const { settings } = seen.main.workspace;
    const pace = requests.length > 0 ? settings : sparing(settings);
    if (github.budget.left(github.now(), pace) < LEAST_USEFUL) return { unfinished: pace, refusals: [] };
    [repositoryId, dead] = [seen.repository.id, seen.lease];
  }

  const writer = new Writer(github, repositoryId ?? "", DEFAULT_SETTINGS, journal);
  const heard = run.announced
    .filter(({ comment }) => !comment.author.isBot && !run.latest)
    .map(({ comment }) => comment.id);
  const release = await takeLease(github, writer, holder, dead, reactions(run, heard));
  let released = false;
  try {
    const unfinished = await work(run, writer, await look(run, true));
    writer.add(release, () => {
      released = true;
    });
    await writer.flush();
    return {
      ...(unfinished && { unfinished }),
      refusals: writer.refusals.filter(({ write }) => write !== release && write.kind !== "react"),
    };
  } finally {
    // If this fails too, the lease runs out by itself.
    if (!released) await writer.sendNow([release]).catch(() => {});
  }
}

function reactions({ acknowledged }: Run, comments: string[]): Write[] {
  const fresh = comments.filter((comment) => !acknowledged.has(comment));
  for (const comment of fresh) acknowledged.add(comment);
  return fresh.map((comment) => ({ kind: "react", comment }));
}

/** Answers requests, then mirrors. It leaves the closing writes queued, and returns a pace if it had to stop. */
async function work(
  run: Run,
  writer: Writer,
  { seen, mirror: before, requests }: Look,
): Promise<Pace | undefined> {
  const { github } = run;
  const { settings } = seen.main.workspace;
  const desk = { github, seen, mirror: before, executor: new Executor(github, writer, seen) };
  const closing: Write[] = [];
  const waiting = [...requests];
  writer.pace = requests.length > 0 ? settings : sparing(settings);
  writer.reserved = 1 + Math.min(before.roots.length, 3);

  for (
    let request = waiting[0];
    request && writer.room - closing.length >= PER_REQUEST - writer.reserved;
    request = waiting[0]
  ) {
    const { writes, pull, saved } = await answer(desk, request);
    closing.push(...reactions(run, request.node || request.thread.locked ? [] : [request.key]), ...writes);
    if (pull) run.pulls.add(pull);
    waiting.shift();
    if (saved) break;
  }

  const mirror = requests.length > 0 ? await locate(github, seen, () => true) : before;
  run.latest = { seen, mirror };
  const known = new Set(changedByHand(before).map(({ issue }) => issue));
  const unanswered = (node: Node): boolean =>
    !known.has(node.issue) || waiting.some((request) => request.node?.issue === node.issue);
  const untouched = new Set(changedByHand(mirror).filter(unanswered));
  if (missingNodes(mirror).length > LEAST_USEFUL) writer.pace = sparing(settings);
  writer.reserved += closing.length;

  const applier = new Applier(github, writer, mirror);
  let stopped = false;
  try {
    await applier.apply(untouched);
    // What fits is left queued, to share a request with the closing writes.
    if (writer.queued > Math.min(writer.room, 2 * run.journal.batchSize)) await writer.flush();
  } catch (thrown) {
    if (!(thrown instanceof OutOfRoom)) throw thrown;
    stopped = true;
  }

  const pace = waiting.length > 0 ? settings : sparing(settings);
  Object.assign(writer, { pace: settings, reserved: 0, deadline: writer.deadline + 30_000 });
  for (const write of closing.filter(({ kind }) => kind !== "comment")) writer.add(write);
  await applier.finish(closing.filter(({ kind }) => kind === "comment").length + 1);
  for (const write of closing.filter(({ kind }) => kind === "comment")) writer.add(write);
  return stopped || waiting.length > 0 || untouched.size > 0 ? pace : undefined;
}
