import type { GitHub } from "../github/client.ts";
import { type Label, listLabels, readLabel } from "../github/labels.ts";
import type { Write } from "../github/writes.ts";
import { isOurs, PLAN, UNINSTALLED } from "../render/labels.ts";
import { formatBody } from "../render/marker.ts";
import { isMarked, ordinaryBody } from "../render/ordinary.ts";
import { removeSection } from "./diff/adopted.ts";
import type { OurIssue } from "./diff/state.ts";
import { MAX_BURSTS } from "./diff/tracking.ts";
import { observeRepository, withIssues } from "./observe/repository.ts";
import type { Reconciled, ReconcileOptions } from "./passes.ts";
import { isLeaseWrite, newHolder, withLease } from "./write/lease.ts";
import { LEAST_USEFUL } from "./write/limits.ts";
import { persist } from "./write/retry.ts";
import { type Journal, openJournal, refusalText, Writer } from "./write/writer.ts";

type LeaveOptions = Pick<ReconcileOptions, "dryRun" | "patienceMs" | "onProgress">;

export interface Departure extends Pick<Reconciled, "writes" | "unfinished"> {
  /** What GitHub refused. */
  refusals: string[];
  /** Whether the label that keeps every host away is still needed. */
  staysFenced: boolean;
  /** Branches of commands that were never merged. */
  branches: string[];
}

/** Turns our issues into ordinary ones, and deletes our labels. Safe to repeat, and to stop at any point. */
export async function leave(github: GitHub, options: LeaveOptions): Promise<Departure> {
  const { dryRun = false, patienceMs, onProgress } = options;
  const [journal, holder] = [openJournal(dryRun), newHolder()];
  for (;;) {
    const { left, ...rest } = await persist(github, patienceMs, () => leaveSome(github, journal, holder));
    const writes = journal.written.filter((write) => !isLeaseWrite(write));
    if (left === 0 || rest.refusals.length > 0) return { ...rest, writes };
    const resumeAt = github.budget.freeAt(github.now(), github.budget.pace, LEAST_USEFUL);
    const waitMs = resumeAt - github.now();
    if (waitMs > patienceMs) return { ...rest, writes, unfinished: { resumeAt, left } };
    onProgress?.({ written: writes.length, left, waitMs });
    await github.sleep(waitMs);
  }
}

/** Looks afresh, and writes as much as the budget allows now. */
async function leaveSome(
  github: GitHub,
  journal: Journal,
  holder: string,
): Promise<Omit<Departure, "writes"> & { left: number }> {
  const [found, fence, labels] = await Promise.all([
    observeRepository(github, "none", { whole: true }),
    readLabel(github, UNINSTALLED.name),
    listLabels(github),
  ]);
  const { workspace } = found.main;
  const writer = Writer.open(github, found.repository.id, journal);
  if (!fence && !journal.dryRun) {
    // Under the lease, so that no run which began before the fence is still writing after it.
    await withLease(github, writer, { holder, dead: found.lease }, (leased) =>
      leased.send({ kind: "create-label", ...UNINSTALLED }),
    );
    return leaveSome(github, journal, holder);
  }

  await found.finder.search(
    [UNINSTALLED.name, ...workspace.planFiles.map(({ name }) => name)],
    workspace,
    true,
  );
  const seen = await withIssues(found, "none");
  const staysFenced = workspace.planFiles.length > 0 || seen.main.settingsProblems.length > 0;
  // Issues are found through their tracking issue and its label, so those go last. The plans' labels go first:
  // while an issue has one, each edit to it starts the workflow.
  const deletions = (some: Label[]): Write[] => some.map((label) => ({ kind: "delete-label", label }));
  const ours = labels.filter(isOurs);
  const isPlans = ({ name }: Label): boolean => name.startsWith(PLAN);
  const issues = [...seen.mirror.issues.values()];
  const stages: Write[][] = [
    fence || !staysFenced ? [] : [{ kind: "create-label", ...UNINSTALLED }],
    [...deletions(ours.filter(isPlans)), ...issues.filter((issue) => !isTracking(issue)).flatMap(release)],
    issues.filter(isTracking).flatMap(release),
    deletions([...ours.filter((label) => !isPlans(label)), ...(fence && !staysFenced ? [fence] : [])]),
  ];

  let left = stages.flat().length;
  // One write is kept back, to record the count for the run that goes on.
  for (const stage of stages) {
    const affordable = stage.slice(0, Math.max(0, writer.room.updates - 1));
    for (const write of affordable) await writer.add(write);
    await writer.flush();
    left -= affordable.length;
    if (affordable.length < stage.length || writer.refusals.length > 0) break;
  }
  const tracking = issues.find((issue) => isTracking(issue) && isMarked(issue.body));
  if (tracking && left >= stages.slice(2).flat().length) await recordSpending(github, writer, tracking);
  return {
    left,
    staysFenced,
    refusals: writer.refusals.map(refusalText),
    branches: seen.pending.branches.map(({ name }) => name),
  };
}

const isTracking = ({ marker }: OurIssue): boolean => marker.kind === "plan";

/** Its labels are left, since deleting one takes it off every issue. */
function release(issue: OurIssue): Write[] {
  if (issue.adoption) return removeSection(issue);
  return isMarked(issue.body) ? [{ kind: "update", issue, body: ordinaryBody(issue.body) }] : [];
}

async function recordSpending(github: GitHub, writer: Writer, issue: OurIssue): Promise<void> {
  const { bursts } = writer.spending;
  if (writer.room.updates === 0 || !bursts.at(-1)?.[2]) return;
  const marker = { ...issue.marker, spent: { [github.viewer]: bursts.slice(-MAX_BURSTS) } };
  await writer.send({ kind: "update", issue, body: formatBody({ ...issue.parts, marker }) });
}
