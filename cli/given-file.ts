import { realpathSync, statSync } from "node:fs";
import { dirname, relative, resolve, sep } from "node:path";
import type { Options, Params } from "../shared/commands/command.ts";
import { UsageError } from "../shared/commands/refusal.ts";
import type { SourceFile } from "../shared/formats/source-file.ts";
import { DEFAULT_SETTINGS } from "../shared/plan/settings.ts";
import { assemble, type Workspace } from "../shared/plan/workspace.ts";
import { quoted } from "../shared/render/command-words.ts";
import { code, line } from "../shared/render/text.ts";
import { diskFiles, findRoot } from "./work-tree.ts";

export const FILE_PARAMS = {
  file: { kind: "option", value: "FILE", help: "Use this file as the plan, in any known format" },
  from: { kind: "option", value: "FORMAT", help: "The file's format (default: told by its text)" },
  tag: { kind: "option", value: "TAG", help: "The Taskmaster tag (default: master, or the only one)" },
} as const satisfies Params;

/** A plan file that the command line names. It may lie anywhere, and stands alone. */
export interface GivenFile {
  /** The work tree around the file, or else its folder. */
  root: string;
  /** The options that name it again. */
  options: string;
  read(): Promise<SourceFile>;
  open(): Promise<Workspace>;
}

export function givenFile({ file, from, tag }: Options, cwd: string): GivenFile | undefined {
  if (typeof file === "string") return findFile(file, from?.toString(), tag?.toString(), cwd);
  if (from === undefined && tag === undefined) return undefined;
  throw new UsageError(
    line`${code(from === undefined ? "--tag" : "--from")} goes with ${code("--file FILE")}.`,
  );
}

export function findFile(
  written: string,
  format: string | undefined,
  tag: string | undefined,
  cwd: string,
): GivenFile {
  const stats = statSync(resolve(cwd, written), { throwIfNoEntry: false });
  if (!stats?.isFile())
    throw new UsageError(
      line`${code(written)} ${stats ? "is not a file" : "does not exist"}. Give a plan file's path.`,
    );
  const real = realpathSync.native(resolve(cwd, written));
  const root = findRoot(dirname(real));
  const slashed = (path: string): string => path.replaceAll(sep, "/");
  const path = slashed(relative(root, real));

  async function read(): Promise<SourceFile> {
    const { readSource, sourceName } = await import("../shared/formats/sources.ts");
    const files = diskFiles(root);
    const name = sourceName({ path: slashed(real), tag });
    return readSource(files, { path, name, format, tag }, files.read(path) ?? "");
  }

  return {
    root,
    options: Object.entries({ file: written, from: format, tag })
      .flatMap(([key, value]) => (value === undefined ? [] : `--${key} ${quoted(value)}`))
      .join(" "),
    read,
    open: async () =>
      assemble({
        files: diskFiles(root),
        settings: DEFAULT_SETTINGS,
        planFiles: [await read()],
        archive: new Map(),
      }),
  };
}
