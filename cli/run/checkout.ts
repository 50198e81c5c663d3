import { type SpawnSyncReturns, spawnSync } from "node:child_process";
import { Refusal } from "../../shared/commands/refusal.ts";
import { decode, type Files } from "../../shared/plan/files.ts";
import { listedFiles } from "../../shared/plan/listed-files.ts";

const TIMEOUT_MS = 5 * 60_000;

/** Git in one work tree. A failure throws: the loop must never take it for an empty answer. */
export class Checkout {
  readonly folder: string;
  readonly #env: NodeJS.ProcessEnv;

  constructor(folder: string, env: NodeJS.ProcessEnv) {
    this.folder = folder;
    this.#env = { ...env, GIT_LITERAL_PATHSPECS: "1", GIT_TERMINAL_PROMPT: "0" };
  }

  attempt(args: string[], input = ""): SpawnSyncReturns<Buffer> {
    // Detached, so that neither Ctrl-C nor the loop's death stops git halfway through a write.
    const options = { cwd: this.folder, env: this.#env, input, detached: true, timeout: TIMEOUT_MS };
    return spawnSync("git", args, { ...options, maxBuffer: Number.POSITIVE_INFINITY });
  }

  #bytes(args: string[], input?: string): Buffer {
    const { status, stdout, stderr, error } = this.attempt(args, input);
    if (status === 0) return stdout;
    throw new Refusal(`git ${args[0]} failed: ${error?.message ?? stderr.toString().trim()}`);
  }

  git(...args: string[]): string {
    return this.#bytes(args).toString().trimEnd();
  }

  /** For questions, where failing is how git says no. */
  ask(...args: string[]): string | undefined {
    const { status, stdout } = this.attempt(args);
    return status === 0 ? stdout.toString().trimEnd() : undefined;
  }

  commitOf(ref: string): string | undefined {
    return this.ask("rev-parse", "--quiet", "--verify", `${ref}^{commit}`);
  }

  get branch(): string | undefined {
    return this.ask("branch", "--show-current") || undefined;
  }

  get changes(): string {
    return this.git("status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=dirty");
  }

  contains(commit: string, ancestor: string): boolean {
    return this.ask("merge-base", "--is-ancestor", ancestor, commit) !== undefined;
  }

  /** The paths that differ between two commits or trees. */
  differences(from: string, to: string): string[] {
    return this.git("diff-tree", "-r", "-z", "--name-only", from, to).split("\0").filter(Boolean);
  }

  files(tree: string): Files {
    const paths = this.git("ls-tree", "-r", "-z", "--name-only", tree).split("\0").filter(Boolean);
    return listedFiles(paths, (path) => decode(path, this.#bytes(["cat-file", "blob", `${tree}:${path}`])));
  }

  /** Stages all that is in the work tree, and returns it as a tree. */
  stageAll(): string {
    this.git("add", "--all");
    return this.git("write-tree");
  }

  /** Stages a file's text, and leaves the work tree alone. */
  stageText(path: string, text: string): void {
    const blob = this.#bytes(["hash-object", "-w", "--stdin"], text).toString().trim();
    this.git("update-index", "--add", "--replace", "--cacheinfo", "100644", blob, path);
  }

  /** Makes a commit, and moves no branch. */
  commit(tree: string, parent: string | undefined, message: string, ...flags: string[]): string {
    const args = ["commit-tree", ...flags, ...(parent ? ["-p", parent] : []), tree];
    return this.#bytes(args, `${message}\n`).toString().trim();
  }

  /** Makes the work tree match `commit`, on `branch` or on none. Stage and commit what is there first. */
  moveTo(commit: string, branch?: string): void {
    const where = branch ? ["-B", branch] : ["--detach"];
    this.git("-c", "core.hooksPath=/dev/null", "checkout", "--quiet", "--force", ...where, commit);
  }
}
