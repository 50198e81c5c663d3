import { isUtf8 } from "node:buffer";
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Report } from "../../shared/commands/command.ts";
import { type LineMerge, mergePlans, type Versions } from "../../shared/plan/merge.ts";
import { spawnGit } from "../git.ts";
import { inScratchFolder } from "../scratch.ts";
import type { Terminal } from "../terminal.ts";

type MergeArgs = Versions<string> & { "marker-size": string | undefined };

const SIDES = ["ours", "base", "theirs"] as const;

/** As git asks of a driver: the result replaces `ours`, and exit 1 says that it holds conflicts. */
export function mergeDriver(args: MergeArgs, { cwd }: Terminal): Report {
  const files = SIDES.map((side) => readFileSync(resolve(cwd, args[side])));
  // Latin-1 carries any bytes through unchanged.
  const encoding = files.every((bytes) => isUtf8(bytes)) ? "utf8" : "latin1";
  const [ours = "", base = "", theirs = ""] = files.map((bytes) => bytes.toString(encoding));

  const withGit: LineMerge = (versions) =>
    inScratchFolder((scratch) => {
      for (const side of SIDES) writeFileSync(join(scratch, side), versions[side], encoding);
      const options = ["merge-file", `--marker-size=${args["marker-size"] ?? 7}`, ...SIDES];
      const { status, stderr } = spawnGit(scratch, options);
      if (status === null || status > 127) throw new Error(`git merge-file failed: ${stderr}`);
      return { text: readFileSync(join(scratch, "ours"), encoding), clean: status === 0 };
    });
  const { text, clean } = mergePlans({ base, ours, theirs }, withGit);
  writeFileSync(resolve(cwd, args.ours), text, encoding);
  return { lines: () => [], data: () => ({ clean }), ...(!clean && { exitCode: 1 }) };
}
