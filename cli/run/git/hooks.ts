import { mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { load } from "js-yaml";
import { quoted } from "../../../shared/render/command-words.ts";
import { runCheck } from "../../../shared/verify/shell.ts";
import { records } from "../../git.ts";
import type { Loop } from "../loop.ts";
import type { Checkout } from "./checkout.ts";
import { definesPlans } from "./merge.ts";
import type { WorkingCopy } from "./working-copy.ts";

/** A commit as the hooks leave it. */
export interface Proposal {
  tree: string;
  message: string;
  /** Starts "the pre-commit hook …", and ends with what that printed. */
  refusal?: string;
  /** The refusal is of the message, not of the files. */
  badMessage?: boolean;
}

const COMMIT_HOOKS = ["pre-commit", "prepare-commit-msg", "commit-msg"];

/** Worktrees use the hooks of the loop's own work tree, since hook managers keep theirs in ignored folders. */
const findHook = (loop: Loop, name: string, folder = loop.setup.home.hooksFolder): string | undefined =>
  [join(folder, name), join(loop.journal.hooksFolder, name)].find(isExecutable);

function isExecutable(path: string): boolean {
  try {
    return (statSync(path).mode & 0o111) !== 0;
  } catch {
    return false;
  }
}

interface HookCall {
  cwd: string;
  args?: string[];
  input?: string;
  variables?: Record<string, string>;
}

/** Runs a hook, if there is one, with the rights of a `verify` command. Returns how it refused. */
export async function runHook(loop: Loop, name: string, call: HookCall): Promise<string | undefined> {
  const path = findHook(loop, name);
  if (!path) return undefined;
  const command = [path, ...(call.args ?? [])].map(quoted).join(" ");
  const failure = await runCheck(command, loop.checkShell(call.cwd, call.variables), call.input);
  return failure && `the ${name} hook ${failure}`;
}

/** Shows the commit hooks `tree` as staged changes to the loop's tip, as `git commit` would. */
export async function offerToHooks(loop: Loop, copy: WorkingCopy, offer: Proposal): Promise<Proposal> {
  const folder = loop.setup.home.hooksFolder;
  if (!COMMIT_HOOKS.some((name) => findHook(loop, name, folder))) return offer;
  const answer = await runCommitHooks(loop, copy, offer);
  // A formatter mends the files and fails, and people then commit again.
  const mended = answer.refusal && copy.checkout.changedPaths(offer.tree, answer.tree).length > 0;
  return mended ? runCommitHooks(loop, copy, { ...offer, tree: answer.tree }) : answer;
}

async function runCommitHooks(loop: Loop, copy: WorkingCopy, { tree, message }: Proposal): Promise<Proposal> {
  const { checkout } = copy;
  copy.show(tree);
  await copy.setHead(loop.journal.tip);
  const scratch = mkdtempSync(join(tmpdir(), "stepsync-commit-"));
  try {
    const messageFile = join(scratch, "COMMIT_EDITMSG");
    writeFileSync(messageFile, `${message}\n`);
    const variables = stagingArea(loop, checkout, tree, scratch);
    const run = (name: string, ...args: string[]): Promise<string | undefined> =>
      runHook(loop, name, { cwd: checkout.folder, args, variables });
    const ofFiles = await run("pre-commit");
    const refusal =
      ofFiles ??
      (await run("prepare-commit-msg", messageFile, "message")) ??
      (await run("commit-msg", messageFile));
    const restaged = records(
      checkout.with(variables).git("diff-index", "--cached", "-z", "--name-only", tree),
    );
    return {
      tree: await withHooksChanges(loop, copy, tree, restaged),
      message: readFileSync(messageFile, "utf8").trim(),
      ...(refusal && { refusal, badMessage: !ofFiles }),
    };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** A sandbox makes git's folder read-only, so hooks get an index, and there a store too, that they can write. */
function stagingArea(loop: Loop, checkout: Checkout, tree: string, scratch: string): Record<string, string> {
  const staging = { GIT_INDEX_FILE: join(scratch, "index"), GIT_EDITOR: ":" };
  checkout.writeIndex(tree, staging.GIT_INDEX_FILE).attempt(["update-index", "-q", "--refresh"]);
  if (!loop.setup.options.sandbox) return staging;
  mkdirSync(join(scratch, "objects/info"), { recursive: true });
  writeFileSync(join(scratch, "objects/info/alternates"), `${checkout.gitPath("objects")}\n`);
  return { ...staging, GIT_OBJECT_DIRECTORY: join(scratch, "objects") };
}

/** Hooks may change any file, or take it out of the commit, but may only reformat the plans. */
async function withHooksChanges(
  loop: Loop,
  copy: WorkingCopy,
  tree: string,
  restaged: string[],
): Promise<string> {
  const { checkout } = copy;
  const { workspace } = await loop.draft();
  const rewritten = new Set(checkout.changedPaths(tree, copy.snapshot().commit));
  const unstaged = restaged.filter((path) => !rewritten.has(path) && !definesPlans(workspace, path));
  loop.leaveUncommitted(checkout, unstaged);
  if (unstaged.length > 0) copy.snapshot();

  const contents = (source: string, path: string): unknown => {
    try {
      return load(checkout.git("cat-file", "blob", `${source}:${path}`));
    } catch {
      return undefined;
    }
  };
  const altersPlans = (path: string): boolean =>
    definesPlans(workspace, path) && !isDeepStrictEqual(contents(tree, path), contents(copy.shown, path));
  return checkout.withPathsOf(copy.shown, tree, altersPlans);
}
