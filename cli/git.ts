import type { SpawnSyncOptionsWithBufferEncoding, SpawnSyncReturns } from "node:child_process";
import { Refusal, UsageError } from "../shared/commands/refusal.ts";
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

/** Runs git. It decides what becomes of a command that fails. */
export type Git = (args: string[]) => Buffer | undefined;

export const gitIn =
  (root: string): Git =>
  (args) => {
    const { status, stdout } = spawnGit(root, args, { maxBuffer: Number.POSITIVE_INFINITY });
    return status === 0 ? stdout : undefined;
  };

/** What git prints, or `undefined` if it fails. */
export const git = (root: string, ...args: string[]): string | undefined =>
  gitIn(root)(args)?.toString().trimEnd();

/** The commit where HEAD left `ref`, so that later work on `ref` is not taken for a change. */
export function baseCommit(root: string, ref: string): string {
  const commit =
    git(root, "merge-base", "--end-of-options", ref, "HEAD") ??
    git(root, "rev-parse", "--verify", "--end-of-options", `${ref}^{commit}`);
  if (!commit)
    throw new UsageError(
      `git knows no commit "${ref}". Give a branch, tag or commit, and fetch it first if need be.`,
    );
  return commit;
}

/** The files of a commit or tree. */
export function treeFiles(tree: string, run: Git): Files {
  const rows = records(run(["ls-tree", "-r", "-z", tree]));
  const pathIn = (row: string): string => row.slice(row.indexOf("\t") + 1);
  const types = rows.map((row): [string, EntryType] => [pathIn(row), typeOfMode(Number.parseInt(row, 8))]);
  const ids = new Map(rows.map((row) => [pathIn(row), row.split(/\s/, 3)[2] ?? ""]));
  const blobs = new Map<string, Buffer | undefined>();
  function text(path: string): string | undefined {
    if (!blobs.has(path)) blobs.set(path, run(["cat-file", "blob", `${tree}:${path}`]));
    const bytes = blobs.get(path);
    return bytes && decode(path, bytes);
  }
  return typedFiles(types, text, ids);
}

/** The ids that files on disk would get, after the filters and line ends that git applies. Each is asked for once. */
export function diskIds(run: Git): (paths: string[]) => (string | undefined)[] {
  const known = new Map<string, string | undefined>();
  return (paths) => {
    for (const fresh of commandLines(paths.filter((path) => !known.has(path)))) {
      const ids = run(["hash-object", "--", ...fresh])
        ?.toString()
        .split("\n");
      if (!ids)
        throw new Refusal(
          `git could not read ${fresh[0]}${fresh.length > 1 ? ", or a file beside it" : ""}.`,
        );
      for (const [index, path] of fresh.entries()) known.set(path, ids[index]);
    }
    return paths.map((path) => known.get(path));
  };
}

/** Windows takes about 32,000. */
const COMMAND_LINE_CHARACTERS = 24_000;

/** Divides arguments into groups that each fit in a command line. */
function commandLines(args: string[]): string[][] {
  const groups: string[][] = [];
  let room = 0;
  for (const arg of args) {
    if (room < arg.length) {
      groups.push([]);
      room = COMMAND_LINE_CHARACTERS;
    }
    groups.at(-1)?.push(arg);
    room -= arg.length + 3;
  }
  return groups;
}

/** What git prints with `-z`. */
export const records = (output: Buffer | string = ""): string[] =>
  output.toString().split("\0").filter(Boolean);
