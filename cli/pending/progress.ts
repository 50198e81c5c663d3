import manifest from "../../package.json" with { type: "json" };
import { hasSameId, type StepName } from "../../shared/commands/given.ts";
import { save } from "../../shared/commands/save.ts";
import { openBase } from "../../shared/formats/open-workspace.ts";
import { BRANCH_FOLDER } from "../../shared/pending/branch-name.ts";
import { type Entry, entriesIn, TRAILER } from "../../shared/pending/entry.ts";
import { type PlanProgress, type Progress, progressBetween } from "../../shared/pending/overlay.ts";
import { replay } from "../../shared/pending/replay.ts";
import { checkpointOf } from "../../shared/recall/memory.ts";
import { git } from "../git.ts";
import { commitFiles, DEFAULT_BRANCHES } from "../git-history.ts";
import { readKept } from "../recall/kept.ts";
import { readState, writeState } from "../state-files.ts";

const CACHE = "pending.json";

interface Cached {
  /** The version and the commits that it was worked out from. */
  basis: string;
  plans: [plan: string, PlanProgress][];
  /** When each pending checkpoint was saved, oldest first. */
  saves?: (StepName & { at: number })[];
}

/** Replays the fetched branches of commands on the fetched default branch, as GitHub's side does. */
export async function readProgress(root: string, isThere: (branch: string) => boolean): Promise<Progress> {
  const patterns = [`${BRANCH_FOLDER}*`, ...DEFAULT_BRANCHES].map((name) => `refs/remotes/*/${name}`);
  const rows = git(root, "for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", ...patterns) ?? "";
  const refs = [...rows.matchAll(/^(\w+) ([^/]+)\/(.+)$/gm)].map(([, oid = "", remote, name = ""]) => ({
    oid,
    remote,
    name,
  }));
  const branches = refs.filter(({ name }) => name.startsWith(BRANCH_FOLDER) && isThere(name));
  // A fork has copies of the branches, which nobody keeps up.
  const remote = branches.find((ref) => ref.remote === "upstream")?.remote ?? branches[0]?.remote;
  const [main] = DEFAULT_BRANCHES.flatMap(
    (name) => refs.find((ref) => ref.remote === remote && ref.name === name)?.oid ?? [],
  );
  if (!main) return new Map();

  const tips = branches.filter((ref) => ref.remote === remote).map(({ oid }) => oid);
  const basis = [manifest.version, main, ...tips].join();
  const cached = readState<Cached>(root, CACHE);
  if (cached?.basis === basis) return withOutdated(root, cached);

  const workspace = await openBase(commitFiles(root, main));
  const entries = tips.flatMap((tip) => unmergedEntries(root, main, tip)).sort((a, b) => a.at - b.at);
  const { accepted, applied } = replay(workspace, entries);
  const saves = applied.flatMap(({ entry: { commands, at }, waits }) =>
    commands.flatMap(({ name, subject }) =>
      name === save.name && subject && !waits ? { ...subject, at } : [],
    ),
  );
  const found: Cached = { basis, plans: [...progressBetween(workspace, accepted)], saves };
  writeState(root, CACHE, found);
  return withOutdated(root, found);
}

/** Tells each pending checkpoint which of this clone's own came before it. */
function withOutdated(root: string, { plans, saves = [] }: Cached): Progress {
  const kept = saves.length > 0 ? readKept(root).filter(({ trigger }) => trigger === "save") : [];
  for (const [plan, { steps }] of plans)
    for (const [id, advance] of steps) {
      const isIt = (step: StepName | undefined): boolean => hasSameId(step, { plan, id });
      const at = saves.findLast(isIt)?.at ?? 0;
      advance.outdated = kept
        .filter(({ step, savedAtMs = at }) => isIt(step) && savedAtMs < at)
        .map(checkpointOf);
    }
  return new Map(plans);
}

/** A squash or a rebase leaves the commits on the branch, but takes their trailers along. */
function unmergedEntries(root: string, main: string, tip: string): Entry[] {
  const entriesOf = (range: string): Entry[] =>
    entriesIn(git(root, "log", "--format=%B", "--fixed-strings", `--grep=${TRAILER}`, range, "--") ?? "");
  const merged = new Set(entriesOf(`${tip}..${main}`).map(({ key }) => key));
  return entriesOf(`${main}..${tip}`).filter(({ key }) => !merged.has(key));
}
