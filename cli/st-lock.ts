import { closeSync, constants, openSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Draft } from "../shared/commands/draft.ts";
import { Refusal } from "../shared/commands/refusal.ts";
import { adopt } from "./owned-files.ts";

// st guards FILE with FILE.lock, in two ways. Its Zig program holds the lock by making that file, and
// deletes it afterwards. Its Python script holds an flock on the file, and leaves it there. We do both.

const PATIENCE_MS = 5000;
/** A lock file older than this was left by the script, or by a crash. */
const LEFT_OVER_MS = 30_000;
/** On macOS, which has no `flock` program, this flag makes `open` take the flock. Node has no name for it. */
const O_EXLOCK = 0x20;

export const changedStFiles = ({ workspace, changes, files }: Draft): string[] =>
  workspace.planFiles
    .filter(({ format, path }) => format === "st" && changes.some((change) => change.path === path))
    .map(({ path }) => files.realPath(path));

/** Runs `work` while st cannot write any of these files. */
export async function withStLocks<T>(root: string, paths: string[], work: () => Promise<T>): Promise<T> {
  const [path, ...rest] = paths;
  if (path === undefined) return work();
  const deadline = Date.now() + PATIENCE_MS;
  do {
    const release = tryStLock(join(root, `${path}.lock`));
    if (release) return withStLocks(root, rest, work).finally(release);
    await new Promise((resume) => setTimeout(resume, 50));
  } while (Date.now() < deadline);
  throw new Refusal(`st is writing ${path}. Try again, or delete ${path}.lock if st is not running.`);
}

function tryStLock(file: string): (() => void) | undefined {
  const existing = statSync(file, { throwIfNoEntry: false });
  if (existing && Date.now() - existing.mtimeMs < LEFT_OVER_MS) return undefined;
  const descriptor = openUnlessTaken(file, existing ? 0 : constants.O_CREAT | constants.O_EXCL);
  if (descriptor === undefined) return undefined;
  if (!existing) adopt(file);
  if (!flock(descriptor)) return void closeSync(descriptor);
  return () => {
    if (!existing) rmSync(file, { force: true });
    closeSync(descriptor);
  };
}

function openUnlessTaken(file: string, flags: number): number | undefined {
  try {
    return openSync(file, flags | (process.platform === "darwin" ? O_EXLOCK | constants.O_NONBLOCK : 0));
  } catch (thrown) {
    if (["EEXIST", "ENOENT", "EAGAIN"].includes((thrown as NodeJS.ErrnoException).code ?? ""))
      return undefined;
    throw thrown;
  }
}

/** False if another process holds it. The lock belongs to the open file, so it outlasts the program that took it. */
function flock(descriptor: number): boolean {
  if (process.platform !== "linux") return true;
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  return spawnSync("flock", ["-n", "3"], { stdio: ["ignore", "ignore", "ignore", descriptor] }).status !== 1;
}
