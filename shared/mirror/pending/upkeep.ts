import { readUnlistedPull } from "../../github/branches.ts";
import { failedAs } from "../../github/errors.ts";
import { readThread } from "../../github/threads.ts";
import type { Write } from "../../github/writes.ts";
import type { Withdrawn } from "../../pending/replay.ts";
import { grouped } from "../../plan/grouped.ts";
import { fingerprint } from "../../plan/names.ts";
import { BRANCH_RULES, withdrawalNotice } from "../../render/pending.ts";
import { ourComment } from "../diff/notes.ts";
import type { Observation } from "../observe/repository.ts";
import { findOurComment } from "../observe/trust.ts";
import { PER_REQUEST } from "../write/limits.ts";
import type { Writer } from "../write/writer.ts";
import { replaceTip, writeBranch } from "./branch.ts";
import { type Chore, choresOf } from "./chores.ts";
import { branchOf, type Pending } from "./pending.ts";
import { offerPull } from "./pull.ts";

/**
 * Tells people of the commands that were withdrawn, and then makes each branch and pull request hold
 * the rest. With `when` "now", a command depends on it, so no chore is put off.
 */
export async function keepUp(
  writer: Writer,
  seen: Observation,
  when: "now" | "as room allows",
): Promise<Pending> {
  const hasRoom = (): boolean => when === "now" || writer.room.updates >= PER_REQUEST;
  const { withdrawn, told, scraps = [] } = seen.pending;
  const sweeps = scraps.map(
    ({ name, oid }): Write => ({
      kind: "move-branches",
      moves: [{ branch: name, from: oid, to: undefined }],
    }),
  );
  for (const write of [...(await withdrawalNotices(seen)), ...sweeps]) {
    if (!hasRoom()) return seen.pending;
    await writer.add(write);
  }
  // Once a command is off its branch, nothing says that its giver is still to be told.
  await writer.flush();
  let pending: Pending = { ...seen.pending, withdrawn: [], told: [...told, ...withdrawn], scraps: [] };
  for (const chore of choresOf(pending, seen.mirror)) {
    try {
      if (hasRoom()) pending = await doChore(writer, { ...seen, pending }, chore);
    } catch (thrown) {
      if (when === "now" || !failedAs(thrown, "protected", "forbidden", "refused")) throw thrown;
      // The issues can follow the replayed plan all the same.
      pending = { ...pending, stuck: `${thrown.message.trim()} ${BRANCH_RULES}` };
    }
  }
  return pending;
}

async function doChore(writer: Writer, seen: Observation, chore: Chore): Promise<Pending> {
  const { github, pending, mirror } = seen;
  const old = chore.kind === "delete" ? chore.branch : branchOf(pending, chore.plan);
  const others = pending.branches.filter((branch) => branch !== old);
  if (chore.kind === "delete") {
    await replaceTip(github, writer, chore.branch, undefined);
    const closed = mirror.roots.filter(({ issue }) => old?.pull && issue?.marker.pull === old.pull.number);
    return {
      ...pending,
      branches: others,
      closed: new Set([...pending.closed, ...closed.map(({ plan }) => plan.name)]),
    };
  }
  const written = chore.kind === "open-pull" && old ? old : await writeBranch(writer, seen, chore.plan);
  return { ...pending, branches: [...others, await offerPull(writer, seen, chore.plan, written)] };
}

/** One comment for each thread, unless an earlier run has posted it. */
async function withdrawalNotices(seen: Observation): Promise<Write[]> {
  const { github, pending } = seen;
  const placed = pending.withdrawn.map(async (each) => ({ ...each, thread: await threadFor(seen, each) }));
  const byThread = grouped(await Promise.all(placed), ({ thread }) => thread);
  const due = [...byThread].map(async ([number, withdrawn]): Promise<Write[]> => {
    if (!number) return [];
    const key = `withdrawn-${fingerprint(withdrawn.map(({ entry }) => entry.key).join())}`;
    const issue = await readThread(github, number, Math.min(...withdrawn.map(({ entry }) => entry.at)));
    if (!issue || issue.locked || (await findOurComment(github, issue.comments, key))) return [];
    return [ourComment(github, issue, key, withdrawalNotice(seen.mirror.site, withdrawn))];
  });
  return (await Promise.all(due)).flat();
}

/** Where a command was given. One from a terminal has no such place, so its step's or plan's issue is told. */
async function threadFor(
  { github, mirror, pending }: Observation,
  { entry, pull }: Withdrawn,
): Promise<number | undefined> {
  const id = entry.commands[0]?.subject?.id;
  const issues = [...mirror.issues.values()].filter(({ marker }) => marker.plan === entry.plan);
  const unread = [...mirror.byNumber.values()].find(
    (node) => node.plan.name === entry.plan && node.id === id,
  )?.unread;
  const issue =
    issues.find(({ marker }) => marker.kind === "step" && marker.id === id) ??
    unread ??
    issues.find(({ marker }) => marker.kind === "plan");
  const branch = branchOf(pending, entry.plan);
  const known = entry.thread ?? issue?.number ?? pull ?? branch?.pull?.number;
  return known ?? (branch && (await readUnlistedPull(github, branch.name)))?.number;
}
