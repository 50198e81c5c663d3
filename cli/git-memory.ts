import { statSync } from "node:fs";
import { join } from "node:path";
import { type Git, gitIn } from "./git.ts";
import { commonFolder, textOf } from "./git-folder.ts";

const MAX_BYTES = 50_000_000;

/** Besides the branch's own file, these can change which commit HEAD is, or what lies behind it. */
const SHAPING_HISTORY = ["packed-refs", "shallow", "refs/replace", "info/grafts"];

let memory = { stamp: "", answers: new Map<string, Buffer>(), bytes: 0 };

/**
 * Git, for questions about HEAD and about commits by their ids. Starting git takes longer than the rest of
 * a server's call, so its answers are kept for as long as the history stays the same.
 */
export const rememberingGit =
  (root: string, gitFolder: string): Git =>
  (args) => {
    const stamp = historyStamp(gitFolder);
    if (!stamp) return gitIn(root)(args);
    if (memory.stamp !== stamp || memory.bytes > MAX_BYTES) memory = { stamp, answers: new Map(), bytes: 0 };
    const question = args.join("\0");
    const known = memory.answers.get(question);
    if (known) return known;
    const answer = gitIn(root)(args);
    // A failure may pass, and a commit may have been made while git ran.
    if (answer && historyStamp(gitFolder) === stamp) {
      memory.answers.set(question, answer);
      memory.bytes += answer.length;
    }
    return answer;
  };

/** A text that changes whenever HEAD's history does. There is none where only git could tell. */
function historyStamp(gitFolder: string): string | undefined {
  const common = commonFolder(gitFolder);
  const head = textOf(join(gitFolder, "HEAD"));
  const branch = /^ref: (.+)/.exec(head)?.[1];
  const tip = branch ? textOf(join(common, branch)) : head;
  const isReftable = branch === "refs/heads/.invalid";
  if (isReftable || tip.startsWith("ref:") || process.env.GIT_DIR) return undefined;
  const versions = SHAPING_HISTORY.map((name) => {
    const stats = statSync(join(common, name), { throwIfNoEntry: false });
    return [stats?.ino, stats?.size, stats?.mtimeMs];
  });
  return [gitFolder, head, tip, versions].join();
}
