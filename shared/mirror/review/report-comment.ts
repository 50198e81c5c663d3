import type { GitHub } from "../../github/client.ts";
import { untilFound } from "../../github/new-objects.ts";
import { readPullHead } from "../../github/pulls.ts";
import { readThread } from "../../github/threads.ts";
import type { Write } from "../../github/writes.ts";
import { commentMarkerOf, MAX_BODY, markComment } from "../../render/marker.ts";
import { renderReport } from "../../render/report.ts";
import { loadApps, registerApp } from "../observe/apps.ts";
import { findOurComment } from "../observe/trust.ts";
import { isOwn, newHolder, readLease, withLease } from "../write/lease.ts";
import { persist } from "../write/retry.ts";
import { openJournal, Writer } from "../write/writer.ts";
import type { Review } from "./review.ts";

const KEY = "report";
/** The comment, the App's label, and taking and releasing the lease. */
const MOST_WRITES = 4;

/** Keeps the pull request's one report comment up to date. Returns what it wrote. */
export async function publishReport(
  github: GitHub,
  review: Review,
  options: { dryRun?: boolean; patienceMs: number; mayEdit: boolean },
): Promise<Write[]> {
  if (!review.pull) return [];
  const holder = newHolder();
  return persist(github, options.patienceMs, async () => {
    const [first, lease, repositoryId] = await Promise.all([
      dueWrite(github, review, options.mayEdit),
      readLease(github),
      github.read<string>("id", 0),
    ]);
    const ownLease = isOwn(lease, holder);
    if (!first && !ownLease) return [];
    github.budget.insistOn(github.now(), MOST_WRITES);
    const writer = Writer.open(github, repositoryId, openJournal(options.dryRun ?? false));
    // An edit is safe to repeat. Only making the comment needs the lease.
    if (first?.kind === "edit-comment" && !ownLease) return writer.send(first).then(() => [first]);

    return withLease(github, writer, { holder, dead: lease }, async () => {
      const write = await dueWrite(github, review, options.mayEdit);
      await registerApp(github, writer);
      if (write) await writer.send(write);
      // The next holder must find the comment, or it would post another.
      if (write?.kind === "comment" && !options.dryRun)
        await untilFound(
          github,
          () => dueWrite(github, review, false),
          (due) => !due,
        );
      return write ? [write] : [];
    });
  });
}

async function dueWrite(
  github: GitHub,
  { site, verdict, involved, pull }: Review,
  mayEdit: boolean,
): Promise<Write | undefined> {
  if (!pull) return undefined;
  const [thread, head] = await Promise.all([
    readThread(github, pull.number),
    readPullHead(github, pull.number),
    loadApps(github),
  ]);
  // A later push has its own run, whose report this one must not overwrite.
  if (!thread || head !== pull.headOid) return undefined;
  const existing = await findOurComment(github, thread.comments, KEY);
  if (!existing && (thread.locked || (involved.length === 0 && verdict.passed))) return undefined;
  const by = commentMarkerOf(existing?.body ?? "")?.by ?? github.viewer;
  const body = markComment({ key: KEY, by }, renderReport(site, verdict, involved, MAX_BODY - 1000));
  if (!existing) return { kind: "comment", issue: thread, body };
  return existing.body === body || !mayEdit
    ? undefined
    : { kind: "edit-comment", issue: thread, comment: existing.id, body };
}
