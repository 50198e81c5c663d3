import type { GitHub } from "../../github/client.ts";
import { settle } from "../../github/commit-files.ts";
import { failedAs, GitHubError } from "../../github/errors.ts";
import type { Made, Write } from "../../github/writes.ts";
import { branchFor, KEPT_FOLDER, SCRATCH_FOLDER } from "../../pending/branch-name.ts";
import { type Applied, textsOf } from "../../pending/replay.ts";
import { type FileChange, throughLinks } from "../../plan/files.ts";
import { inCommits, pendingCommitMessage } from "../../render/commit-message.ts";
import { keptNotice } from "../../render/pending.ts";
import { ourComment } from "../diff/notes.ts";
import type { Observation } from "../observe/repository.ts";
import type { Branch } from "../observe/snapshot.ts";
import { PER_REQUEST } from "../write/limits.ts";
import type { Writer } from "../write/writer.ts";
import { appliedTo, branchOf, type CommandBranch } from "./pending.ts";

// Every write names the commit that it expects a branch to be at, so none can wipe out a command
// that another run has just committed.

/** Adds a commit for the entries that a plan's branch lacks or, if it is out of date, writes it afresh. */
export async function writeBranch(
  writer: Writer,
  { github, main, pending }: Observation,
  plan: string,
): Promise<CommandBranch> {
  const [old, applied] = [branchOf(pending, plan), appliedTo(pending, plan)];
  const texts = textsOf(applied, plan);
  const name = old?.name ?? branchFor(plan);
  const pull = old?.pull && { ...old.pull, isBehind: false };
  // Whoever turned auto-merge on has not seen what only a person may merge.
  if (pull?.autoMerge && applied.some(({ waits, entry }) => waits && !old?.holds?.keys.includes(entry.key))) {
    await writer.send({ kind: "auto-merge-off", pull });
    pull.autoMerge = false;
  }

  const held = old?.holds;
  const isScratch = old && !held;
  const branch = isScratch ? SCRATCH_FOLDER + name.slice(name.indexOf("/") + 1) : name;
  const start: Write = old
    ? { kind: "move-branches", moves: [{ branch, to: main.oid }] }
    : { kind: "create-branch", branch, oid: main.oid };
  const first = held ? [] : [start];
  let [oid, before] = [held ? old.oid : main.oid, held?.texts ?? []];
  const commits = inCommits(applied.filter(({ entry }) => !held?.keys.includes(entry.key)));
  // The caller has made room for one. A minute must be able to give what is asked for, or the branch would never be written.
  const room = Math.min(commits.length + PER_REQUEST, Math.floor(github.budget.pace.writesPerMinute / 2));
  if (commits.length > 1) github.budget.insistOn(github.now(), room);
  for (const some of commits) {
    const write = await commit(main, branch, oid, some, texts, before);
    ({ oid } = lastOf(await writer.sendNow([...first.splice(0), write])));
    // The first commit has all the changes, and any others only carry commands.
    before = texts;
  }
  if (isScratch) await replaceTip(github, writer, old, oid, [{ branch, to: undefined }]);
  return { name, oid, pull, holds: { keys: applied.map(({ entry }) => entry.key), texts } };
}

async function commit(
  main: Branch,
  branch: string,
  head: string,
  entries: Applied[],
  texts: FileChange[],
  before: FileChange[],
): Promise<Write> {
  const { files } = main.workspace;
  const textBefore = (path: string): string | undefined =>
    (before.find((each) => each.path === path) ?? { text: files.read(path) }).text;
  const changes = await settle(() =>
    throughLinks(
      files,
      texts.filter(({ path, text }) => text !== textBefore(path)),
    ),
  );
  return { kind: "commit", repo: main.repo, branch, head, files: changes, ...pendingCommitMessage(entries) };
}

/** Moves a branch, or deletes it and so closes its pull request. People's commits on it get a branch of their own. */
export async function replaceTip(
  github: GitHub,
  writer: Writer,
  { name, oid, pull, hasForeignWork }: CommandBranch,
  to: string | undefined,
  alongside: (Write & { kind: "move-branches" })["moves"] = [],
): Promise<void> {
  const kept = KEPT_FOLDER + oid.slice(0, 7);
  const moves = [
    { branch: name, from: oid, to },
    ...alongside,
    ...(hasForeignWork ? [{ branch: kept, to: oid }] : []),
  ];
  await writer.send({ kind: "move-branches", moves });
  if (hasForeignWork && pull) await writer.add(ourComment(github, pull, `kept-${oid}`, keptNotice(kept)));
}

/** If the first of two writes failed, that is the cause. A branch that exists already means a lost race. */
function lastOf(outcomes: (Made | GitHubError)[]): Made {
  const last = outcomes.at(-1) as Made | GitHubError;
  if (!(last instanceof GitHubError)) return last;
  const cause = outcomes.find((outcome) => outcome instanceof GitHubError) ?? last;
  throw failedAs(cause, "taken") ? new GitHubError("stale", cause.message) : cause;
}
