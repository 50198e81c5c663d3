import { randomUUID } from "node:crypto";
import type { GitHub } from "../../github/client.ts";
import { failedAs, GitHubError } from "../../github/errors.ts";
import { type Label, readLabel } from "../../github/labels.ts";
import type { Write } from "../../github/writes.ts";
import type { Receipt, Writer } from "./writer.ts";

/**
 * The lease is a label, since GitHub refuses to make one twice and only issue access is needed.
 * It is deleted by id, so a late holder cannot remove its successor's.
 */
const NAME = "stepsync:lease";
const LIFETIME_MS = 120_000;
/** A holder stops early enough for its last request, which times out after 25 s, to have ended. */
const USABLE_MS = 90_000;

export interface Lease {
  label: Label;
  expiresAt: number;
}

/** Another run holds the lease. */
export class Busy extends Error {}

/** What names one run in the lease. */
export const newHolder = (): string => randomUUID().slice(0, 8);

const describe = (holder: string, now: number): string =>
  `Held for a moment by run ${holder} since ${new Date(now).toISOString()}`;

export async function readLease(github: GitHub): Promise<Lease | undefined> {
  const label = await readLabel(github, NAME);
  if (!label) return undefined;
  const since = Date.parse(label.createdAt ?? label.description?.split(" ").at(-1) ?? "");
  return { label, expiresAt: (since || 0) + LIFETIME_MS };
}

/** A run finds its own lease when a reply was lost. */
export const isOwn = (lease: Lease | undefined, holder: string): boolean =>
  lease?.label.description?.includes(` ${holder} `) ?? false;

/** Whether it is in the hands of another run, which may still be writing. */
export const isHeld = (lease: Lease | undefined, holder: string, now: number): boolean =>
  lease !== undefined && lease.expiresAt > now && !isOwn(lease, holder);

export interface Claim {
  holder: string;
  /** The lease that a look found. If it has run out, or this run made it without hearing so, it is cleared first. */
  dead?: Lease | undefined;
  /** Writes that need no lease, to share its request. */
  beside?: Write[];
}

/**
 * Runs `work` under the lease, with a writer that stops in time. What `work` leaves queued goes out
 * with the release. Throws `Busy` if another run has the lease.
 */
export async function withLease<T>(
  github: GitHub,
  unleased: Writer,
  { holder, dead, beside = [] }: Claim,
  work: (writer: Writer) => Promise<T>,
): Promise<T> {
  const now = github.now();
  if (isHeld(dead, holder, now)) throw new Busy();
  const description = describe(holder, now);
  const clear: Write[] = dead ? [{ kind: "delete-label", label: dead.label }] : [];
  const take: Write = { kind: "create-label", name: NAME, color: "ededed", description };
  const [cleared, made] = [undefined, ...(await unleased.sendNow([...beside, ...clear, take]))].slice(-2);
  // A lease that cannot be removed would look like a run that never ends.
  if (dead && failedAs(cleared, "forbidden", "refused")) throw cleared;
  if (failedAs(made, "taken")) throw new Busy();
  if (!made || made instanceof GitHubError) throw made;

  const writer = unleased.within({ deadline: now + USABLE_MS });
  const release: Write = { kind: "delete-label", label: { id: made.id, name: NAME, description } };
  let queued: Receipt | undefined;
  try {
    const result = await work(writer);
    await writer.awaitNewMarkers();
    queued = await writer.add(release);
    await writer.flush();
    return result;
  } catch (thrown) {
    if (!queued) await writer.awaitNewMarkers(!failedAs(thrown, "limit"));
    throw thrown;
  } finally {
    // If this fails too, the lease runs out by itself.
    if (!queued?.made) await writer.sendNow([release]).catch(() => {});
  }
}

/** Polls by reading, which costs far less than trying to take the lease. Returns whether it came free in time. */
export async function waitForLease(github: GitHub, holder: string, patienceMs: number): Promise<boolean> {
  const giveUpAt = github.now() + patienceMs;
  for (let pauseMs = 250; github.now() + pauseMs <= giveUpAt; pauseMs = Math.min(pauseMs * 2, 10_000)) {
    await github.sleep(pauseMs);
    // A failed read leaves the question to the next pass, which knows what to do about failures.
    const lease = await readLease(github).catch(() => undefined);
    if (!isHeld(lease, holder, github.now())) return true;
  }
  return false;
}

export const isLeaseWrite = (write: Write): boolean =>
  (write.kind === "create-label" && write.name === NAME) ||
  (write.kind === "delete-label" && write.label.name === NAME);
