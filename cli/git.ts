import type { SpawnSyncOptionsWithBufferEncoding, SpawnSyncReturns } from "node:child_process";
import { UsageError } from "../shared/commands/refusal.ts";
import { decode, type Files } from "../shared/plan/files.ts";
import { typedFiles } from "../shared/plan/listed-files.ts";
import { type EntryType, typeOfMode } from "../shared/plan/tree.ts";

/**
 * Most commands start no process, so the module for that is not loaded until now.
 * Give no `input` in a command that agents run: in Codex's sandbox git would wait for its end for ever.
 */
export const spawnGit = (
  root: string,
  args: string[],
  options: SpawnSyncOptionsWithBufferEncoding = {},
): SpawnSyncReturns<Buffer> =>
  process.getBuiltinModule("node:child_process").spawnSync("git", args, { cwd: root, ...options });

function gitBytes(root: string, args: string[]): Buffer | undefined {
  const { status, stdout } = spawnGit(root, args, { maxBuffer: Number.POSITIVE_INFINITY });
  return status === 0 ? stdout : undefined;
}

/** What git prints, or `undefined` if it fails. */
export const git = (root: string, ...args: string[]): string | undefined =>
  gitBytes(root, args)?.toString().trimEnd();

/** The files of the commit where HEAD left `ref`, so that later work on `ref` is not taken for a change. */
export function baseFiles(root: string, ref: string): Files {
  const commit =
    git(root, "merge-base", "--end-of-options", ref, "HEAD") ??
    git(root, "rev-parse", "--verify", "--end-of-options", `${ref}^{commit}`);
  if (!commit)
    throw new UsageError(
      `git knows no commit "${ref}". Give a branch, tag or commit, and fetch it first if need be.`,
    );
  return commitFiles(root, commit);
}

export const commitFiles = (root: string, commit: string): Files =>
  treeFiles(commit, (args) => gitBytes(root, args));

/** The files of a commit or tree. `run` decides what becomes of a git command that fails. */
export function treeFiles(tree: string, run: (args: string[]) => Buffer | undefined): Files {
  const types = records(run(["ls-tree", "-r", "-z", tree])).map((row): [string, EntryType] => [
    row.slice(row.indexOf("\t") + 1),
    typeOfMode(Number.parseInt(row, 8)),
  ]);
  return typedFiles(types, (path) => {
    const bytes = run(["cat-file", "blob", `${tree}:${path}`]);
    return bytes && decode(path, bytes);
  });
}

/** What git prints with `-z`. */
export const records = (output: Buffer | string = ""): string[] =>
  output.toString().split("\0").filter(Boolean);
