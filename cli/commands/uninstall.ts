import { existsSync, lstatSync, readdirSync, rmdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Report } from "../../shared/commands/command.ts";
import { UsageError } from "../../shared/commands/refusal.ts";
import { describeWrite } from "../../shared/github/writes.ts";
import { type Departure, leave } from "../../shared/mirror/leave.ts";
import { Unavailable } from "../../shared/mirror/observe/repository.ts";
import { PATIENCE_MS } from "../../shared/mirror/write/limits.ts";
import { UNINSTALLED } from "../../shared/render/labels.ts";
import { code, count, type Line, line, plainText, series } from "../../shared/render/text.ts";
import { connect, findToken, namesRepository } from "../connect.ts";
import { openDraft } from "../local.ts";
import { withProgressBar } from "../mirror-progress.ts";
import { refuseDuringRun } from "../run/occupied.ts";
import { hasOwnMergeDriver, unsetMergeDriver } from "../setup/merging.ts";
import { removal } from "../setup/removal.ts";
import { withPlansLocked } from "../store.ts";
import type { Terminal } from "../terminal.ts";
import { findRoot, stateFolder } from "../work-tree.ts";

interface UninstallArgs {
  plan: string | undefined;
  repo: string | undefined;
  local: boolean;
  "dry-run": boolean;
}

/** GitHub comes first, so that the set-up is still whole if that part stops short. */
export async function uninstall(args: UninstallArgs, terminal: Terminal): Promise<Report> {
  if (args.plan !== undefined) throw new UsageError("uninstall is about every plan, and takes no --plan.");
  const [root, dryRun] = [findRoot(terminal.cwd), args["dry-run"]];
  refuseDuringRun(root, terminal.env);
  // An unreadable file stops it here, before anything has changed.
  removal((await openDraft(root, terminal)).workspace);

  const departure =
    !args.local && namesRepository(terminal, args.repo) ? await leaveGitHub(args, terminal) : undefined;
  const writes = departure?.writes.map(describeWrite) ?? [];
  const stopped = departure && whyStopped(departure);
  const { done, notes } = stopped ? { done: [], notes: stopped } : await removeHere(root, terminal, args);
  if (departure && !stopped) notes.push(...whatStays(departure));
  const closing =
    done.length + writes.length === 0
      ? "There is nothing to remove."
      : "Commit and push this. The plans stay, as plain files.";
  return {
    lines: () => [
      ...(dryRun ? writes.map((write) => [`Would ${write}`]) : []),
      ...(!dryRun && departure ? [[`Made ${count(writes.length, "write")} on GitHub.`]] : []),
      ...done.map((what) => [dryRun ? `Would ${what}` : `Done: ${what}`]),
      ...notes,
      ...(stopped ? [] : [[dryRun ? "Nothing was changed." : closing]]),
    ],
    data: () => ({
      writes,
      local: done,
      left: departure?.unfinished?.left ?? 0,
      notes: notes.map((note) => plainText([note])),
    }),
    ...(stopped && { exitCode: 1 }),
  };
}

async function leaveGitHub(args: UninstallArgs, terminal: Terminal): Promise<Departure | undefined> {
  if (!findToken(terminal))
    throw new UsageError(
      line`There is no GitHub token to free the issues with. Set GITHUB_TOKEN, or add ${code("--local")} to remove only the set-up files and the merge driver.`,
    );
  const github = connect(terminal, args.repo);
  try {
    return await withProgressBar(github, terminal, (onProgress) =>
      leave(github, { dryRun: args["dry-run"], patienceMs: PATIENCE_MS, onProgress }),
    );
  } catch (thrown) {
    // Nothing was ever pushed.
    if (thrown instanceof Unavailable) return undefined;
    throw thrown;
  }
}

function whyStopped({ unfinished, refusals }: Departure): Line[] | undefined {
  if (refusals.length > 0)
    return [...refusals.map((refusal) => [refusal]), ["Settle that, and run uninstall again."]];
  if (!unfinished) return undefined;
  const time = new Date(unfinished.resumeAt).toISOString().slice(11, 16);
  return [
    [
      `Stopped to stay within GitHub's limits, with ${count(unfinished.left, "write")} left. Run uninstall again after ${time} UTC.`,
    ],
  ];
}

const whatStays = ({ staysFenced, branches }: Departure): Line[] => [
  ...(staysFenced
    ? [
        line`The label ${code(UNINSTALLED.name)} keeps the App and the workflow from making the issues again. Delete it once they are gone.`,
      ]
    : []),
  ...(branches.length > 0
    ? [
        line`These branches hold commands that were never merged, so they stay: ${series(branches.map(code))}.`,
      ]
    : []),
];

function removeHere(
  root: string,
  terminal: Terminal,
  args: UninstallArgs,
): Promise<{ done: string[]; notes: Line[] }> {
  return withPlansLocked(root, async (save) => {
    const { changes, notes } = removal((await openDraft(root, terminal)).workspace);
    const state = stateFolder(root) ?? "";
    const entries = existsSync(state) ? readdirSync(state, { withFileTypes: true }) : undefined;
    // Folders there hold the logs and work trees of runs.
    const holdsWork = entries?.some((entry) => entry.isDirectory());
    if (holdsWork) notes.push([`${state} stays, since it may hold work from runs.`]);

    const actions: [what: string, act: () => void][] = [];
    if (hasOwnMergeDriver(root))
      actions.push(["remove the merge driver from git's settings", () => unsetMergeDriver(root)]);
    if (entries && !holdsWork) actions.push([`delete ${state}`, () => rmSync(state, { recursive: true })]);
    if (!args["dry-run"]) {
      save(changes);
      for (const { path, text } of changes) if (text === undefined) pruneFolders(root, dirname(path));
      for (const [, act] of actions) act();
    }
    const edits = changes.map(({ path, text }) =>
      text === undefined ? `delete ${path}` : `take stepsync out of ${path}`,
    );
    return { done: [...edits, ...actions.map(([what]) => what)], notes };
  });
}

function pruneFolders(root: string, path: string): void {
  for (let folder = path; folder !== "."; folder = dirname(folder)) {
    const place = join(root, folder);
    if (!lstatSync(place, { throwIfNoEntry: false })?.isDirectory() || readdirSync(place).length > 0) return;
    rmdirSync(place);
  }
}
