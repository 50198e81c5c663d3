import { type BranchTip, readBranchPull } from "../../github/branches.ts";
import type { GitHub } from "../../github/client.ts";
import { settle } from "../../github/commit-files.ts";
import { type Entry, isAmong } from "../../pending/entry.ts";
import { type Replay, replay, textsOf, unlike, type Withdrawn } from "../../pending/replay.ts";
import { grouped } from "../../plan/grouped.ts";
import { isBroken } from "../../plan/outside.ts";
import type { Settings } from "../../plan/settings.ts";
import type { Workspace } from "../../plan/workspace.ts";
import { inCommits } from "../../render/commit-message.ts";
import { type CommandBranch, inOrderGiven, isBranchOf, type Pending } from "../pending/pending.ts";
import { type FoundBranch, readCommandBranch, readPullEntries } from "../pending/read-branches.ts";
import type { Branch } from "./snapshot.ts";
import { hasRights, mayChangePlans } from "./trust.ts";

/** A branch is written afresh once that would spare so many commits. */
const MAX_COMMITS = 50;

/**
 * Reads the pending commands, and replays them on the default branch. `recordedPulls` are the pull
 * requests that the tracking issues know of, by plan.
 */
export async function observePending(
  github: GitHub,
  main: Branch,
  tips: BranchTip[],
  recordedPulls: Map<string, number> = new Map(),
): Promise<Pending> {
  const { workspace } = main;
  const listed = tips.flatMap(({ pulls }) => pulls);
  const reading = [...recordedPulls.values()].map(
    (number) => listed.find((pull) => pull.number === number) ?? readBranchPull(github, number),
  );
  const recorded = (await Promise.all(reading)).flat();
  const withRecorded = (tip: BranchTip): BranchTip => {
    const unlisted = recorded.filter((pull) => pull.branch === tip.name && !listed.includes(pull));
    return { ...tip, pulls: [...tip.pulls, ...unlisted].sort((a, b) => b.number - a.number) };
  };
  const [found, closed] = await Promise.all([
    Promise.all(tips.map((tip) => readCommandBranch(github, main, withRecorded(tip)))),
    Promise.all(
      recorded.filter(({ state }) => state === "CLOSED").map(({ number }) => readPullEntries(github, number)),
    ),
  ]);
  const closings = [...found.flatMap((branch) => branch.closed ?? []), ...closed];
  const entries = inOrderGiven([...closings, ...found].flatMap((each) => each.entries));

  const findings = entries.map(async (entry): Promise<Withdrawn[]> => {
    const pull = closings.find((each) => isAmong(each.entries, entry))?.pull;
    const reason = await whyBarred(github, workspace.settings, entry, pull);
    return reason ? [{ entry, reason: [[reason]], pull }] : [];
  });
  const barred = (await Promise.all(findings)).flat();
  const allowed = entries.filter((entry) => !barred.some((each) => each.entry === entry));
  return settle(() => {
    const replayed = replay(workspace, allowed);
    // Nobody is told of a command that had nothing left to do.
    const unbarred = barred.length > 0 ? replay(workspace, entries) : replayed;
    const mattered = new Set([...unbarred.applied, ...unbarred.withdrawn].map(({ entry }) => entry.key));
    const frozen = frozenPlans(main, replayed.withdrawn);
    const withdrawn = [...replayed.withdrawn, ...barred.filter(({ entry }) => mattered.has(entry.key))];
    return {
      ...replayed,
      withdrawn: withdrawn.filter(({ entry }) => !frozen.has(entry.plan)),
      branches: found.map((branch) => judgeBranch(workspace, replayed, branch)),
      frozen,
      closed: new Set(
        [...recordedPulls].flatMap(([plan, number]) =>
          closed.some(({ pull }) => pull === number) && !frozen.has(plan) ? plan : [],
        ),
      ),
      told: [],
    };
  });
}

/** `closedIn` is the pull request that held the entry, if that was closed unmerged. */
async function whyBarred(
  github: GitHub,
  settings: Settings,
  entry: Entry,
  closedIn: number | undefined,
): Promise<string | undefined> {
  // The work itself was merged, which took write permission and cannot be closed away.
  if (entry.byMerge) return undefined;
  if (closedIn) return `Its pull request, #${closedIn}, was closed without being merged.`;
  const giver = { ...entry.by, id: undefined };
  // `--remote` takes only a token that can write, whereas a comment can come from any bot.
  const allowed = await (entry.thread === undefined
    ? hasRights(github, giver)
    : mayChangePlans(github, settings, giver));
  return allowed ? undefined : `${giver.login} may not change the plan now.`;
}

/** A slip on the default branch must not cost the commands, so those that fail meanwhile wait for it to be mended. */
function frozenPlans({ workspace, settingsProblems }: Branch, failed: Withdrawn[]): Map<string, Entry[]> {
  if (workspace.invalid.length === 0 && settingsProblems.length === 0) return new Map();
  const whole = workspace.plans.filter(({ steps }) => steps.every(({ links }) => !links.some(isBroken)));
  const kept = failed
    .map(({ entry }) => entry)
    .filter(({ plan }) => !whole.some(({ name }) => name === plan));
  return grouped(kept, ({ plan }) => plan);
}

/** A branch can stay as it is if it has just what the replay gives, on top of the plan that the default branch has. */
function judgeBranch(main: Workspace, { applied }: Replay, found: FoundBranch): CommandBranch {
  const { name, oid, pull, entries, ownCommits, hasForeignWork, isForeign, files } = found;
  const keys = entries.map(({ key }) => key);
  const own = applied.filter(({ entry, plan }) => keys.includes(entry.key) && isBranchOf(found, plan));
  const texts = textsOf(own, own[0]?.plan ?? "");
  const isCurrent =
    files !== undefined &&
    own.length === keys.length &&
    ownCommits !== undefined &&
    (ownCommits <= MAX_COMMITS || ownCommits < MAX_COMMITS + inCommits(own).length) &&
    !pull?.isBehind &&
    unlike(files.tip, texts).length === 0 &&
    texts.every(({ path }) => files.start.read(path) === main.files.read(path));
  return { name, oid, pull, hasForeignWork, isForeign, holds: isCurrent ? { keys, texts } : undefined };
}
